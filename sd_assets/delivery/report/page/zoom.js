// Zooming and moving an SVG by wheel, drag, pinch or call, through its viewBox.

const SMALLEST_VIEW = 32;

class Zoom {
  constructor(canvas) {
    this.canvas = canvas;
    this.pointers = new Map();
    this.dragged = 0;
    this.reset([1, 1]);
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.scale(Math.exp(-event.deltaY / (event.deltaMode ? 15 : 400)), this.pointOf(event));
    });
    canvas.addEventListener("pointerdown", (event) => {
      this.pointers.set(event.pointerId, event);
      this.dragged = 0;
    });
    canvas.addEventListener("pointermove", (event) => this.drag(event));
    for (const end of ["pointerup", "pointercancel", "pointerleave"]) {
      canvas.addEventListener(end, (event) => this.pointers.delete(event.pointerId));
    }
  }

  reset(size = this.size) {
    this.size = size;
    this.look(size[0] / 2, size[1] / 2, 1);
  }

  /** Centres a box, with room around it. */
  focus([x0, y0, x1, y1]) {
    const share = Math.max((x1 - x0) / this.size[0], (y1 - y0) / this.size[1]);
    this.look((x0 + x1) / 2, (y0 + y1) / 2, Math.min(1 / (2.5 * share), 6));
  }

  scale(factor, fixed = this) {
    const zoom = this.limited(this.zoom * factor);
    const towards = (axis) => fixed[axis] + ((this[axis] - fixed[axis]) * this.zoom) / zoom;
    this.look(towards("x"), towards("y"), zoom);
  }

  /** By screen pixels. */
  move(dx, dy) {
    const { a: scale } = this.canvas.getScreenCTM();
    this.look(this.x + dx / scale, this.y + dy / scale, this.zoom);
  }

  drag(event) {
    const before = this.pointers.get(event.pointerId);
    if (!before) return;
    const other = [...this.pointers.values()].find((pointer) => pointer !== before);
    const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    if (other) this.scale(apart(event, other) / Math.max(apart(before, other), 1), this.pointOf(other));
    else this.move(before.clientX - event.clientX, before.clientY - event.clientY);
    this.dragged += apart(event, before);
    this.pointers.set(event.pointerId, event);
  }

  look(x, y, zoom) {
    this.zoom = this.limited(zoom);
    const [width, height] = this.size.map((side) => side / this.zoom);
    const inside = (centre, span, side) => Math.min(Math.max(centre, span / 2), side - span / 2);
    [this.x, this.y] = [inside(x, width, this.size[0]), inside(y, height, this.size[1])];
    this.canvas.setAttribute("viewBox", `${this.x - width / 2} ${this.y - height / 2} ${width} ${height}`);
  }

  limited(zoom) {
    return Math.max(Math.min(zoom, Math.max(...this.size) / SMALLEST_VIEW), 1);
  }

  pointOf(event) {
    return new DOMPoint(event.clientX, event.clientY).matrixTransform(this.canvas.getScreenCTM().inverse());
  }
}
