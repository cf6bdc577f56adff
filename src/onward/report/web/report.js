// Draws a report from its contents, which report.h describes.
"use strict";

const contents = JSON.parse(document.getElementById("contents").textContent);
const page = document.querySelector("main");

const words = (name) => name.replaceAll("_", " ");
const rate = (share) => (share === undefined ? undefined : percent(share, 2));
const withInterval = (name) => (figures) => {
  const [low, high] = figures[`${name}_interval`];
  return [rate(figures[name]), html("span", { class: "faint" }, ` ${percent(low)}–${percent(high)}`)];
};

const COLUMNS = {
  sessions: {
    "Recall@20": withInterval("recall@20"),
    "MRR@20": withInterval("mrr@20"),
    "NDCG@20": (figures) => rate(figures["ndcg@20"]),
    "Coverage": (figures) => rate(figures["coverage@20"]),
    "Recall of repeats": (figures) => rate(figures.repeats["recall@20"]),
    "Recall of new items": (figures) => rate(figures.new_items["recall@20"]),
  },
  routes: {
    "NLL a trip": (figures) => figures.nll_per_trip?.toFixed(2),
    "Accuracy": (figures) => rate(figures.accuracy),
    "At junctions": (figures) => rate(figures.junction_accuracy),
    "Route F1": (figures) => rate(figures.route_f1),
    "Arrived": (figures) => rate(figures.arrived),
    "Destination error half way": (figures) => figures.destination_error_m && `${whole(figures.destination_error_m["50%"])} m`,
  },
};

const addSection = (title, ...children) => page.appendChild(html("section", {}, html("h2", {}, title), children));

function addComparison(methods) {
  const columns = COLUMNS[contents.kind], { figures } = contents;
  const rows = methods.map(([name, own]) => [name, ...Object.values(columns).map((cell) => cell(own) ?? "–")]);
  const size = contents.kind === "routes" ? `${whole(figures.trips)} trips`
    : `${whole(figures.examples)} clicks of ${whole(figures.sessions)} sessions, with 95% intervals in grey`;
  addSection(figures.baselines ? "The model beside its baselines" : "The model's accuracy",
    Boolean(figures.warning) && html("p", {}, html("strong", {}, `${figures.warning}.`)),
    table(["", ...Object.keys(columns)], rows),
    faint(`Measured on ${contents.measured_on}: ${size}.`),
    !figures.baselines && faint("Add --baselines TRAIN to compare it with simple methods."));
}

function addBands(methods, key, title, axis) {
  const bands = contents.figures[key];
  const labels = bands.map((band) => (band.from === band.to ? `${band.from}` : `${band.from}–${band.to}`));
  const chart = (figure, name) => lineChart(name, labels, methods.map(([method, figures]) => ({
    name: method,
    values: bands.map((band) => 100 * figures[key].find((other) => other.from === band.from)?.[figure]),
  })), { width: 520, axis });
  addSection(title, legend(methods.map(([name]) => name)),
    html("div", { class: "charts wide" }, chart("recall@20", "Recall@20, %"), chart("mrr@20", "MRR@20, %")),
    table([axis, ...labels], [["examples", ...bands.map((band) => whole(band.examples))]]));
}

function addErrors({ roads, junctions }) {
  const rows = junctions.slice(0, 10).map((road) =>
    [roadName(road), whole(road.turns), whole(road.missed), [percent(road.missed / road.turns, 0), bar(road.missed / road.turns)]]);
  const node = roads.length > 0 && window.L !== undefined && html("div", { class: "map" });
  addSection("Where the model errs", node,
    node && faint("A circle is where trips took another turn than the model's first choice: larger for more such turns, and darker for a larger share of all turns there."),
    rows.length > 0 ? table(["At the end of", "Turns", "Missed", "Share"], rows) : "It expected every turn.");
  if (!node) return;
  const map = new RoadMap(node);
  map.leaflet.scrollWheelZoom.disable();
  map.fit(roads);
  map.drawRoads(roads);
  for (const road of junctions) {
    const radius = 2 + 10 * Math.sqrt(road.missed / junctions[0].missed), share = road.missed / road.turns;
    const dot = map.dot(pointsOf(road).at(-1), { radius, fillColor: `hsl(${35 - 35 * share} 85% ${62 - 27 * share}%)`, fillOpacity: 0.8 });
    labelled(dot, `${roadName(road)}: ${road.missed} of ${road.turns} turns missed`);
  }
}

