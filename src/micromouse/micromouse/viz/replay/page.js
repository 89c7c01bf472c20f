const isTrouble = (kind) => !["phase", "run", "finished"].includes(kind);
const FOLLOWED = 3.5; // cells in view when the view first follows the robot
const LINE_COLOURS = ["start-mark", "goal-mark", "beam", "meeting", "route", "mark", "truth", "suspected"];
const follow = add(find("#tools"), "button", { id: "follow", textContent: "Follow", title: "Follow the robot (F)", ariaPressed: "false" });
let channels, scene, board, charts, player;

function makeCharts() {
  const line = (name, channel, colour) => ({ name, colour, values: channels[channel] });
  const fixed = (factor, digits) => (value) => (Number.isNaN(value) ? "–" : (value * factor).toFixed(digits));
  const millimetres = { unit: "mm", factor: 1000, words: fixed(1000, 1) };
  const all = [
    { title: "Speed", unit: "m/s", words: fixed(1, 2),
      lines: [line("wheels", "wheels.v", "estimate"), line("planned", "reference.v", "reference"), line("true", "truth.v", "truth")] },
    { title: "Tracking error", ...millimetres, lines: [line("ahead", "ahead", "beam"), line("left", "left", "reference")] },
    { title: "Pose error", ...millimetres,
      lines: [line("expected (2σ)", "major", "faint"), line("recorded", "recordedError", "recorded"),
              line("from recorded", "change", "recorded"), line("true", "error", "estimate")] },
    { title: "Ranges", ...millimetres, words: rangeInWords,
      lines: data.sensors.map(({ name }, i) => line(name, `ir/${name}`, LINE_COLOURS[i % LINE_COLOURS.length])) },
  ];
  for (const chart of all) chart.lines = chart.lines.filter(({ values }) => recorded(values));
  return all.filter(({ lines }) => lines.length).map((chart) => new Chart(chart, channels.t, (time) => player.seek(time)));
}

function drawCharts() {
  const { t } = channels, length = Number(find("#span").value), [first, last] = [t[0], Math.max(t.at(-1), t[0] + 0.01)];
  // The charts turn like pages, counted from the end, which is where a crash is.
  const to = Math.max(last - Math.floor((last - player.time) / length) * length, first + length);
  const span = length && length < last - first ? [to - length, to] : [first, last];
  for (const chart of charts) chart.draw(player.frame, span);
}

function paint(pen) {
  if (follow.ariaPressed === "true") {
    const place = scene.place(scene.main, player.frame);
    if (place.every(Number.isFinite)) board.lookAt(...place);
  }
  scene.draw(pen, board, player.frame);
  const cell = board.pointed;
  find("#pointed").textContent = cell ? `${board.cellName(cell)}: ${scene.map.about(cell)}` : "Point at a cell for its walls.";
}

function show(frame) {
  const now = player.time + 1e-4, past = data.events.filter((event) => event.time <= now);
  const phase = past.findLast((event) => ["phase", "finished", "failed"].includes(event.kind));
  const [x, y, yaw] = ["x", "y", "yaw"].map((part) => channels[`estimate.${part}`][frame]);
  const degrees = Math.round((((yaw * 180) / Math.PI) % 360) + 360) % 360;
  find("#status").textContent = `${player.time.toFixed(3)} s, ${phase?.kind === "phase" ? phase.text : phase?.kind ?? "waiting"}. `
    + `Estimate: ${x.toFixed(3)}, ${y.toFixed(3)} m, ${degrees}°.`;
  markEvent(find("#events").children[past.length - 1]);
  const failed = data.failure && now >= data.failure.time;
  setBanner(failed ? `Failed: ${data.failure.message}` : "");
  board.draw();
  drawCharts();
}

function markEvent(button) {
  const list = find("#events"), marked = find("#events .now");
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
  for (const { time, kind, text } of data.events) {
    const button = add(find("#events"), "button", { className: isTrouble(kind) ? "trouble" : "", onclick: () => player.seek(time + 1e-4) });
    add(button, "time", { textContent: `${time.toFixed(2)} s` });
    add(button, "span", { textContent: ["fault", "hazard", "failed"].includes(kind) ? `${kind}: ${text}` : text });
  }
  keys.n = () => player.seek((data.events.find(({ time }) => time > (channels.t[player.frame + 1] ?? Infinity) - 1e-4)?.time ?? Infinity) + 1e-4);
  keys.p = () => player.seek((data.events.findLast(({ time }) => time < player.time - 1e-4)?.time ?? 0) + 1e-4);
  if (!data.failure) return;
  const box = find("#failure");
  box.hidden = false;
  for (const [label, text] of data.failure.lines) {
    add(box, "b", { textContent: label });
    add(box, "span", { textContent: text });
  }
  box.onclick = () => { player.seek(data.failure.time + 1e-4); setFollowing(true); };
}

function writeKey() {
  const names = { truth: "true", estimate: "estimate", recorded: "recorded estimate", reference: "planned" };
  for (const body of scene.bodies) addToKey("outline", body, names[body]);
  addToKey("fill", "beam", "IR, mm");
  addToKey("line", "wall", "mapped wall");
  addToKey("line", "suspected", "suspected");
  if (!scene.map.truth) return addToKey("line", "unknown", "unknown");
  addToKey("line", "trail", "unseen");
  addToKey("line", "alarm", "mapped wrongly");
}

unpack().then((unpacked) => {
  channels = unpacked;
  scene = new Scene(channels);
  const speeds = Object.fromEntries([0.02, 0.1, 0.25, 1, 3, 10, 30].map((rate) => [`${rate}× speed`, rate]));
  player = new Player({ last: channels.t.length - 1, show, speeds, speed: 1, leap: 1, times: channels.t });
  board = new Board(data, paint);
  board.onDrag = () => (follow.ariaPressed = "false");
  find("#pointed").before(follow);
  follow.onclick = keys.f = () => setFollowing(follow.ariaPressed !== "true");
  find("#span").onchange = drawCharts;
  find("#span").value = data.failure ? 5 : 20; // the whole of a long race is a smear
  listEvents();
  writeKey();
  charts = makeCharts();
  new ResizeObserver(() => { charts.forEach((chart) => chart.measure()); drawCharts(); }).observe(find("#charts"));
  player.seek(data.failure ? data.failure.time + 1e-4 : 0);
});
