// Builds pages from nodes, never from markup, so that ids and titles stay text.
"use strict";

const COLOURS = ["#1765cc", "#e07b00", "#1a936f", "#8e5bd0", "#c2477d", "#5f6b7a"];

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "style") Object.assign(node.style, value);
    else if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return node;
}

const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function show(parent, ...children) {
  parent.replaceChildren();
  filled(parent, {}, children);
}

const faint = (text) => html("p", { class: "faint" }, text);
const swatch = (colour) => html("span", { class: "swatch", style: { background: colour } });
const bar = (share) => html("span", { class: "bar" }, html("span", { style: { width: `${100 * share}%` } }));
const whole = (number) => Math.round(number).toLocaleString("en");
const percent = (share, digits = 1) => `${(100 * share).toFixed(digits)}%`;
const roadName = (road) => (road.name ? `${road.name} (${road.id})` : road.id);

function table(header, rows) {
  const row = (tag, cells) => html("tr", {}, cells.map((cell) => html(tag, {}, cell)));
  const body = html("tbody", {}, rows.map((cells) => row("td", cells)));
  return html("div", { class: "scrolls" }, html("table", {}, html("thead", {}, row("th", header)), body));
}
