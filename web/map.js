// Draws texts as dots on a canvas, with the text on hover, a search, zoom, and labels that can be hidden.
"use strict";
const byId = (id) => document.getElementById(id);
const canvas = document.querySelector("#map canvas"), tip = document.querySelector("#map .tip");
const points = JSON.parse(byId("map").dataset.points).map(([x, y, label, text]) => ({ x, y, label, text }));
const MOST_LABELS = 20, BANDS = 6, REACH = 12, GREY = "#8d979c";
const PALETTE = ["#2f8aa3", "#d9822b", "#8a6fc4", "#55a05a", "#d05f7b", "#b39b26", "#4f74d9", "#9a6b4f", "#38bfae", "#c96fd0"];
const extent = (values) => values.reduce(([low, high], value) => [Math.min(low, value), Math.max(high, value)], [Infinity, -Infinity]);
let scale, offset, wanted = "", dragged;

// Many different numbers become bands, from blue to red.
function bandsOf(labelled) {
  const [low, high] = extent(labelled.map((point) => +point.label)), step = (high - low) / BANDS;
  const edge = (i) => +(low + i * step).toPrecision(3);
  const groups = Array.from({ length: BANDS }, (_, i) => (
    { name: `${edge(i)} to ${edge(i + 1)}`, colour: `hsl(${220 - (220 * i) / (BANDS - 1)} 60% 48%)`, points: [] }));
  for (const point of labelled) groups[Math.min(BANDS - 1, Math.floor((point.label - low) / step))].points.push(point);
  return groups;
}

function groupPoints() {
  const named = new Map(), labelled = points.filter((point) => point.label !== null);
  for (const point of labelled) (named.get(point.label) ?? named.set(point.label, []).get(point.label)).push(point);
  const largestFirst = [...named].sort((a, b) => b[1].length - a[1].length);
  const numbers = named.size > PALETTE.length && labelled.every((point) => Number.isFinite(+point.label));
  const groups = numbers ? bandsOf(labelled) : largestFirst.slice(0, MOST_LABELS).map(([name, members], i) => (
    { name, colour: PALETTE[i] ?? `hsl(${i * 97} 70% 34%)`, points: members }));
  groups.push({ name: "others", colour: GREY, points: numbers ? [] : largestFirst.slice(MOST_LABELS).flatMap(([, members]) => members) });
  groups.push({ name: "no label", colour: named.size ? GREY : PALETTE[0], points: points.filter((point) => point.label === null) });
  return groups.filter((group) => group.points.length);
}

const groups = groupPoints();
const place = (point) => [point.x * scale + offset[0], point.y * scale + offset[1]];
const matches = (point) => !wanted || point.text.toLowerCase().includes(wanted);

function draw() {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const pen = canvas.getContext("2d"), radius = Math.max(1.3, Math.min(5, 110 / Math.sqrt(points.length)));
  pen.scale(devicePixelRatio, devicePixelRatio);
  let count = 0;
  for (const group of groups.filter((each) => !each.hidden)) {
    pen.fillStyle = group.colour;
    for (const point of group.points) {
      count += point.shown = matches(point);
      pen.globalAlpha = point.shown ? 0.8 : 0.06;
      pen.beginPath();
      pen.arc(...place(point), radius, 0, 2 * Math.PI);
      pen.fill();
    }
  }
  byId("count").textContent = `${count} of ${points.length}`;
}

function fit() {
  const xs = extent(points.map((point) => point.x)), ys = extent(points.map((point) => point.y));
  scale = 0.92 * Math.min(canvas.clientWidth / (xs[1] - xs[0] || 1), canvas.clientHeight / (ys[1] - ys[0] || 1));
  offset = [(canvas.clientWidth - scale * (xs[0] + xs[1])) / 2, (canvas.clientHeight - scale * (ys[0] + ys[1])) / 2];
  draw();
}

function showNearest({ offsetX, offsetY }) {
  let nearest, least = REACH;
  for (const group of groups.filter((each) => !each.hidden))
    for (const point of group.points) {
      const [x, y] = place(point), distance = Math.hypot(x - offsetX, y - offsetY);
      if (point.shown && distance < least) [nearest, least] = [point, distance];
    }
  tip.hidden = !nearest;
  if (!nearest) return;
  const label = Object.assign(document.createElement("span"), { className: "tag", textContent: nearest.label, hidden: nearest.label === null });
  tip.replaceChildren(label, " ", nearest.text);
  tip.style.left = `${Math.max(0, Math.min(offsetX + REACH, canvas.clientWidth - tip.offsetWidth))}px`;
  tip.style.top = `${offsetY > canvas.clientHeight / 2 ? offsetY - tip.offsetHeight - REACH : offsetY + REACH}px`;
}

canvas.onpointerdown = (event) => {
  canvas.setPointerCapture(event.pointerId);
  dragged = [event.offsetX - offset[0], event.offsetY - offset[1]];
  showNearest(event);
};
canvas.onpointerup = canvas.onpointercancel = () => { dragged = null; };
canvas.onpointerleave = (event) => { tip.hidden ||= event.pointerType === "mouse"; };
canvas.onpointermove = (event) => {
  if (dragged) {
    offset = [event.offsetX - dragged[0], event.offsetY - dragged[1]];
    draw();
  }
  showNearest(event);
};
canvas.onwheel = (event) => {
  event.preventDefault();
  const factor = event.deltaY < 0 ? 1.2 : 1 / 1.2;
  scale *= factor;
  offset = [event.offsetX, event.offsetY].map((at, axis) => at + (offset[axis] - at) * factor);
  draw();
};

for (const group of groups.length > 1 ? groups : []) {
  const chip = Object.assign(document.createElement("button"), { className: "chip", textContent: `${group.name} (${group.points.length})` });
  chip.style.setProperty("--chip", group.colour);
  chip.setAttribute("aria-pressed", true);
  chip.onclick = () => {
    group.hidden = !group.hidden;
    chip.setAttribute("aria-pressed", !group.hidden);
    draw();
  };
  byId("labels").append(chip);
}
byId("find").oninput = () => { wanted = byId("find").value.toLowerCase(); draw(); };
byId("reset").onclick = window.onresize = fit;
fit();
