// Line charts as SVG.
"use strict";

// About four round numbers that enclose the values.
function ticksFor(values) {
  const low = Math.min(...values), high = Math.max(...values);
  const rough = (high - low || Math.abs(high) || 1) / 4, unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((factor) => unit * factor >= rough * 0.999);
  const first = Math.floor(low / step), last = Math.max(Math.ceil(high / step), first + 1);
  return Array.from({ length: last - first + 1 }, (_, i) => Number(((first + i) * step).toPrecision(10)));
}

// A series is {name, values}, with a value or undefined for each label.
function lineChart(title, labels, series, { width = 340, axis = "" } = {}) {
  const height = 200, left = 44, right = width - 34, top = 10, bottom = height - 36;
  const known = series.flatMap((line) => line.values).filter(Number.isFinite);
  if (known.length === 0) return null;
  const ticks = ticksFor(known);
  const x = (i) => left + (right - left) * (labels.length > 1 ? i / (labels.length - 1) : 0.5);
  const y = (value) => bottom - ((bottom - top) * (value - ticks[0])) / (ticks.at(-1) - ticks[0]);
  const longest = Math.max(...labels.map((label) => label.length));
  const every = Math.ceil((labels.length * (6.5 * longest + 4)) / (right - left));

  const grid = ticks.map((tick) => [
    svg("line", { x1: left, x2: right, y1: y(tick), y2: y(tick), stroke: "#e6eaef" }),
    svg("text", { x: left - 8, y: y(tick) + 4, "text-anchor": "end" }, tick),
  ]);
  const below = (text, across, down) => svg("text", { x: across, y: bottom + down, "text-anchor": "middle" }, text);
  const names = labels.map((label, i) => i % every === 0 && below(label, x(i), 16));
  const lines = series.map(({ name, values }, n) => {
    const places = [...values.keys()].filter((i) => Number.isFinite(values[i]));
    const points = places.map((i) => `${x(i)},${y(values[i])}`).join(" ");
    const dots = places.map((i) =>
      svg("circle", { cx: x(i), cy: y(values[i]), r: 2.5, fill: COLOURS[n] },
        svg("title", {}, `${name}, ${labels[i]}: ${values[i].toPrecision(4)}`)));
    return [svg("polyline", { points, fill: "none", stroke: COLOURS[n], "stroke-width": n === 0 ? 2.2 : 1.4 }), dots];
  });
  const picture = svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title },
    grid, names, below(axis, (left + right) / 2, 32), lines.reverse());
  return html("div", {}, html("h3", {}, title), picture);
}

const legend = (names) => html("p", { class: "legend" }, names.map((name, n) => html("span", {}, swatch(COLOURS[n]), name)));
