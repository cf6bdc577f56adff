// Routes, turns and detours on a map of the model's network.
"use strict";

const DETOUR = "#d62828", SHORTEST = "#1c2430";
const PLANS = [COLOURS[0], COLOURS[2], COLOURS[3]], TURNS = [COLOURS[1], COLOURS[4], "#8c6d31", COLOURS[5]];

const metres = (length) => `${whole(length)} m`;

// The road nearest to a click. Of its two directions, the one on the route, or else the one that ends nearer.
function roadAt(roads, route, leaflet, click) {
  const at = leaflet.project(click);
  let best, least = Infinity;
  for (const road of roads) {
    const points = pointsOf(road).map((point) => leaflet.project(point));
    const gap = Math.min(...points.slice(1).map((point, i) => L.LineUtil.pointToSegmentDistance(at, points[i], point)));
    const cost = gap + at.distanceTo(points.at(-1)) / 1000 - (route.has(road.id) ? 2 : 0);
    if (cost < least) [best, least] = [road, cost];
  }
  return best;
}

class RoutesView {
  constructor(model) {
    this.model = model;
    this.best = [];  // The edges of the likeliest route.
    this.drawn = { plans: [], turns: [], detours: [] };
    this.plan = this.panel("plans", "plan", (ask) => this.showPlans(ask));
    this.turn = this.panel("turns", "turn", (ask) => this.showTurns(ask));
    this.panel("detours", "score", (ask) => this.showDetours(ask));
    part("clear").addEventListener("click", () => this.clear());
    part("click-mode").hidden = !model.has_geometry;
    if (model.has_geometry) action(model, (ask) => this.openMap(ask))();
    else show(part("map"), faint("This model's network has no coordinates, so there is no map. Type edge ids."));
  }

  // A form whose work fills one panel, in place of what that held before.
  panel(name, form, work) {
    const run = action(this.model, async (ask) => {
      this.erase(name);
      await work(ask);
    });
    onSubmit(part(form), run);
    return run;
  }

  erase(name) {
    for (const layer of this.drawn[name].splice(0)) this.map.marks.removeLayer(layer);
    show(part(name));
    if (name === "plans") this.best = [];
  }

  clear() {
    for (const name of Object.keys(this.drawn)) this.erase(name);
    for (const id of ["from", "to", "edge", "trip"]) part(id).value = "";
  }

  async openMap(ask) {
    const { roads, complete } = await ask("roads", {});
    this.map = new RoadMap(part("map"));
    this.map.fit(roads);
    this.map.drawRoads((this.roads = roads));
    this.map.leaflet.on("click", (event) => this.click(event.latlng));
    if (!complete) this.map.leaflet.on("moveend", action(this.model, (again) => this.loadVisibleRoads(again)));
  }

  async loadVisibleRoads(ask) {
    const bounds = this.map.leaflet.getBounds(), within = (value, most) => Math.max(-most, Math.min(most, value));
    const { roads } = await ask("roads", {
      west: within(bounds.getWest(), 180), south: within(bounds.getSouth(), 90),
      east: within(bounds.getEast(), 180), north: within(bounds.getNorth(), 90),
    });
    this.map.drawRoads((this.roads = roads));
  }

  click(point) {
    if (document.querySelector("[name=mode]:checked").value === "junction") {
      part("edge").value = roadAt(this.roads, new Set(this.best), this.map.leaflet, point)?.id ?? "";
      return this.turn();
    }
    const place = `${point.lng.toFixed(5)},${point.lat.toFixed(5)}`;
    if (part("from").value && !part("to").value) {
      part("to").value = place;
      return this.plan();
    }
    this.clear();
    part("from").value = place;
    this.markEnd("plans", point, "From");
  }

  markEnd(panel, point, text) {
    const dot = this.map.dot(point, { radius: 7, weight: 2, fillColor: SHORTEST, interactive: false });
    this.drawn[panel].push(labelled(dot, text, { permanent: true, direction: "top", offset: [0, -8] }));
  }

  // Draws [edge ids, style] pairs, the first on top, and returns the roads of each. With no map there are none.
  async draw(ask, panel, lines) {
    if (!this.map) return null;
    const shapes = await Promise.all(lines.map(async ([edges]) => (await ask("roads", { edges })).roads));
    for (let i = lines.length - 1; i >= 0; --i) this.drawn[panel].push(this.map.line(shapes[i], lines[i][1]));
    if (!this.map.leaflet.getBounds().contains(L.latLngBounds(shapes.flat().flatMap(pointsOf)))) this.map.fit(shapes.flat());
    return shapes;
  }

