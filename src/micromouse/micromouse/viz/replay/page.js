const isTrouble = (kind) => !["phase", "run", "finished"].includes(kind);
const FOLLOWED = 3.5; // cells in view when the view first follows the robot
const follow = add(find("#tools"), "button", { id: "follow", textContent: "Follow", title: "Follow the robot (F)", ariaPressed: "false" });
let run, other; // the one that is shown in full, and the one that it is compared with, if any
let channels, scene, board, charts, player;
let span = null; // the times at the charts' edges
let picked = null; // a wall that was clicked: its `row`, `column`, `frame` and `words`

/** The first frame in which something of that time has happened. */
const frameOf = (time) => Math.min(countUpTo(channels.t, time - 1e-4), channels.t.length - 1);

function drawCharts() {
  const { t } = channels, length = Number(find("#span").value), [first, last] = [t[0], Math.max(t.at(-1), t[0] + 0.01)];
  if (!(span && span[0] <= player.time && player.time <= span[1])) {
    // The charts turn like pages, counted from the end, which is where a crash is.
    const from = Math.max(last - (Math.floor((last - player.time) / length) + 1) * length, first);
    span = length && length < last - first ? [from, from + length] : [first, last];
    span = [span[0] - 1e-6, span[1] + 1e-6]; // so that a frame on an edge is inside, however it was rounded
  }
  for (const chart of charts) chart.draw(player.frame, span);
}

function paint(pen) {
  if (follow.ariaPressed === "true") {
    const place = scene.place(scene.main, player.frame);
    if (place.every(Number.isFinite)) board.lookAt(...place);
  }
  scene.draw(pen, board, player.frame, picked);
  const cell = board.pointed;
  find("#pointed").textContent = picked?.frame === player.frame ? picked.words
    : cell ? `${board.cellName(cell)}: ${scene.map.about(cell)}` : "Press a wall to see it being mapped.";
}

/** Go to when the side of a cell at that place was mapped. Each further press goes to the change before. */
function pickWall(place) {
  const side = scene.map.sideAt(place), again = picked && side?.row === picked.row && side.column === picked.column;
  if (side) {
    const changes = scene.map.changesOf(side);
    const change = (again && changes.findLast(({ time }) => frameOf(time) < picked.frame)) || changes.at(-1);
    const count = changes.length > 1 ? `, change ${changes.indexOf(change) + 1} of ${changes.length}` : "";
    const story = change ? `mapped as ${change.state} at ${change.time.toFixed(2)} s${count}` : scene.map.withoutChange(side);
    picked = { ...side, frame: change ? frameOf(change.time) : player.frame, words: `${side.name}: ${story}` };
    player.go(picked.frame);
  } else picked = null;
}

function show(frame) {
  const past = run.events.filter((event) => event.frame <= frame);
  const phase = past.findLast((event) => ["phase", "finished", "failed"].includes(event.kind));
  const [x, y, yaw] = ["x", "y", "yaw"].map((part) => channels[`estimate.${part}`][frame]);
  const degrees = Math.round((((yaw * 180) / Math.PI) % 360) + 360) % 360;
  find("#status").textContent = `${player.time.toFixed(3)} s, ${phase?.kind === "phase" ? phase.text : phase?.kind ?? "waiting"}. `
    + `Estimate: ${x.toFixed(3)}, ${y.toFixed(3)} m, ${degrees}°.`;
  markEvent(find("#events").children[past.length - 1]);
  setBanner(run.failure && frame >= run.failure.frame ? `Failed: ${run.failure.message}` : "");
  board.draw();
  drawCharts();
}

function markEvent(button) {
  const list = find("#events"), marked = find("#events .now");
  find("#event").textContent = [...(button?.children ?? [])].map((part) => part.textContent).join(": ");
  if (button === marked) return;
  marked?.classList.remove("now");
  if (!button) return;
  button.classList.add("now");
  // Not scrollIntoView, which would move the whole page on a phone.
  list.scrollTop = clamp(list.scrollTop, button.offsetTop + button.offsetHeight - list.clientHeight, button.offsetTop);
}

