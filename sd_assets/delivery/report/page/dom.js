// The scripts of this folder are joined into one module, in the order of rendering.SCRIPTS.
// Elements are built only here, and children are appended as nodes or text, so a name is never read as markup.

const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId("contents").textContent);
const fileOf = (photo, kind) => `${report.folder}/${photo.files[kind]}`;

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  for (const child of children.flat(2)) if (child || child === 0) element.append(child);
  return element;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const show = (element, ...children) => (element.replaceChildren(), fill(element, {}, children));

const rectangle = ([x0, y0, x1, y1], attributes) =>
  svg("rect", { x: x0, y: y0, width: x1 - x0, height: y1 - y0, ...attributes });
const swatch = (style) => html("i", { class: `swatch ${style}` });
const panel = (title, ...children) => html("div", { class: "panel" }, html("h3", {}, title), ...children);
const remark = (...children) => html("p", { class: "quiet" }, ...children);
const pairs = (entries) => entries.map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value)));
const table = (entries) => html("dl", { class: "table" }, pairs(entries));

function warnOfMissingFiles() {
  byId("missing-files").hidden = false;
}
