// One photo, large, with its stages.

const zoom = new Zoom(byId("canvas"));
const viewed = { photo: null, among: [], shapes: null, stage: STAGES[0] };
const groupIsDrawn = new Map();
const CLICK_SLACK = 5;
const KEY_STEP = 80;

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
  byId("show-masks").addEventListener("change", ({ target }) => byId("canvas").classList.toggle("bare", !target.checked));
  const stageButton = (stage) => html("button", { type: "button", onclick: () => showStage(stage) }, stage.title);
  show(byId("stages"), STAGES.map(stageButton));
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
    shapes && stage.groups?.(photo, shapes).map(showGroup),
    photo.files && panel("Photo", table([["Size", `${width} × ${height} pixels`], ...cameraFacts(photo.camera)])),
    html("p", { class: "quiet keys" }, "Keys: ← → photo, 1–6 stage, M masks, + − 0 zoom, Shift and arrows move, Esc close."),
  );
}

/** Draws a group beneath the earlier ones, and gives its part of the side panel. */
function showGroup({ title, style, items, off }) {
  const layer = svg("g");
  byId("canvas").firstChild.after(layer);
  const rows = items.map((item) => showItem(item, title, style));
  // Small shapes lie on top, so that each can be clicked.
  const area = ({ box }) => (box[2] - box[0]) * (box[3] - box[1]);
  layer.append(...[...items].sort((a, b) => area(b) - area(a)).map((item) => item.shape));

  const setDrawn = (isDrawn) => (groupIsDrawn.set(title, isDrawn), layer.classList.toggle("off", !isDrawn));
  const box = html("input", { type: "checkbox", "aria-label": `Draw ${title}`, onchange: () => setDrawn(box.checked) });
  box.checked = groupIsDrawn.get(title) ?? !off;
  setDrawn(box.checked);
  const list = html("details", {}, html("summary", {}, swatch(style), `${title} (${items.length})`), html("ul", {}, rows));
  list.open = box.checked && items.length <= 12;
  return html("div", { class: "group" }, list, box);
}

function showItem(item, title, style) {
  const words = `${title}: ${item.text}, ${item.detail}`;
  const pick = () => {
    for (const other of byId("viewer").querySelectorAll(".picked")) other.classList.remove("picked");
    for (const element of [item.shape, button]) element.classList.add("picked");
    show(byId("picked"), words);
  };
  const attributes = { class: `shape ${style}`, onclick: () => zoom.dragged < CLICK_SLACK && pick() };
  item.shape = item.path ? svg("path", { d: item.path, ...attributes }) : rectangle(item.box, attributes);
  item.shape.append(svg("title", {}, words));
  const onclick = () => (pick(), zoom.focus(item.box));
  const button = html("button", { type: "button", onclick }, item.text, " ", html("span", { class: "quiet" }, item.detail));
  return html("li", {}, button);
}
