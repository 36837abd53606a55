// A stage's items, each a shape on the photo and a row in the side panel.

const CLICK_SLACK = 5;
const OPEN_LIST = 12;
const groupIsDrawn = new Map();
let shownItems = [];

/** Draws the groups, and gives their part of the side panel. */
function showGroups(groups) {
  const lists = groups.map(groupList);
  // Small shapes lie on top, so that each can be clicked.
  const area = ({ box }) => (box[2] - box[0]) * (box[3] - box[1]);
  shownItems = groups.flatMap((group) => group.items).sort((a, b) => area(b) - area(a));
  byId("canvas").append(svg("g", {}, shownItems.map((item) => item.shape)));
  return lists;
}

function groupList({ title, style, items, off }) {
  for (const item of items) {
    const attributes = { class: `shape ${style}` };
    item.words = `${title} · ${item.text} · ${item.detail}`;
    item.shape = item.path ? svg("path", { d: item.path, ...attributes }) : rectangle(item.box, attributes);
    item.shape.append(svg("title", {}, item.words));
    const onclick = () => (pick(item), zoom.focus(item.box));
    const detail = html("span", { class: "quiet" }, ` · ${item.detail}`);
    item.row = html("button", { type: "button", onclick }, item.text, detail);
  }
  const box = html("input", { type: "checkbox", "aria-label": `Draw ${title}` });
  box.checked = groupIsDrawn.get(title) ?? !off;
  box.onchange = () => {
    groupIsDrawn.set(title, box.checked);
    for (const item of items) item.shape.classList.toggle("off", !box.checked);
  };
  box.onchange();
  const rows = html("ul", {}, items.map((item) => html("li", {}, item.row)));
  const list = html("details", {}, html("summary", {}, swatch(style), `${title} (${items.length})`), rows);
  list.open = box.checked && items.length <= OPEN_LIST;
  return html("div", { class: "group" }, box, list);
}

function pick(picked) {
  for (const item of shownItems) {
    for (const element of [item.shape, item.row]) element.classList.toggle("picked", item === picked);
  }
  show(byId("picked"), picked?.words);
}

function pickOnCanvas({ target }) {
  if (shownItems.length && zoom.dragged < CLICK_SLACK) pick(shownItems.find((item) => item.shape === target));
}
