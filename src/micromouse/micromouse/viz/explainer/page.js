"use strict";
// Each node has the steps at which it was opened, taken and dropped, so any step can be drawn
// without replaying those before it.

const find = (selector) => document.querySelector(selector);
const story = JSON.parse(find("#story").textContent);
const nodes = story.nodes;
const canvas = find("canvas");
const pen = canvas.getContext("2d");
const style = getComputedStyle(document.documentElement);
const colour = (name) => style.getPropertyValue("--" + name);
const MARGIN = 4; // pixels round the maze
const MOST_ROWS = 300; // of a list
const KEYS = {
  search: `g is the cost so far, h the guess at the rest, and f = g + ${
    story.weight === 1 ? "" : story.weight + " × "}h.${
    nodes.backward.includes(1) ? " ◂ marks the search from the goal." : ""}`,
  flood: "g is the flood value: the moves from a cell to the goal.",
  walk: "g is the moves walked so far. Darker cells were entered more often.",
};

let step = 0;
let scale = 1; // pixels to a cell
let walls = null; // drawn once for each size of window
let lists = { open: [], closed: [] };
let timer = null;

const round = (value) => String(Math.round(value * 100) / 100);
const figure = (name, i) => name === "f" ? nodes.g[i] + story.weight * nodes.h[i] : nodes[name][i];
const cellName = (x, y) => `(${x}, ${story.rowsDown ? story.height - 1 - y : y})`;
const nodeName = (i) => cellName(nodes.x[i], nodes.y[i]);
const guessed = (i) => story.kind === "search" && !nodes.backward[i];
const figures = (i) =>
  (guessed(i) ? ["g", "h", "f"] : ["g"]).map((name) => `${name} = ${round(figure(name, i))}`);
const pixel = (x, y) => [MARGIN + x * scale, MARGIN + (story.height - y) * scale];

function listsAt(step) {
  const open = [], closed = [];
  for (let i = 0; i < nodes.x.length && nodes.opened[i] <= step; i++) {
    if (step < nodes.dropped[i]) (step < nodes.taken[i] ? open : closed).push(i);
  }
  open.sort((a, b) => nodes.place[a] - nodes.place[b]);
  closed.sort((a, b) => nodes.taken[b] - nodes.taken[a]);
  return { open, closed };
}

function pathTo(i) {
  const cells = [];
  for (; i >= 0; i = nodes.parent[i]) cells.push([nodes.x[i], nodes.y[i]]);
  return cells;
}

function fillBox(pen, [west, south, east, north], grow = 0) {
  const [left, top] = pixel(west, north);
  const width = (east - west) * scale, height = (north - south) * scale;
  pen.fillRect(left - grow, top - grow, width + 2 * grow, height + 2 * grow);
}

function fillCells(cells, name) {
  pen.fillStyle = colour(name);
  for (const [x, y] of cells) fillBox(pen, [x, y, x + 1, y + 1]);
}

function fitToWindow() {
  const height = Math.max(innerHeight - 210, 320);
  scale = Math.min((find("#board").clientWidth - 2 * MARGIN) / story.width, height / story.height, 90);
  if (scale > 3) scale = Math.floor(scale); // whole pixels keep edges sharp
  const size = pixel(story.width, 0).map((side) => Math.ceil(side) + MARGIN);
  [canvas.style.width, canvas.style.height] = size.map((side) => side + "px");
  walls = document.createElement("canvas");
  for (const layer of [canvas, walls]) {
    [layer.width, layer.height] = size.map((side) => side * devicePixelRatio);
    layer.getContext("2d").scale(devicePixelRatio, devicePixelRatio);
  }
  const wallPen = walls.getContext("2d");
  const half = scale > 12 ? Math.round(scale / 30 + 0.2) : scale / 8;
  for (const [boxes, name, grow] of [
    [story.unknown, "unknown", half], [story.walls, "wall", half], [story.solid, "wall", 0],
  ]) {
    wallPen.fillStyle = colour(name);
    for (const box of boxes) fillBox(wallPen, box, grow);
  }
  show(step);
}

function drawMaze(current) {
  const cells = (list) => list.map((i) => [nodes.x[i], nodes.y[i]]);
  pen.clearRect(0, 0, canvas.width / devicePixelRatio, canvas.height / devicePixelRatio);
  fillCells(story.goals, "goal");
  pen.globalAlpha = story.kind === "walk" ? 0.5 : 1;
  fillCells(cells(lists.closed.filter((i) => !nodes.backward[i])), "closed");
  fillCells(cells(lists.closed.filter((i) => nodes.backward[i])), "closed-backward");
  pen.globalAlpha = 1;
  fillCells(cells(lists.open), "open");
  pen.drawImage(walls, 0, 0, walls.width / devicePixelRatio, walls.height / devicePixelRatio);

  pen.strokeStyle = colour("route");
  pen.lineWidth = Math.max(scale / 9, 2);
  pen.lineJoin = pen.lineCap = "round";
  pen.globalAlpha = scale < 18 ? 1 : 0.55; // figures lie on top
  pen.beginPath();
  const path = step === story.lastStep ? story.route : pathTo(current);
  for (const [x, y] of path) pen.lineTo(...pixel(x + 0.5, y + 0.5));
  pen.stroke();
  pen.globalAlpha = 1;
  for (const cell of story.goals) ring(cell, "goal-mark");
  ring(story.start, "start-mark");
  if (current >= 0) ring([nodes.x[current], nodes.y[current]], "route");
  if (scale >= 18) drawFigures();
}

