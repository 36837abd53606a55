// The photos, a page at a time.

const PAGE = 48;
let listed = [];

function showGallery() {
  const option = (value, text, number) => html("option", { value }, `${text} (${count(number)})`);
  show(
    byId("filter"),
    option("", "All photos", report.photos.length),
    [...doubtCounts].map(([doubt, number]) => option(doubt, DOUBTS[doubt][0], number)),
  );
  for (const id of ["filter", "order", "search"]) byId(id).addEventListener("input", listPhotos);
  byId("more").addEventListener("click", () => addPage()[0].querySelector("button").focus());
  listPhotos();
}

function filterGallery(doubt) {
  byId("filter").value = doubt;
  byId("search").value = "";
  listPhotos();
  byId("gallery-title").scrollIntoView();
  byId("filter").focus();
}

function listPhotos() {
  const plain = (text) => text.normalize().toLowerCase();
  const [doubt, text] = [byId("filter").value, plain(byId("search").value)];
  const ordered = byId("order").value === "name" ? inFlightOrder : report.photos;
  listed = ordered.filter((photo) => (!doubt || photo.doubt === doubt) && plain(photo.name).includes(text));
  show(byId("gallery"));
  addPage();
}

function addPage() {
  const start = byId("gallery").childElementCount;
  const cards = listed.slice(start, start + PAGE).map(card);
  byId("gallery").append(...cards);
  byId("more").hidden = start + PAGE >= listed.length;
  show(byId("shown"), `${count(start + cards.length)} of ${plural(listed.length, "photo")}`);
  return cards;
}

function card(photo) {
  const found = () => (report.lines ? coverageText(photo) : plural(photo.scores.length, "sighting"));
  const caption = photo.labels ? outcomeText(photo.labels) : photo.files && found();
  return html(
    "li",
    {},
    html(
      "button",
      { type: "button", class: "card", title: photo.name, onclick: () => openPhoto(photo, listed) },
      html("span", { class: "thumbnail" }, photo.files ? thumbnail(photo) : html("span", {}, photo.failure)),
      badge(photo),
      html("b", { class: "name" }, photo.name),
      html("small", { class: "quiet" }, caption),
    ),
  );
}

const badge = ({ doubt }) => doubt && html("span", { class: `badge ${doubt}` }, DOUBTS[doubt][0]);

function thumbnail(photo) {
  // A wire's box says nothing, so the thumbnails of lines come with their masks painted in.
  const boxes = report.lines ? [] : photo.boxes;
  const missed = photo.labels?.boxes.filter((_, row) => photo.labels.label_verdicts[row] === "missed") ?? [];
  return [
    html("img", { loading: "lazy", src: fileOf(photo, "thumbnail"), alt: "", onerror: warnOfMissingFiles }),
    svg(
      "svg",
      { viewBox: `0 0 ${photo.size.join(" ")}`, "aria-hidden": true },
      boxes.map((box, row) => rectangle(box, { class: `shape ${sightingStyle(photo, row)}` })),
      missed.map((box) => rectangle(box, { class: "shape missed" })),
    ),
  ];
}
