// Each node has the steps at which it was opened, taken and dropped, so any step can be drawn
// without replaying those before it.

const story = data, nodes = story.nodes;
const MOST_ROWS = 300; // of a list
const LEGIBLE = 17; // pixels to a cell, below which figures do not fit
const walls = new Layer();
const board = new Board(story, paint);

let step = 0;
let current = -1; // the node that this step takes
let lists = { open: [], closed: [] };

const round = (value) => String(Math.round(value * 100) / 100);
const figure = (name, i) => (name === "f" ? nodes.g[i] + story.weight * nodes.h[i] : nodes[name][i]);
const figures = (i) => story.figures.map((name) => `${name} = ${round(figure(name, i))}`).join(", ");
const cellOf = (i) => [nodes.x[i], nodes.y[i]];
const middleOf = ([x, y]) => [x + 0.5, y + 0.5];
const fromGoal = (i) => story.kind === "search" && nodes.backward[i];
const hasMet = () => story.meeting && step >= story.meeting.step;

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
  for (; i >= 0; i = nodes.parent[i]) cells.push(cellOf(i));
  return cells;
}

function paint(pen) {
  const scale = board.scale;
  board.fillCells(pen, story.goals, "goal");
  pen.globalAlpha = story.kind === "walk" ? 0.5 : 1;
  board.fillCells(pen, lists.closed.filter((i) => !nodes.backward[i]).map(cellOf), "closed");
  board.fillCells(pen, lists.closed.filter((i) => nodes.backward[i]).map(cellOf), "closed-backward");
  pen.globalAlpha = 1;
  board.fillCells(pen, lists.open.map(cellOf), "open");
  walls.copyTo(pen, ...board.size, board.view, (pen) => {
    const half = scale > 12 ? Math.max(scale / 30, 1) : scale / 8;
    board.fillBoxes(pen, story.unknown, "unknown", half);
    board.fillBoxes(pen, story.walls, "wall", half);
    board.fillBoxes(pen, story.solid, "wall");
  });

  pen.globalAlpha = scale < LEGIBLE ? 1 : 0.45; // figures lie on top
  const path = step === story.lastStep && story.route.length ? story.route : pathTo(current);
  board.line(pen, path.map(middleOf), "route", Math.max(scale / 9, 2));
  pen.globalAlpha = 1;
  drawMarks(pen);
  for (const cell of story.goals) board.ring(pen, middleOf(cell), "goal-mark");
  board.ring(pen, middleOf(story.start), "start-mark");
  if (current >= 0) board.ring(pen, middleOf(cellOf(current)), "route");
  if (hasMet()) board.ring(pen, middleOf(story.meeting.cell), "meeting", Math.max(scale * 0.52, 8));
  if (scale >= LEGIBLE) drawFigures(pen);
  find("#pointed").textContent = aboutCell(board.pointed);
}

/** A dot in a doorway for each time that the walker has gone through it. */
function drawMarks(pen) {
  pen.fillStyle = colour("mark");
  for (const [made, x, y] of story.marks) {
    if (made > step) break;
    pen.beginPath();
    pen.arc(...board.pixel(x, y), Math.max(board.scale * 0.075, 1), 0, 2 * Math.PI);
    pen.fill();
  }
}

function drawFigures(pen) {
  const done = new Set(), [west, south, east, north] = board.visible, shown = find("#shown").value;
  const write = (x, y, value) => {
    if (x < west || x >= east || y < south || y >= north || done.has(y * story.width + x)) return;
    done.add(y * story.width + x);
    pen.fillText(String(Math.round(value * 10) / 10), ...board.pixel(x + 0.5, y + 0.47), board.scale * 0.85);
  };
  Object.assign(pen, { font: `${Math.max(Math.round(board.scale * 0.34), 9)}px system-ui, sans-serif`,
                       textAlign: "center", textBaseline: "middle", fillStyle: colour("wall") });
  for (const i of lists.open.concat(lists.closed)) write(...cellOf(i), figure(shown, i));
  pen.fillStyle = colour("trail");
  story.firstValues?.forEach((row, y) => row.forEach((value, x) => value < 0 || write(x, y, value)));
}