function ring([x, y], name) {
  pen.strokeStyle = colour(name);
  pen.lineWidth = 2;
  pen.beginPath();
  pen.arc(...pixel(x + 0.5, y + 0.5), Math.max(scale * 0.39, 5), 0, 2 * Math.PI);
  pen.stroke();
}

function drawFigures() {
  const done = new Set();
  const write = (x, y, value) => {
    if (done.has(y * story.width + x)) return;
    done.add(y * story.width + x);
    pen.fillText(String(Math.round(value * 10) / 10), ...pixel(x + 0.5, y + 0.47), scale * 0.85);
  };
  pen.font = `${Math.max(Math.round(scale * 0.34), 9)}px system-ui, sans-serif`;
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  pen.fillStyle = colour("wall");
  for (const i of lists.open.concat(lists.closed)) {
    write(nodes.x[i], nodes.y[i], figure(guessed(i) ? find("#shown").value : "g", i));
  }
  pen.fillStyle = colour("trail");
  story.firstValues?.forEach((row, y) => row.forEach((value, x) => value < 0 || write(x, y, value)));
}

function fillList(name, order, since) {
  const list = lists[name];
  const cut = list.length > MOST_ROWS ? `${MOST_ROWS} of ` : "";
  find(`#${name} h2 span`).textContent = `${cut}${list.length}, ${order} first`;
  const body = find(`#${name} tbody`);
  body.replaceChildren();
  for (const i of list.slice(0, MOST_ROWS)) {
    const row = body.insertRow();
    row.classList.toggle("new", since[i] === step);
    row.insertCell().textContent = nodeName(i) + (story.kind === "search" && !guessed(i) ? " ◂" : "");
    row.insertCell().textContent = round(nodes.g[i]);
    if (story.kind !== "search") continue;
    for (const name of "hf") row.insertCell().textContent = guessed(i) ? round(figure(name, i)) : "";
  }
}

function describe(current) {
  const words = [`Step ${step} of ${story.lastStep}.`];
  if (current >= 0) {
    const verb = story.kind === "walk" ? "Enter" : "Take";
    words.push(`${verb} ${nodeName(current)}: ${figures(current).join(", ")}.`);
  }
  const notes = Object.keys(story.notes).filter((at) => at <= step);
  if (step === story.lastStep) words.push(story.ending);
  else if (notes.length) words.push(story.notes[notes.at(-1)]);
  return words.join(" ");
}

function show(wanted) {
  step = Math.min(Math.max(wanted, 0), story.lastStep);
  lists = listsAt(step);
  const current = nodes.taken.indexOf(step);
  drawMaze(current);
  fillList("open", "next", nodes.opened);
  fillList("closed", "latest", nodes.taken);
  find("#status").textContent = describe(current);
  find("#slider").value = step;
}

function pause() {
  clearInterval(timer);
  timer = null;
  find("#play").textContent = "Play";
}

function play() {
  if (step === story.lastStep) show(0);
  find("#play").textContent = "Pause";
  let position = step, then = performance.now();
  timer = setInterval(() => {
    const now = performance.now();
    position += (find("#speed").value * (now - then)) / 1000;
    then = now;
    if (Math.floor(position) > step) show(Math.floor(position));
    if (step === story.lastStep) pause();
  }, 30);
}

function go(wanted) {
  pause();
  show(wanted);
}

function changeSpeed(by) {
  const menu = find("#speed");
  menu.selectedIndex = Math.min(Math.max(menu.selectedIndex + by, 0), menu.length - 1);
}

function showFigure(name) {
  find("#shown").value = name;
  show(step);
}

const actions = {
  Home: () => go(0),
  End: () => go(story.lastStep),
  ArrowLeft: () => go(step - 1),
  ArrowRight: () => go(step + 1),
  PageUp: () => go(step - 10),
  PageDown: () => go(step + 10),
  " ": () => (timer ? pause() : play()),
  "+": () => changeSpeed(1),
  "=": () => changeSpeed(1),
  "-": () => changeSpeed(-1),
  g: () => showFigure("g"),
  h: () => showFigure("h"),
  f: () => showFigure("f"),
};
const buttons = { first: "Home", back: "ArrowLeft", play: " ", next: "ArrowRight", last: "End" };

for (const [id, key] of Object.entries(buttons)) find("#" + id).onclick = actions[key];
find("#slider").oninput = (event) => go(Number(event.target.value));
find("#shown").onchange = () => show(step);
addEventListener("keydown", (event) => {
  const action = actions[event.key] ?? actions[event.key.toLowerCase()];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault(); // or the control that has the focus would act as well
  action();
});
canvas.onpointermove = (event) => {
  const x = Math.floor((event.offsetX - MARGIN) / scale);
  const y = story.height - 1 - Math.floor((event.offsetY - MARGIN) / scale);
  if (x < 0 || y < 0 || x >= story.width || y >= story.height) return;
  const i = lists.open.concat(lists.closed).find((i) => nodes.x[i] === x && nodes.y[i] === y);
  const about = i === undefined ? "in neither list" : figures(i).join(", ");
  find("#pointed").textContent = `${cellName(x, y)}: ${about}`;
};
addEventListener("resize", fitToWindow);

document.body.className = story.kind;
if (story.kind === "walk") find("#closed h2").firstChild.textContent = "Walked ";
find("#key").textContent = KEYS[story.kind];
find("#slider").max = story.lastStep;
find("#shown").value = story.shown;
fitToWindow();
