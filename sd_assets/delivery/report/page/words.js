// What things are called, and how numbers are written.

const DOUBTS = {
  failed: ["Failed", "This photo could not be processed."],
  no_tower: ["No tower", "No tower was seen in this photo."],
  nothing_found: ["Nothing found", "No component was kept. Candidates shows what was dropped, and why."],
  no_lines: ["Nothing found", "No pixel of this photo was given to any of the model's classes."],
  disagrees: ["Many errors", "Misses and false alarms outnumber the hits."],
  few: ["Few found", "Under half as many sightings as in the photos around it."],
  weak: ["Low scores", "Most sightings only just passed refine.min_score."],
};
const RULES = {
  min_score: { title: "Low score", measure: "score" },
  max_size: { title: "Too large", measure: "size" },
  max_containment: { title: "Nested in a better box", measure: "containment" },
  min_depth: { title: "Too far back", measure: "depth" },
};
const CLASS_COLOURS = 7;

const sum = (values) => values.reduce((total, value) => total + value, 0);
const count = (number) => number.toLocaleString("en");
const plural = (number, one, many = `${one}s`) => `${count(number)} ${number === 1 ? one : many}`;
const brief = (number) => String(Number(number.toPrecision(3)));
const moment = (text) => text.replace("T", " ");

function tally(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

const classCounts = tally(report.photos.flatMap((photo) => photo.classes ?? []).sort());
const classNames = [...classCounts.keys()];
const classStyle = (name) => `class-${classNames.indexOf(name) % CLASS_COLOURS}`;

/** A sighting is coloured by its verdict where the photo is labelled, and else by its class. */
const sightingStyle = (photo, row) => photo.labels?.verdicts[row].replace(" ", "-") ?? classStyle(photo.classes[row]);

const outcomeText = ({ hits, misses, false_alarms }) =>
  `${plural(hits, "hit")}, ${plural(misses, "miss", "misses")}, ${plural(false_alarms, "false alarm")}`;

function dropReason(rule, value) {
  const limit = report.settings.refine[rule];
  const side = rule.startsWith("min") ? "under" : "over";
  const margin = Number(Math.abs(value - limit).toFixed(4));
  return `${RULES[rule].measure} ${value} is ${margin} ${side} refine.${rule} = ${limit}`;
}

function cameraFacts({ taken_at, latitude, longitude, altitude, relative_altitude, gimbal_yaw, gimbal_pitch }) {
  const amount = (value, unit) => value !== null && `${value.toFixed(1)}${unit}`;
  const degrees = (value, [plus, minus]) => `${Math.abs(value).toFixed(6)}° ${value < 0 ? minus : plus}`;
  return [
    ["Taken", taken_at && moment(taken_at)],
    ["Latitude", latitude !== null && degrees(latitude, "NS")],
    ["Longitude", longitude !== null && degrees(longitude, "EW")],
    ["Altitude", amount(altitude, " m")],
    ["Above take-off", amount(relative_altitude, " m")],
    ["Heading", amount(gimbal_yaw === null ? null : (gimbal_yaw + 360) % 360, "°")],
    ["Pitch", amount(gimbal_pitch, "°")],
  ].filter(([, value]) => value);
}
