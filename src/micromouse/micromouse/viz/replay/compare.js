// Two runs on one page: two mappers over one drive, which is then `data.drive`, or two races.

/** Where the `to` run was when the `from` run was at a time. Each phase begins in both at once.
 *
 * It gives NaN if `to` never had the phase or, unless it `waits` at the end, has ended it already.
 */
function matchingTime(from, to, waits = true) {
  if (data.drive) return (time) => time;
  const phases = (one) => one.events.filter(({ kind }) => kind === "phase").map((phase, i, all) => ({
    time: phase.time,
    end: all[i + 1]?.time ?? one.channels.t.at(-1),
    name: `${phase.text} ${all.slice(0, i).filter(({ text }) => text === phase.text).length}`,
  }));
  const ours = phases(from), theirs = new Map(phases(to).map((phase) => [phase.name, phase]));
  if (!ours.length || !theirs.size) return (time) => time - from.channels.t[0] + to.channels.t[0];
  return (time) => {
    const phase = ours.findLast((each) => each.time <= time + 1e-4) ?? ours[0], match = theirs.get(phase.name);
    const matching = match?.time + time - phase.time;
    return matching > match?.end + 1e-4 ? (waits ? match.end : NaN) : matching;
  };
}

/** What is drawn of the other run, with a value for each frame of the one that is shown. */
function alignedChannels() {
  const theirs = other.channels;
  const [placed, charted] = [true, false].map((waits) => run.channels.t.map(matchingTime(run, other, waits))
    .map((time) => (Number.isNaN(time) ? -1 : Math.max(countUpTo(theirs.t, time + 1e-4) - 1, 0))));
  const body = !data.drive && recorded(theirs["truth.x"]) ? "truth" : "estimate";
  const aligned = {}, take = (frames, name, source = name) => (aligned[`other.${name}`] = frames.map((i) => theirs[source][i] ?? NaN));
  for (const part of ["x", "y", "yaw"]) take(placed, part, `${body}.${part}`);
  for (const name of ["ahead", "left", "askew", "error", "headingError"]) take(charted, name);
  take(charted, "gap", `${body}.gap`);
  take(charted, "v", body === "truth" ? "truth.v" : "wheels.v");
  return aligned;
}

/** A column for each run, under a button that shows it in full. */
function writeTotals() {
  const table = find("#totals"), head = table.insertRow();
  table.hidden = false;
  add(head, "td");
  const turnTo = (chosen) => {
    if (chosen === run) return;
    const time = matchingTime(run, chosen)(player.time);
    choose(chosen);
    player.go(frameOf(Number.isNaN(time) ? Infinity : time));
  };
  for (const each of data.runs) {
    add(add(head, "th"), "button", { textContent: each.name, title: `Show the map and events of ${each.name} (S)`, onclick: () => turnTo(each) });
  }
  keys.s = () => turnTo(other);
  for (const label of new Set(data.runs.flatMap((each) => Object.keys(each.totals)))) {
    const row = table.insertRow();
    add(row, "th", { textContent: label });
    for (const each of data.runs) add(row, "td", { textContent: each.totals[label] ?? "–" });
  }
}

function markChosen() {
  document.querySelectorAll("#totals button").forEach((button, i) => (button.ariaPressed = String(data.runs[i] === run)));
}
