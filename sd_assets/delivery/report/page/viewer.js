// One photo, large, with its stages.

const zoom = new Zoom(byId("canvas"));
const viewed = { photo: null, among: [], shapes: null, stage: STAGES[0] };
const KEY_STEP = 80;
const KEYS = [
  ["Previous, next photo", "← →"],
  ["Stage", STAGES.length > 1 ? `1 to ${STAGES.length}` : "1"],
  ["Masks", "M"],
  ["Zoom in, out, fit", "+ − 0"],
  ["Move", "Shift and an arrow"],
  ["Close", "Esc"],
];

function setUpViewer() {
  const clicks = {
    previous: () => turn(-1),
    next: () => turn(1),
    close: () => byId("viewer").close(),
    "zoom-in": () => zoom.scale(1.5),
    "zoom-out": () => zoom.scale(1 / 1.5),
    "zoom-fit": () => zoom.reset(),
  };
  for (const [id, action] of Object.entries(clicks)) byId(id).addEventListener("click", action);
  const masks = byId("show-masks");
  masks.addEventListener("change", () => byId("canvas").classList.toggle("bare", !masks.checked));
  const stageButton = (stage) => html("button", { type: "button", onclick: () => showStage(stage) }, stage.title);
  show(byId("stages"), STAGES.map(stageButton));
  byId("canvas").addEventListener("click", pickOnCanvas);
  document.addEventListener("keydown", pressKey);
}

function pressKey(event) {
  if (!byId("viewer").open || event.ctrlKey || event.metaKey || event.altKey) return;
  const buttons = { ArrowLeft: "previous", ArrowRight: "next", "+": "zoom-in", "=": "zoom-in", "-": "zoom-out" };
  const button = { ...buttons, 0: "zoom-fit", m: "show-masks" }[event.key];
  const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
  if (way && event.shiftKey) zoom.move(way[0] * KEY_STEP, way[1] * KEY_STEP);
  else if (button) byId(button).click();
  else if (STAGES[event.key - 1]) byId("stages").children[event.key - 1].click();
  else return;
  event.preventDefault();
}

function turn(step) {
  const { photo, among } = viewed;
  openPhoto(among.at((among.indexOf(photo) + step) % among.length), among);
}

async function openPhoto(photo, among) {
  Object.assign(viewed, { photo, among, shapes: null });
  show(byId("photo-name"), photo.name).title = photo.name;
  show(byId("position"), `${count(among.indexOf(photo) + 1)} of ${count(among.length)}`);
  zoom.reset(photo.size ?? [1, 1]);
  showStage(viewed.stage);
  if (!byId("viewer").open) byId("viewer").showModal();
  if (!photo.files) return;
  const shapes = await loadShapes(photo);
  if (viewed.photo !== photo) return;
  viewed.shapes = shapes;
  showStage(viewed.stage);
  if (!shapes) show(byId("picked"), byId("missing-files").textContent);
}

function showStage(stage) {
  viewed.stage = stage;
  const { photo, shapes } = viewed;
  if (byId("side").contains(document.activeElement)) byId("canvas").focus();
  STAGES.forEach((each, place) => {
    const button = byId("stages").children[place];
    button.setAttribute("aria-pressed", each === stage);
    button.disabled = !photo.files?.[each.picture];
  });
  const [width, height] = photo.size ?? [];
  const picture = photo.files?.[stage.picture] && fileOf(photo, stage.picture);
  show(byId("canvas"), picture && svg("image", { href: picture, width, height, preserveAspectRatio: "none" }));
  show(byId("picked"), photo.failure);
  show(
    byId("side"),
    photo.doubt && html("p", { class: "notice" }, DOUBTS[photo.doubt][1], " ", photo.failure),
    picture && stage.about && remark(stage.about),
    showGroups((shapes && stage.groups?.(photo, shapes)) || []),
    photo.files && panel("Photo", table([["Size", `${width} × ${height} pixels`], ...cameraFacts(photo.camera)])),
    html("details", { class: "keys quiet" }, html("summary", {}, "Keys"), table(KEYS)),
  ).scrollTop = 0;
}
