// Routes, their times, turns and detours on a map of the model's network.
"use strict";

const DETOUR = "#d62828", SHORTEST = "#1c2430";
const PLANS = [COLOURS[0], COLOURS[2], COLOURS[3]], TURNS = [COLOURS[1], COLOURS[4], "#8c6d31", COLOURS[5]];

const FINDINGS = {
  detour: "This trip is flagged as a detour.",
  stop: "Its stops explain why it went out of its way.",
  usual: "No detour stands out.",
  unchecked: "No road fits this trip.",
};

const metres = (length) => `${whole(length)} m`;
const minutes = (seconds) => (seconds == null ? "" : `${(seconds / 60).toFixed(1)} min`);
const clockTime = (seconds) => new Date(1000 * (seconds + 30)).toISOString().slice(11, 16);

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
    this.best = [];  // The edges of the likeliest route,
    this.ends = null;  // and the places that it joins.
    this.drawn = { plans: [], hours: [], turns: [], detours: [] };
    this.plan = this.panel("plans", "plan", (ask) => this.showPlans(ask));
    this.turn = this.panel("turns", "turn", (ask) => this.showTurns(ask));
    this.panel("detours", "score", (ask) => this.showDetours(ask));
    this.hours = action(model, (ask) => this.showHours(ask));
    part("day").valueAsDate = new Date();
    part("day").addEventListener("change", this.hours);
    this.erase("hours");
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
    if (name === "hours") {
      part("day").parentElement.hidden = !this.model.has_times;
      show(part(name), faint(this.model.has_times ? "Plan a route first." : "This model was trained without times."));
    }
    if (name !== "plans") return;
    this.best = [];
    this.ends = null;
    this.erase("hours");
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

  // Draws [route, style] pairs, the first on top, and returns the roads of each. With no map there are none.
  // A route has edges, and may have a geometry that leaves out what is not driven of the first and last.
  async draw(ask, panel, lines) {
    if (!this.map) return null;
    const shapes = await Promise.all(lines.map(async ([{ edges, geometry }]) =>
      geometry ? [{ line: geometry.coordinates }] : edges.length > 0 ? (await ask("roads", { edges })).roads : []));
    for (let i = lines.length - 1; i >= 0; --i) this.drawn[panel].push(this.map.line(shapes[i], lines[i][1]));
    const points = shapes.flat().flatMap(pointsOf);
    if (points.length > 0 && !this.map.leaflet.getBounds().contains(L.latLngBounds(points))) this.map.fit(shapes.flat());
    return shapes;
  }

  markEnds(panel, roads) {
    this.markEnd(panel, pointsOf(roads[0])[0], "From");
    this.markEnd(panel, pointsOf(roads.at(-1)).at(-1), "To");
  }

  async showPlans(ask) {
    this.erase("turns");
    const ends = { from: part("from").value.trim(), to: part("to").value.trim() };
    const { routes, shortest } = await ask("plan", { ...ends, shortest: true });
    // Later routes are wider and lie lower, so that a stretch which several share shows them all.
    const shapes = await this.draw(ask, "plans", [
      [shortest, { color: SHORTEST, weight: 2, dashArray: "2 6" }],
      ...routes.map((route, i) => [route, { color: PLANS[i], weight: 5 + 2 * i, opacity: i === 0 ? 1 : 0.55 }]),
    ]);
    if (shapes) this.markEnds("plans", shapes[0]);
    this.best = routes[0].edges;
    this.ends = ends;
    this.hours();
    const name = (colour, text, route) => [swatch(colour), text, !this.map && faint(route.edges.join(" "))];
    show(part("plans"), table(["Route", "Probability", "Length", this.model.has_times && "Time"], [
      ...routes.map((route, i) =>
        [name(PLANS[i], i === 0 ? "Likeliest" : `Number ${route.rank}`, route), percent(route.probability), metres(route.length_m), minutes(route.duration_s)]),
      [name(SHORTEST, "Shortest", shortest), "", metres(shortest.length_m), minutes(shortest.duration_s)],
    ]));
  }

  // A time with no offset is on the fleet's clocks.
  async showHours(ask) {
    const day = part("day").value, ends = this.ends;
    if (!this.model.has_times || !ends || !day) return;
    const hours = Array.from({ length: 24 }, (_, hour) => clockTime(3600 * hour));
    const plans = await Promise.all(hours.map(async (hour) => (await ask("plan", { ...ends, k: 1, depart: `${day}T${hour}` })).routes[0]));
    if (ends !== this.ends) return;
    const names = { duration_s: "Median", duration_p10_s: "p10", duration_p90_s: "p90" };
    const series = Object.entries(names).map(([key, name]) => ({ name, values: plans.map((plan) => plan[key] / 60) }));
    const rows = plans.map((plan, hour) => {
      const [median, early, late] = Object.keys(names).map((key) => clockTime(3600 * hour + plan[key]));
      return [hours[hour], median, `${early} to ${late}`];
    });
    show(part("hours"), lineChart("Minutes", hours, series, { axis: `Departure, in ${this.model.time_zone}` }),
      legend(Object.values(names)), table(["Leave", "Arrive", "8 trips in 10"], rows));
  }

  async showTurns(ask) {
    const edge = part("edge").value.trim(), place = this.best.indexOf(edge);
    const to = this.model.takes_destination ? this.best.at(-1) : undefined;
    if (this.model.needs_destination && !to) throw new Error("This model needs a destination, so plan a route first");
    const { edges } = await ask("next", { edges: place < 0 ? [edge] : this.best.slice(0, place + 1), to });
    const colour = (i) => TURNS[Math.min(i, TURNS.length - 1)];
    const shapes = await this.draw(ask, "turns", [
      [{ edges: [edge] }, { color: SHORTEST, weight: 5 }],
      ...edges.map((turn, i) => [{ edges: [turn.id] }, { color: colour(i), weight: 4 + 7 * turn.probability }]),
    ]);
    if (shapes) this.drawn.turns.push(this.map.dot(pointsOf(shapes[0][0]).at(-1), { radius: 6, fillColor: SHORTEST }));
    const rows = edges.map((turn, i) => [[swatch(colour(i)), roadName(turn)], [percent(turn.probability), bar(turn.probability)]]);
    show(part("turns"), rows.length > 0 ? table(["Next road", "Probability"], rows) : faint("This is a dead end."),
      faint(`${place < 0 ? "For a trip that starts on this edge" : "After the likeliest route up to here"}, ${to ? "bound for the destination" : "with no destination"}.`));
  }

  // The pasted trip, as edges or as fixes.
  readTrip() {
    const text = part("trip").value.trim();
    if (!/^\[\s*\[/.test(text)) return { edges: text.split(/[\s,"'[\]]+/).filter(Boolean) };
    return { fixes: JSON.parse(text).map(([lon, lat, time]) => ({ lon, lat, time })) };
  }

  async drawTrip(ask, trip, fixes) {
    const shapes = await this.draw(ask, "detours", [
      [trip, { color: COLOURS[0], weight: 3 }],
      ...trip.detours.map((detour) => [detour, { color: DETOUR, weight: 8 }]),
      [{ edges: trip.expected_edges }, { color: COLOURS[2], weight: 8, opacity: 0.55 }],
    ]);
    if (!shapes) return;
    const trace = { line: fixes.map((fix) => [fix.lon, fix.lat]) }, marks = this.drawn.detours;
    for (const point of pointsOf(trace)) marks.push(this.map.dot(point, { radius: 3, fillColor: SHORTEST, interactive: false }));
    for (const stop of trip.stops) {
      const dot = this.map.dot([stop.lat, stop.lon], { radius: 8, fillColor: COLOURS[1], interactive: false });
      marks.push(labelled(dot, minutes(stop.seconds), { permanent: true }));
    }
    this.markEnds("detours", fixes.length > 0 ? [trace] : shapes[0]);
    this.map.fit([...shapes.flat(), trace]);
  }

  async showDetours(ask) {
    const request = this.readTrip(), trip = await ask("score", request);
    this.erase("plans");
    this.erase("turns");
    await this.drawTrip(ask, trip, request.fixes ?? []);
    const stretches = trip.detours.map((detour) => [[swatch(DETOUR), `Edges ${detour.leaves} to ${detour.rejoins}`], metres(detour.extra_m)]);
    show(part("detours"), html("p", {}, trip.no_flags ?? FINDINGS[trip.finding]),
      table(["Route", "Length", "Time"], [
        [[swatch(COLOURS[0]), "Driven"], metres(trip.driven_m), minutes(trip.driven_s)],
        ...(trip.expected_m == null ? [] : [
          [[swatch(COLOURS[2]), "Expected"], metres(trip.expected_m), minutes(trip.expected_s)],
          ["Excess", metres(trip.excess_m), ""],
        ]),
        ...trip.stops.map((stop) => [[swatch(COLOURS[1]), "A stop"], "", minutes(stop.seconds)]),
      ]),
      stretches.length > 0 && table(["Detour", "Extra"], stretches),
      request.fixes && faint("The dots are the raw fixes."));
  }
}