function aboutCell(cell) {
  if (!cell) return board.scale < LEGIBLE ? "Zoom in to see the figures, or tap a cell." : "Point at a cell, or tap it.";
  const here = lists.open.concat(lists.closed).filter((i) => nodes.x[i] === cell[0] && nodes.y[i] === cell[1]);
  const sides = [here.find((i) => !fromGoal(i)), here.find(fromGoal)].filter((i) => i !== undefined);
  const first = story.firstValues?.[cell[1]][cell[0]];
  const about = sides.map((i) => figures(i) + (fromGoal(i) ? " ◂" : "")).join("; ")
    || (first >= 0 ? `${first} in an empty maze` : story.kind === "walk" ? "not entered" : "in neither list");
  return `${board.cellName(cell)}: ${about}`;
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
    row.insertCell().textContent = board.cellName(cellOf(i)) + (fromGoal(i) ? " ◂" : "");
    for (const name of story.figures) row.insertCell().textContent = round(figure(name, i));
  }
}

function describe() {
  const words = [`Step ${step} of ${story.lastStep}.`];
  if (current >= 0) {
    const verb = story.kind === "walk" ? "Enter" : "Take";
    words.push(`${verb} ${board.cellName(cellOf(current))}: ${figures(current)}.`);
  }
  if (hasMet()) words.push(`The searches met at ${board.cellName(story.meeting.cell)}.`);
  const notes = Object.keys(story.notes).filter((at) => at <= step);
  if (step === story.lastStep) words.push(story.ending);
  else if (notes.length) words.push(story.notes[notes.at(-1)]);
  return words.join(" ");
}

function show(wanted) {
  step = wanted;
  lists = listsAt(step);
  current = nodes.taken.indexOf(step);
  board.draw();
  fillList("open", "next", nodes.opened);
  fillList("closed", "latest", nodes.taken);
  find("#status").textContent = describe();
  setBanner(step === story.lastStep && !story.found ? "Goal not reached" : "");
}

function writeKey() {
  const twoWay = story.kind === "search" && nodes.backward.includes(1);
  addToKey("ring", "start-mark", "start");
  addToKey("ring", "goal-mark", "goal");
  addToKey("ring", "route", story.kind === "walk" ? "the walker" : "taken now");
  if (story.meeting) addToKey("ring", "meeting", "where the searches met");
  addToKey("line", "route", story.kind === "walk" ? "its walk" : "its path, and at last the route");
  if (twoWay) addToKey("fill", "closed-backward", "closed from the goal (◂)");
  if (story.marks.length) addToKey("dot", "mark", "a mark for each pass through a doorway");
  const search = {
    g: "g is the cost so far",
    h: twoWay ? "h is a guess at the cost to the other end, which this search does not use" : "h is the guess at the rest",
    f: `f = g + ${story.weight === 1 ? "" : story.weight + " × "}h`,
  };
  find("#meaning").textContent = {
    search: story.figures.map((name) => search[name]).join("; ") + ".",
    flood: "g is the flood value: the moves from a cell to the goal.",
    walk: "g is the moves walked so far. Darker cells were entered more often.",
  }[story.kind];
}

document.body.className = story.kind;
if (story.kind === "walk") find("#closed h2").firstChild.textContent = "Walked ";
for (const head of document.querySelectorAll("thead tr")) {
  for (const textContent of ["cell", ...story.figures]) add(head, "th", { textContent });
}
for (const name of story.figures) {
  add(find("#shown"), "option", { text: name, selected: name === story.shown });
  keys[name] = () => { find("#shown").value = name; board.draw(); };
}
find("#choice").hidden = story.figures.length === 1;
find("#shown").onchange = () => board.draw();
writeKey();
const speeds = Object.fromEntries([1, 3, 10, 30, 100, 1000, 10000].map((rate) => [`${rate} a second`, rate]));
const player = new Player({ last: story.lastStep, show, speeds, speed: 10, leap: 10 });
player.go(0);
