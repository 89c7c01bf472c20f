const SENSOR_COLOURS = ["beam", "start-mark", "goal-mark", "route", "meeting", "mark", "truth", "suspected"];
const sensorColour = (number) => SENSOR_COLOURS[number % SENSOR_COLOURS.length];

/** The charts, each with those of its lines that were recorded. */
function makeCharts() {
  const line = (name, values, colour) => ({ name, colour, values: channels[values] ?? values });
  const lengths = (across, up) => across?.map((value, i) => Math.hypot(value, up[i]));
  const fixed = (factor, digits) => (value) => (Number.isNaN(value) ? "–" : (value * factor).toFixed(digits).replace(/^-(?=[0.]+$)/, ""));
  const millimetres = { unit: "mm", factor: 1000, words: fixed(1000, 1) };
  /** A line for each run, under its name. */
  const each = (ours, theirs) => (other ? [line(run.name, ours, "estimate"), line(other.name, theirs, "other")] : [line("estimate", ours, "estimate")]);
  const twoRaces = other && !data.drive;
  const expected = line(other ? `2σ of ${run.name}` : "expected (2σ)", "major", "faint");

  const lines = {
    speed: [line("wheels", "wheels.v", "estimate"), line("planned", "reference.v", "reference"), line("true", "truth.v", "truth")],
    tracking: [line("ahead", "ahead", "beam"), line("left", "left", "reference")],
    pose: [expected, ...each("error", "other.error")],
    heading: [line("tracking", "askew", "reference"), ...each("headingError", "other.headingError")],
    gap: [line("planned", "reference.gap", "reference"), ...each("estimate.gap", "other.gap"), line("true", "truth.gap", "truth")],
  };
  if (twoRaces) {
    const hasTruth = scene.main === "truth";
    lines.speed = each(hasTruth ? "truth.v" : "wheels.v", "other.v");
    lines.tracking = each(lengths(channels.ahead, channels.left), lengths(channels["other.ahead"], channels["other.left"]));
    lines.heading = each("askew", "other.askew");
    lines.gap = each(`${scene.main}.gap`, "other.gap");
  } else if (other && scene.main !== "truth") {
    const apart = ["x", "y"].map((axis) => channels[`estimate.${axis}`].map((value, i) => value - channels[`other.${axis}`][i]));
    lines.pose.push(line(`${run.name} from ${other.name}`, lengths(...apart), "other"));
  }
  const all = [
    { title: "Speed", unit: "m/s", words: fixed(1, 2), lines: lines.speed },
    { title: "Gap to the wall", ...millimetres, lines: lines.gap },
    { title: "Tracking error", ...millimetres, lines: lines.tracking },
    { title: "Pose error", ...millimetres, lines: lines.pose },
    { title: twoRaces ? "Heading error in tracking" : "Heading error", unit: "°", factor: 180 / Math.PI, words: fixed(180 / Math.PI, 1), lines: lines.heading },
    { title: twoRaces ? `Ranges of ${run.name}` : "Ranges", ...millimetres, words: rangeInWords,
      lines: run.sensors.map(({ name }, i) => line(name, `ir/${name}`, sensorColour(i))) },
  ];
  for (const chart of all) chart.lines = chart.lines.filter(({ values }) => recorded(values));
  return all.filter(({ lines }) => lines.length).map((chart) => new Chart(chart, channels.t, (frame) => player.go(frame)));
}