  markEnds(panel, roads) {
    this.markEnd(panel, pointsOf(roads[0])[0], "From");
    this.markEnd(panel, pointsOf(roads.at(-1)).at(-1), "To");
  }

  async showPlans(ask) {
    this.erase("turns");
    const { routes, shortest } = await ask("plan", { from: part("from").value.trim(), to: part("to").value.trim(), shortest: true });
    // Later routes are wider and lie lower, so that a stretch which several share shows them all.
    const shapes = await this.draw(ask, "plans", [
      [shortest.edges, { color: SHORTEST, weight: 2, dashArray: "2 6" }],
      ...routes.map((route, i) => [route.edges, { color: PLANS[i], weight: 5 + 2 * i, opacity: i === 0 ? 1 : 0.55 }]),
    ]);
    if (shapes) this.markEnds("plans", shapes[0]);
    this.best = routes[0].edges;
    const name = (colour, text, route) => [swatch(colour), text, !this.map && faint(route.edges.join(" "))];
    show(part("plans"), table(["Route", "Probability", "Length"], [
      ...routes.map((route, i) =>
        [name(PLANS[i], i === 0 ? "Likeliest" : `Number ${route.rank}`, route), percent(route.probability), metres(route.length_m)]),
      [name(SHORTEST, "Shortest", shortest), "", metres(shortest.length_m)],
    ]));
  }

  async showTurns(ask) {
    const edge = part("edge").value.trim(), place = this.best.indexOf(edge);
    const to = this.model.takes_destination ? this.best.at(-1) : undefined;
    if (this.model.needs_destination && !to) throw new Error("This model needs a destination, so plan a route first");
    const { edges } = await ask("next", { edges: place < 0 ? [edge] : this.best.slice(0, place + 1), to });
    const colour = (i) => TURNS[Math.min(i, TURNS.length - 1)];
    const shapes = await this.draw(ask, "turns", [
      [[edge], { color: SHORTEST, weight: 5 }],
      ...edges.map((turn, i) => [[turn.id], { color: colour(i), weight: 4 + 7 * turn.probability }]),
    ]);
    if (shapes) this.drawn.turns.push(this.map.dot(pointsOf(shapes[0][0]).at(-1), { radius: 6, fillColor: SHORTEST }));
    const rows = edges.map((turn, i) => [[swatch(colour(i)), roadName(turn)], [percent(turn.probability), bar(turn.probability)]]);
    show(part("turns"), rows.length > 0 ? table(["Next road", "Probability"], rows) : faint("This is a dead end."),
      faint(`${place < 0 ? "For a trip that starts on this edge" : "After the likeliest route up to here"}, ${to ? "bound for the destination" : "with no destination"}.`));
  }

  // The edges of each piece of the pasted trip.
  async readTrip(ask) {
    const text = part("trip").value.trim();
    if (!/^\[\s*\[/.test(text)) return [text.split(/[\s,"'[\]]+/).filter(Boolean)];
    const { pieces } = await ask("match", { fixes: JSON.parse(text).map(([lon, lat, time]) => ({ lon, lat, time })) });
    return pieces.map((piece) => piece.edges).filter((edges) => edges.length > 1);
  }

  async showDetours(ask) {
    const pieces = await this.readTrip(ask);
    if (pieces.length === 0) throw new Error("The trace stays on one edge, so it has no turns to check");
    const scores = await Promise.all(pieces.map((edges) => ask("score", { edges })));
    const detours = scores.flatMap((score) => score.detours);
    this.erase("plans");
    this.erase("turns");
    const shapes = await this.draw(ask, "detours", [
      ...detours.map((detour) => [detour.edges, { color: DETOUR, weight: 7 }]),
      ...pieces.map((edges) => [edges, { color: COLOURS[0], weight: 4 }]),
    ]);
    if (shapes) this.markEnds("detours", shapes.slice(detours.length).flat());
    const length = metres(scores.reduce((sum, score) => sum + score.length_m, 0));
    const rows = detours.map((detour) => [[swatch(DETOUR), `Edges ${detour.leaves} to ${detour.rejoins}`], metres(detour.extra_m)]);
    show(part("detours"), rows.length > 0 && table(["Detour", "Extra"], rows),
      faint(rows.length > 0 ? `The trip is ${length} long.` : scores[0].no_flags ?? `No detour stands out in these ${length}.`));
  }
}
