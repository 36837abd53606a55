// The summary of a report of power lines and pylons, in which a photo has one mask per class.

const percent = (share) => `${brief(100 * share)}%`;
const coverageText = (photo) => photo.classes.map((name, row) => `${name} ${percent(photo.shares[row])}`).join(", ");

function showLines() {
  const { classes, validation_iou } = report.lines;
  const showing = (name) => processed.filter((photo) => photo.classes.includes(name));
  show(
    byId("totals"),
    pairs([
      ["Photos", count(report.photos.length)],
      ...classes.map((name) => [`With ${name}`, count(showing(name).length)]),
      ["Photos to check", count(sum([...doubtCounts.values()]))],
    ]),
  );
  show(
    byId("caveat"),
    "Percentages are shares of a photo's pixels. ",
    validation_iou !== null && `The model's mean IoU was ${brief(validation_iou)} on its own validation photos; `,
    validation_iou !== null && "on photos unlike those it may be far lower.",
  );
}