function addCurves(history) {
  // A stage is named as in "epoch 2/6" or "closing pass".
  const labels = history.map(({ stage }) => stage.match(/\d+/)?.[0] ?? stage.split(" ")[0]);
  const chart = (name, valueOf) => lineChart(name, labels, [{ name, values: history.map(valueOf) }], { axis: "epoch" });
  addSection("Learning curves", html("div", { class: "charts" }, chart("Training loss", (record) => record.loss),
    Object.keys(history[0]?.validation ?? {}).map((key) => chart(`Validation ${words(key)}`, (record) => record.validation?.[key]))));
}

const CORRECTIONS = ["reversed_one_way", "closed_road", "missing_link", "forbidden_turn", "trouble_spot"];

function addCorrections({ features }, roads) {
  const colourOf = (kind) => COLOURS[CORRECTIONS.indexOf(kind)];
  const placeOf = ({ geometry: { type, coordinates } }) => (type === "Point" ? coordinates : coordinates[0]);
  const rows = CORRECTIONS.flatMap((kind) => features.filter(({ properties }) => properties.kind === kind).slice(0, 5))
    .map((feature) => {
      const { kind, name, way_ids: ways, trips, vehicles } = feature.properties;
      return [[swatch(colourOf(kind)), words(kind)], name ?? "", ways ?? "", placeOf(feature).map((degrees) => degrees.toFixed(5)).join(","), whole(trips), whole(vehicles)];
    });
  const node = roads.length > 0 && window.L !== undefined && html("div", { class: "map" });
  addSection("What the traces say of the map", node && legend(CORRECTIONS.map(words)), node,
    faint("Plans take these roads only with --use-corrections. A trouble spot is where trips still break into pieces. The table has the five busiest of each kind, and routes corrections writes them all."),
    table(["Kind", "Street", "Ways", "Place", "Trips", "Vehicles"], rows));
  if (!node) return;
  const map = new RoadMap(node);
  map.leaflet.scrollWheelZoom.disable();
  map.fit(roads);
  map.drawRoads(roads);
  for (const { geometry: { type, coordinates }, properties: { kind, name, trips } } of features) {
    const mark = type === "Point"
      ? map.dot([coordinates[1], coordinates[0]], { radius: Math.min(2 + Math.sqrt(trips), 14), fillColor: colourOf(kind), fillOpacity: 0.8 })
      : map.line([{ line: coordinates }], { color: colourOf(kind), weight: 4, interactive: true });
    labelled(mark, `${name ? `${name}: ` : ""}${words(kind)}, ${whole(trips)} trips`);
  }
}

function addFacts(title, facts) {
  const shown = (value) => (typeof value === "number" ? value.toLocaleString("en", { maximumSignificantDigits: 10 }) : `${value}`);
  addSection(title, html("dl", {}, Object.entries(facts).filter(([, value]) => typeof value !== "object").map(([name, value]) =>
    html("div", {}, html("dt", { class: "faint" }, words(name)), html("dd", {}, shown(value))))));
}

document.title = `${contents.model} · Onward`;
page.append(html("h1", {}, contents.model));
if (contents.figures) {
  const baselines = Object.entries(contents.figures.baselines ?? {}).map(([name, figures]) => [words(name), figures]);
  const methods = [["model", contents.figures], ...baselines];
  addComparison(methods);
  if (contents.kind === "sessions") {
    addBands(methods, "by_length", "Accuracy by session length", "clicks so far");
    addBands(methods, "by_popularity", "Accuracy by item popularity", "the target's clicks in training");
  }
} else {
  page.append(faint("No data was held out. For accuracy, run evaluate with --report on a test set."));
}
if (contents.errors) addErrors(contents.errors);
if (contents.corrections?.features.length > 0) addCorrections(contents.corrections, contents.errors?.roads ?? []);
addCurves(contents.training.history ?? []);
addFacts("Training", contents.training);
addFacts("Settings", contents.settings);
