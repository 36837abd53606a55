// The top of the page, and the settings at its foot.

const inFlightOrder = [...report.photos].sort((a, b) => a.number - b.number);
const processed = inFlightOrder.filter((photo) => photo.files);
const doubtCounts = tally(report.photos.map((photo) => photo.doubt).filter(Boolean));

function showFlight() {
  show(byId("flight-facts"), flightFacts().join(" · "));
  show(byId("notices"), notices());
  byId("settings").append(table(settingPairs(report.settings)));
}

function showSightings() {
  const counts = processed.map((photo) => photo.scores.length).sort((a, b) => a - b);
  const middle = (counts[(counts.length - 1) >> 1] + counts[counts.length >> 1]) / 2;
  show(
    byId("totals"),
    pairs([
      ["Photos", count(report.photos.length)],
      ["Sightings", count(sum(counts))],
      ["Median per photo", counts.length ? count(middle) : "–"],
      ["Photos to check", count(sum([...doubtCounts.values()]))],
    ]),
  );
  if (processed.length) show(byId("charts"), sightingsPanel(counts.at(-1)), classesPanel(), rulesPanel());
}

function flightFacts() {
  const known = (field) => processed.map((photo) => photo.camera[field]).filter((value) => value !== null);
  const span = (values) => [...new Set([values[0], values.at(-1)])].join(" to ");
  const times = known("taken_at").sort().map((time) => moment(time).slice(0, 16));
  const heights = known("relative_altitude").map(Math.round).sort((a, b) => a - b);
  const skipped = Object.entries(report.skipped).map(([reason, number]) => `${reason}: ${count(number)}`);
  return [
    times.length && `Taken ${span(times)}`,
    heights.length && `${span(heights)} m above take-off`,
    report.lines ? `Network ${report.lines.network}` : `Preset ${report.settings.preset}`,
    skipped.length && `Skipped ${skipped.join(", ")}`,
  ].filter(Boolean);
}

function notices() {
  const notice = (...children) => html("p", { class: "notice" }, ...children);
  const flagged = (doubt, text) =>
    doubtCounts.has(doubt) &&
    notice(
      text(plural(doubtCounts.get(doubt), "photo")),
      html("button", { type: "button", class: "link", onclick: () => filterGallery(doubt) }, "Show"),
    );
  const { sample, unmatched } = report;
  return [
    sample && notice(`This is a first look at an evenly spaced sample of ${plural(report.photos.length, "photo")}.`),
    flagged("failed", (photos) => `${photos} could not be processed. `),
    flagged("no_tower", (photos) => `No tower was seen in ${photos}. `),
    unmatched.length > 0 &&
      notice(`The labels name ${plural(unmatched.length, "photo")} that the flight lacks, such as ${unmatched[0]}.`),
  ];
}

function sightingsPanel(most) {
  const [top, width] = [Math.max(most, 1), Math.max(inFlightOrder.length, 8)];
  const gap = width > 150 ? 0 : 0.15;
  const bars = inFlightOrder.map((photo, place) =>
    svg(
      "g",
      { class: photo.doubt ? "doubtful" : "", onclick: () => openPhoto(photo, inFlightOrder) },
      svg("title", {}, `${photo.name}: ${plural(photo.scores.length, "sighting")}`),
      rectangle([place, 0, place + 1 - gap, 100], { class: "track" }),
      rectangle([place, 97 - (97 * photo.scores.length) / top, place + 1 - gap, 100]),
    ),
  );
  const frame = { viewBox: `0 0 ${width} 100`, preserveAspectRatio: "none" };
  return panel(
    "Sightings per photo",
    svg("svg", { ...frame, class: "bars", role: "img", "aria-label": "A bar per photo" }, bars),
    remark(`In order of name; at most ${count(most)}. `, swatch("doubtful"), "To check"),
  );
}

function classesPanel() {
  const rows = [...classCounts].map(([name, number]) => [[swatch(classStyle(name)), name], count(number)]);
  return panel("Sightings by class", rows.length ? table(rows) : remark("Nothing was found in any photo."));
}

function rulesPanel() {
  const rows = Object.entries(RULES).map(([rule, { title }]) => [
    [title, html("code", {}, `refine.${rule} = ${report.settings.refine[rule]}`)],
    count(sum(processed.map((photo) => photo.dropped[rule] ?? 0))),
  ]);
  return panel("Candidates dropped", table(report.settings.refine.enabled ? rows : rows.slice(0, 1)));
}

function settingPairs(section, prefix = "") {
  return Object.entries(section).flatMap(([key, value]) => {
    if (value && typeof value === "object") return settingPairs(value, `${prefix}${key}.`);
    return value === "" ? [] : [[prefix + key, String(value)]];
  });
}