function setFollowing(on) {
  follow.ariaPressed = String(on);
  if (on && board.zoom === 1) board.zoomBy(Math.min(...board.room) / FOLLOWED / board.scale);
  board.draw();
}

function listEvents() {
  for (const event of [...run.events, run.failure].filter(Boolean)) event.frame = frameOf(event.time);
  for (const { time, frame, kind, text } of run.events) {
    const button = add(find("#events"), "button", { className: isTrouble(kind) ? "trouble" : "", onclick: () => player.go(frame) });
    add(button, "time", { textContent: `${time.toFixed(2)} s` });
    add(button, "span", { textContent: ["fault", "hazard", "failed"].includes(kind) ? `${kind}: ${text}` : text });
  }
  find("#failure").hidden = !run.failure;
  for (const [label, text] of run.failure?.lines ?? []) {
    add(find("#failure"), "b", { textContent: label });
    add(find("#failure"), "span", { textContent: text });
  }
}

function writeKey() {
  const of = (words) => (other && !data.drive ? `${run.name}, ${words}` : words);
  const names = { truth: of("true"), estimate: data.drive && other ? run.name : of("estimate"), other: other?.name, reference: "planned" };
  for (const body of scene.bodies) addToKey("outline", body, names[body]);
  if (scene.topSpeed > 0) {
    const mark = addToKey("ramp", "reference", `line, 0 to ${scene.topSpeed.toFixed(1)} m/s`);
    mark.style.background = `linear-gradient(to right, ${Scene.SPEEDS.join()})`;
  }
  addToKey("fill", "beam", "IR, as in its chart");
  addToKey("line", "wall", "mapped wall");
  addToKey("line", "suspected", "suspected");
  if (!scene.map.truth) return addToKey("line", "unknown", "unknown");
  addToKey("line", "trail", "unseen");
  addToKey("line", "alarm", "mapped wrongly");
}

/** Show one run in full, beside the other. */
function choose(chosen) {
  [run, other] = [chosen, data.runs.find((each) => each !== chosen)];
  channels = { ...run.channels, ...(other && alignedChannels()) };
  for (const part of ["#events", "#failure", "#key", "#charts"]) find(part).replaceChildren();
  [scene, span, picked] = [new Scene(channels), null, null];
  listEvents();
  writeKey();
  markChosen();
  charts = makeCharts();
  charts.forEach((chart) => chart.measure());
  player.retime(channels.t);
}

Promise.all([data.drive, ...data.runs].map((part) => part && unpack(part))).then(([drive, ...own]) => {
  data.runs.forEach((each, i) => (each.channels = { ...drive, ...own[i] }));
  const speeds = Object.fromEntries([0.02, 0.1, 0.25, 1, 3, 10, 30].map((rate) => [`${rate}× speed`, rate]));
  player = new Player({ last: 0, show, speeds, speed: 1, leap: 1 });
  board = new Board(data, paint);
  board.onDrag = () => (follow.ariaPressed = "false");
  board.onTap = pickWall;
  find("#pointed").before(follow);
  follow.onclick = keys.f = () => setFollowing(follow.ariaPressed !== "true");
  find("#later").onclick = keys.n = () => player.go(run.events.find(({ frame }) => frame > player.frame)?.frame ?? Infinity);
  find("#earlier").onclick = keys.p = () => player.go(run.events.findLast(({ frame }) => frame < player.frame)?.frame ?? 0);
  find("#failure").onclick = () => { player.go(run.failure.frame); setFollowing(true); };
  find("#span").onchange = () => { span = null; drawCharts(); };
  find("#span").value = data.runs[0].failure ? 5 : 20; // the whole of a long race is a smear
  if (data.runs.length > 1) writeTotals();
  choose(data.runs[0]);
  new ResizeObserver(() => { charts.forEach((chart) => chart.measure()); drawCharts(); }).observe(find("#charts"));
  player.go(run.failure?.frame ?? 0);
});
