// Draws the attention of one text: lines for a layer's heads, and a square for every layer and head.
"use strict";
const byId = (id) => document.getElementById(id);
const views = JSON.parse(byId("attention").dataset.views);
const ROW = 24, LEFT = 150, RIGHT = 410, LEAST_WEIGHT = 0.02;
let view, bytes, heads;

function weight(layer, head, query, key) {
  const n = view.pieces.length;
  return (bytes.charCodeAt(((layer * view.heads + head) * n + query) * n + key) / 255) ** 2;
}

const colour = (head) => `hsl(${(195 + (head * 360) / view.heads) % 360} 60% 48%)`;

function add(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

// `only` is [side, index] of the piece being pointed at.
function drawLines(group, only) {
  group.replaceChildren();
  const layer = byId("layer").selectedIndex, y = (index) => (index + 0.5) * ROW;
  const strength = only ? 1 : 1 / Math.sqrt(heads.size);
  for (const head of heads)
    view.pieces.forEach((_, query) => view.pieces.forEach((_, key) => {
      const w = weight(layer, head, query, key);
      if (w >= LEAST_WEIGHT && (!only || only[1] === [query, key][only[0]]))
        add(group, "line", { x1: LEFT, y1: y(query), x2: RIGHT, y2: y(key), stroke: colour(head),
          "stroke-width": 1 + 3 * w, "stroke-opacity": Math.min(1, 1.5 * w) * strength });
    }));
}

function draw() {
  const svg = byId("lines");
  svg.replaceChildren();
  svg.setAttribute("viewBox", `0 0 ${LEFT + RIGHT} ${view.pieces.length * ROW}`);
  const group = add(svg, "g");
  view.pieces.forEach((piece, index) => [LEFT - 8, RIGHT + 8].forEach((x, side) => {
    const label = add(svg, "text", { x, y: (index + 0.7) * ROW, "text-anchor": side ? "start" : "end", tabindex: 0 }, piece);
    label.onpointerenter = label.onfocus = () => drawLines(group, [side, index]);
    label.onpointerleave = label.onblur = () => drawLines(group);
  }));
  drawLines(group);
  [...byId("heads").querySelectorAll(".chip")].forEach((chip, head) => chip.setAttribute("aria-pressed", heads.has(head)));
}

const allHeads = () => new Set(Array(view.heads).keys());

function addHeadButtons() {
  const row = byId("heads");
  row.replaceChildren();
  add(row, "button", {}, "All heads").onclick = () => { heads = allHeads(); draw(); };
  for (const head of allHeads()) {
    const chip = add(row, "button", { class: "chip" }, head + 1);
    chip.style.setProperty("--chip", colour(head));
    chip.onclick = () => {
      if (heads.size === view.heads) heads = new Set([head]);
      else if (!heads.delete(head)) heads.add(head);
      draw();
    };
  }
}

function addSquare(cell, layer, head) {
  const n = view.pieces.length, name = `Layer ${layer + 1}, head ${head + 1}`;
  const button = add(cell, "button", { title: name, "aria-label": name });
  const pen = add(button, "canvas", { width: n, height: n }).getContext("2d");
  pen.fillStyle = colour(head);
  for (let i = 0; i < n * n; i++) {
    pen.globalAlpha = Math.sqrt(weight(layer, head, Math.floor(i / n), i % n));
    pen.fillRect(i % n, Math.floor(i / n), 1, 1);
  }
  button.onclick = () => {
    byId("layer").selectedIndex = layer;
    heads = new Set([head]);
    draw();
    byId("attention").scrollIntoView();
  };
}

function showText() {
  view = views[byId("text").selectedIndex];
  bytes = atob(view.weights);
  heads ??= allHeads();
  byId("words").replaceChildren(view.words.length ? "" : "none, in a text this short");
  for (const { word, weight: share } of view.words)
    add(byId("words"), "span", { class: "tag" }, `${word} ${(100 * share).toFixed(0)}%`).after(" ");
  byId("squares").replaceChildren();
  for (let layer = 0; layer < view.layers; layer++) {
    const row = add(byId("squares"), "tr");
    add(row, "th", { scope: "row" }, layer + 1);
    for (const head of allHeads()) addSquare(add(row, "td"), layer, head);
  }
  addHeadButtons();
  draw();
}

for (const { text } of views) add(byId("text"), "option", {}, text);
for (let layer = 1; layer <= views[0].layers; layer++) add(byId("layer"), "option", {}, layer);
byId("layer").selectedIndex = views[0].layers - 1;
byId("text").onchange = showText;
byId("layer").onchange = draw;
showText();
