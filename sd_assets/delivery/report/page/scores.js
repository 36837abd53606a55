// The flight against its labels.

const HEADLINES = {
  masks: { map: "mAP", ap50: "AP50", precision: "Precision", recall: "Recall" },
  boxes: { loose_ap: "Loose AP", box_ap50: "Box AP50", loose_precision: "Precision", loose_recall: "Recall" },
};
const WORST_PHOTOS = 5;

function showScores() {
  const { metrics, curve } = report;
  if (!metrics.labelled) return;
  const labelled = report.photos.filter((photo) => photo.labels);
  const figures = Object.entries(HEADLINES[metrics.basis]).map(([key, name]) => [name, metrics[key].toFixed(2)]);
  byId("scores").hidden = false;
  byId("scores").append(
    html("dl", { class: "figures" }, pairs(figures)),
    remark(
      `${plural(metrics.labelled, "label")} in ${plural(metrics.photos, "photo")}, all classes as one. `,
      `A hit overlaps its label's ${metrics.basis === "masks" ? "mask" : "box"} by an IoU of ${curve.iou} or more. `,
      "A component that nobody labelled counts as a false alarm.",
    ),
    html("div", { class: "panels" }, curvePanel(curve.points), outcomesPanel(labelled), worstPanel(labelled)),
  );
}

function curvePanel(points) {
  const x = (recall) => 44 + 260 * recall;
  const y = (precision) => 140 - 130 * precision;
  const grid = [0, 0.5, 1].map((tick) => [
    svg("path", { class: "grid", d: `M${x(0)} ${y(tick)}H${x(1)}M${x(tick)} ${y(0)}V${y(1)}` }),
    svg("text", { x: x(tick), y: 154 }, tick),
    svg("text", { x: 32, y: y(tick) + 4 }, tick),
  ]);
  const dots = points.map(([recall, precision, score]) =>
    svg(
      "circle",
      { cx: x(recall), cy: y(precision), r: 3 },
      svg("title", {}, `A cut at ${brief(score)}: precision ${brief(precision)}, recall ${brief(recall)}`),
    ),
  );
  return panel(
    "Precision and recall",
    svg(
      "svg",
      { id: "curve", viewBox: "0 0 320 172", role: "img", "aria-label": "The precision–recall curve" },
      grid,
      svg("text", { x: x(0.5), y: 169 }, "Recall"),
      svg("text", { transform: `translate(11 ${y(0.5)}) rotate(-90)` }, "Precision"),
      svg("polyline", { points: points.map(([recall, precision]) => `${x(recall)},${y(precision)}`).join(" ") }),
      dots,
    ),
  );
}

function outcomesPanel(labelled) {
  const total = (key) => count(sum(labelled.map((photo) => photo.labels[key])));
  return panel(
    "Outcomes",
    table([
      [[swatch("hit"), "Hits"], total("hits")],
      [[swatch("missed"), "Misses"], total("misses")],
      [[swatch("false-alarm"), "False alarms"], total("false_alarms")],
    ]),
  );
}

function worstPanel(labelled) {
  const errors = (photo) => photo.labels.misses + photo.labels.false_alarms;
  const worst = labelled.filter(errors).sort((a, b) => errors(b) - errors(a));
  const items = worst.slice(0, WORST_PHOTOS).map((photo) =>
    html(
      "li",
      {},
      html("button", { type: "button", class: "link name", onclick: () => openPhoto(photo, worst) }, photo.name),
      html("small", { class: "quiet" }, outcomeText(photo.labels)),
    ),
  );
  return panel("Worst photos", items.length ? html("ol", { id: "worst" }, items) : remark("No photo has an error."));
}
