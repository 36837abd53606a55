// The stages of a photo. Each has a picture and may have groups of items, which are both drawn and listed.
// An item has a `box`, a `text` and a `detail`, and may have a `path`.

const STAGES = [
  { title: "Result", picture: "preview", groups: resultGroups },
  { title: "Saliency", picture: "saliency", about: "What stands out from the background. Brighter is more salient." },
  { title: "Depth", picture: "depth", about: "Relative depth, from 0 (dark, farthest) to 255 (bright, nearest)." },
  { title: "Prior", picture: "prior", about: "What was taken for the tower. The rest is dimmed." },
  { title: "Views", picture: "preview", about: "The crops that the models looked at.", groups: viewGroups },
  {
    title: "Candidates",
    picture: "preview",
    about: "Every box that was considered, under the first rule that dropped it, nearest to passing first.",
    groups: candidateGroups,
  },
].slice(0, report.lines ? 1 : undefined);

const withItems = (groups) => groups.filter((group) => group.items.length);

function resultGroups(photo, shapes) {
  const sightings = photo.boxes.map((box, row) => ({
    box,
    path: shapes.outlines[row],
    text: `${row + 1}. ${photo.classes[row]}`,
    detail: `score ${photo.scores[row].toFixed(2)}`,
  }));
  const group = (title, style, items, kinds, kind) => ({
    title,
    style,
    items: items.filter((_, row) => kinds[row] === kind),
  });
  if (!photo.labels) {
    return withItems(classNames.map((name) => group(name, classStyle(name), sightings, photo.classes, name)));
  }

  const { boxes, classes, verdicts, label_verdicts } = photo.labels;
  const labels = boxes.map((box, row) => ({ box, text: classes[row], detail: "label" }));
  return withItems([
    group("Hits", "hit", sightings, verdicts, "hit"),
    group("False alarms", "false-alarm", sightings, verdicts, "false alarm"),
    group("Misses", "missed", labels, label_verdicts, "missed"),
    group("In a crowd, not scored", "ignored", sightings, verdicts, "ignored"),
    { ...group("Labels that were found", "found", labels, label_verdicts, "found"), off: true },
  ]);
}

function viewGroups(photo, shapes) {
  const items = shapes.views.map((box, row) => ({
    box,
    text: `View ${row + 1}`,
    detail: `${box[2] - box[0]} × ${box[3] - box[1]} pixels`,
  }));
  return withItems([{ title: "Views", style: "view", items }]);
}

function candidateGroups(photo, shapes) {
  const candidates = shapes.candidates.map(([box, score, rule, value]) => ({
    box,
    rule,
    text: `Score ${score.toFixed(2)}`,
    detail: rule === "kept" ? "kept" : dropReason(rule, value),
    order: rule === "kept" ? -score : Math.abs(value - report.settings.refine[rule]),
  }));
  candidates.sort((a, b) => a.order - b.order);
  const titles = Object.entries({ kept: { title: "Kept" }, ...RULES });
  return withItems(
    titles.map(([rule, { title }]) => ({ title, style: rule, items: candidates.filter((item) => item.rule === rule) })),
  );
}

/** Resolves to null when the file is missing. */
function loadShapes(photo) {
  return new Promise((resolve) => {
    const finish = ({ target }) => (target.remove(), resolve(target.shapes ?? null));
    document.head.append(html("script", { src: fileOf(photo, "shapes"), onload: finish, onerror: finish }));
  });
}
