// Click a session together, and see what the model makes of it.
"use strict";

const titleOf = (item) => item.title ?? item.id;

// Each node lies on an ellipse, in the order of its first click, and is as large as its clicks' attention.
function sessionGraph(clicks, edges) {
  const width = 480, height = 290, nodes = new Map();
  for (const click of clicks) nodes.set(click.id, { ...click, weight: (nodes.get(click.id)?.weight ?? 0) + click.share });
  [...nodes.values()].forEach((node, i) => {
    const angle = Math.PI + (2 * Math.PI * i) / nodes.size, spread = nodes.size > 1 ? 1 : 0;
    node.x = width / 2 + spread * 170 * Math.cos(angle);
    node.y = height / 2 + spread * 95 * Math.sin(angle);
    node.radius = 6 + 20 * Math.sqrt(node.weight);
    node.side = node.y < height / 2 - 1 ? -1 : 1;  // Of its label.
  });

  const rim = (node, x, y) => {
    const share = (node.radius + 3) / Math.hypot(x - node.x, y - node.y);
    return `${node.x + share * (x - node.x)},${node.y + share * (y - node.y)}`;
  };
  // An arrow bends to one side, so that the two directions between a pair stay apart.
  const curve = (from, to) => {
    const x = (from.x + to.x) / 2 + (to.y - from.y) / 8, y = (from.y + to.y) / 2 - (to.x - from.x) / 8;
    return `M${rim(from, x, y)} Q${x},${y} ${rim(to, x, y)}`;
  };
  const loop = (node) => {
    const y = node.y - node.side * (node.radius + 36), left = node.x - 30, right = node.x + 30;
    return `M${rim(node, left, y)} C${left},${y} ${right},${y} ${rim(node, right, y)}`;
  };
  const arrows = edges.map(([from, to]) => svg("path", {
    d: from === to ? loop(nodes.get(from)) : curve(nodes.get(from), nodes.get(to)),
    class: "edge", fill: "none", stroke: "#8290a1", "stroke-width": 1.5, "marker-end": "url(#head)",
  }));
  const circles = [...nodes.values()].map((node) => {
    const letters = [...titleOf(node)], label = letters.length > 20 ? `${letters.slice(0, 19).join("")}…` : titleOf(node);
    return svg("g", {}, svg("title", {}, titleOf(node)),
      svg("circle", { cx: node.x, cy: node.y, r: node.radius, fill: COLOURS[node.id === clicks.at(-1).id ? 1 : 0] }),
      nodes.size <= 14 && svg("text", { x: node.x, y: node.y + 4 + node.side * (node.radius + 11), "text-anchor": "middle" }, label));
  });
  const head = svg("marker", { id: "head", viewBox: "0 0 8 8", refX: 7, refY: 4, markerWidth: 6, markerHeight: 6, orient: "auto" },
    svg("path", { d: "M0,0 L8,4 L0,8 z", fill: "#8290a1" }));
  return svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "The session's graph" }, head, arrows, circles);
}

class SessionsView {
  constructor(model) {
    this.session = [];
    this.ranks = new Map();  // Of the items recommended before the last change.
    this.update = action(model, (ask) => this.recommend(ask));
    const search = action(model, (ask) => this.search(ask));
    part("search").addEventListener("input", search);
    part("exclude-seen").addEventListener("change", this.update);
    part("clear").addEventListener("click", () => this.change([]));
    search();
    this.update();
  }

  change(session) {
    this.session = session;
    this.update();
  }

  itemButton(item) {
    return html("button", { class: "plain", title: item.id, onclick: () => this.change([...this.session, item.id]) },
      titleOf(item), item.category && html("span", { class: "faint" }, ` ${item.category}`));
  }

  async search(ask) {
    const { items } = await ask("search", { text: part("search").value });
    const rows = items.map((item) => [this.itemButton(item), whole(item.clicks)]);
    show(part("found"), rows.length > 0 ? table(["Item", "Clicks"], rows) : faint("No item has all these words."));
  }

  async recommend(ask) {
    const items = this.session;
    const [explanation, recommendation] = await Promise.all([
      ask("explain", { items }),
      ask("recommend", { items, exclude_seen: part("exclude-seen").checked }),
    ]);
    this.showSession(explanation);
    this.showRecommended(recommendation);
  }

  showSession({ clicks, edges, unknown }) {
    // A model that has been replaced may have lost some items.
    this.session = this.session.filter((id) => !unknown.includes(id));
    const older = this.session.length - clicks.length;
    const total = clicks.reduce((sum, click) => sum + Math.abs(click.attention), 0) || 1;
    for (const click of clicks) click.share = Math.abs(click.attention) / total;
    const withMean = clicks.some((click) => "mean_attention" in click);
    const remover = (place) => html("button", {
      class: "plain", "aria-label": "Remove", onclick: () => this.change(this.session.filter((_, i) => i !== place)),
    }, "×");
    const rows = clicks.map((click, i) => [
      `${older + i + 1}. ${titleOf(click)}`,
      [click.attention.toFixed(2), bar(click.share)],
      withMean && [click.mean_attention.toFixed(2), bar(click.mean_attention)],
      remover(older + i),
    ]);
    show(part("graph"), clicks.length > 0 ? sessionGraph(clicks, edges) : faint("Click items on either side to build a session."));
    show(part("clicks"), clicks.length > 0 && [
      table(["Click", "Attention to its node", withMean && "To the item itself", ""], rows),
      faint("The newest click is orange. Nodes and bars show the size of the attention, whatever its sign."),
      older > 0 && faint(`The model does not look at the ${older} older clicks.`),
    ]);
  }

  showRecommended({ items, fallback }) {
    const move = (item, rank) => {
      const gain = this.ranks.get(item.id) - rank;
      if (this.ranks.size === 0 || gain === 0) return "";
      return Number.isNaN(gain) ? "new" : `${gain > 0 ? "▲" : "▼"} ${Math.abs(gain)}`;
    };
    const rows = items.map((item, rank) => [this.itemButton(item), html("span", { class: "faint" }, move(item, rank)), item.score.toFixed(3)]);
    show(part("recommended"), table([fallback ? "Popular items" : "Item", "Change", fallback ? "Share" : "Score"], rows));
    this.ranks = new Map(fallback ? [] : items.map((item, rank) => [item.id, rank]));
  }
}
