/** The robot in its maze at one frame. Channels are in metres, and the board in cells. */
class Scene {
  static RECENT = 1.5; // s of the path that are drawn in full
  static LEGIBLE = 90; // pixels to a cell, from which the readings are written

  constructor(channels) {
    this.channels = channels;
    this.map = new WallMap(channels);
    this.bodies = ["reference", "recorded", "truth", "estimate"].filter((name) => recorded(channels[`${name}.x`]));
    this.main = this.bodies.includes("truth") ? "truth" : "estimate";
    // The frames of the trail, a tenth of a cell apart.
    this.trail = [0];
    for (let i = 1; i < channels.t.length; i++) {
      const [x, y] = this.place(this.main, i), [lastX, lastY] = this.place(this.main, this.trail.at(-1));
      if (!(Math.hypot(x - lastX, y - lastY) < 0.1)) this.trail.push(i);
    }
  }

  /** Where a point on one of the bodies is, in cells. */
  place(body, frame, [ahead, left] = [0, 0]) {
    const [x, y, yaw] = ["x", "y", "yaw"].map((part) => this.channels[`${body}.${part}`][frame]);
    const cos = Math.cos(yaw), sin = Math.sin(yaw);
    return [(x + ahead * cos - left * sin) / data.cell, (y + ahead * sin + left * cos) / data.cell];
  }

  draw(pen, board, frame) {
    const time = this.channels.t[frame];
    this.map.draw(pen, board, time);
    this.#drawPaths(pen, board, frame);
    if (data.failure && time >= data.failure.time - 1e-4) {
      if (data.failure.wall) this.map.fill(pen, board, ...data.failure.wall, "route");
      const there = countUpTo(this.channels.t, data.failure.time + 1e-4) - 1;
      if (board.scale < Scene.LEGIBLE) board.ring(pen, this.place(this.main, there), "route", Math.max(0.8 * board.scale, 14));
    }
    for (const body of this.bodies) this.#drawBody(pen, board, frame, body);
    this.#drawUncertainty(pen, board, frame);
    for (const sensor of data.sensors) this.#drawBeam(pen, board, frame, sensor);
  }

  #drawPaths(pen, board, frame) {
    const { t, "plans.t": issued, "plans.start": starts, "plans.x": x, "plans.y": y } = this.channels;
    const first = Math.max(countUpTo(t, t[frame] - Scene.RECENT) - 1, 0);
    const points = (from, to, at) => Array.from({ length: to - from }, (_, i) => at(from + i));
    const path = (body, frames) => {
      const [x, y] = [this.channels[`${body}.x`], this.channels[`${body}.y`]];
      return frames.map((i) => [x[i] / data.cell, y[i] / data.cell]);
    };
    board.line(pen, path(this.main, [...this.trail.slice(0, countUpTo(this.trail, first)), first]), "closed", 1.5);
    const plan = countUpTo(issued, t[frame] + 1e-6) - 1;
    if (plan >= 0) {
      const line = points(starts[plan], starts[plan + 1], (i) => [x[i] / data.cell, y[i] / data.cell]);
      board.line(pen, line, "reference", 2);
    }
    for (const body of this.bodies.filter((name) => name !== "reference")) {
      board.line(pen, path(body, points(first, frame + 1, (i) => i)), body, 1.2);
    }
  }

  #drawBody(pen, board, frame, body) {
    board.line(pen, data.outline.map((point) => this.place(body, frame, point)), body, 1.5);
    if (body !== this.main) return;
    Object.assign(pen, { fillStyle: colour(body), globalAlpha: 0.22 });
    pen.fill();
    const nose = data.outline[0][0] / 2;
    pen.globalAlpha = 1;
    board.line(pen, [[0, nose], [nose, 0], [0, -nose]].map((point) => this.place(body, frame, point)), body, 1.5);
  }

  #drawUncertainty(pen, board, frame) {
    const { major, minor, tilt } = this.channels, pixels = board.scale / data.cell;
    if (!(major[frame] >= 0)) return;
    Object.assign(pen, { fillStyle: colour("estimate"), globalAlpha: 0.6 });
    pen.beginPath();
    pen.ellipse(...board.pixel(...this.place("estimate", frame)), major[frame] * pixels, minor[frame] * pixels, -tilt[frame], 0, 2 * Math.PI);
    pen.fill();
    pen.globalAlpha = 1;
  }

  /** A wedge as long as the reading, or a faint one as long as its reach if nothing came back. */
  #drawBeam(pen, board, frame, sensor) {
    const range = this.channels[`ir/${sensor.name}`][frame], length = clamp(range || 0, 0, sensor.max_range);
    const along = (distance, angle = 0) => this.place(this.main, frame, [
      sensor.x + distance * Math.cos(sensor.yaw + angle), sensor.y + distance * Math.sin(sensor.yaw + angle),
    ]);
    const rim = [-1, 0, 1].map((side) => along(length, side * Math.max(sensor.beam, 0.02)));
    Object.assign(pen, { fillStyle: colour("beam"), globalAlpha: range === Infinity ? 0.07 : 0.25 });
    board.trace(pen, [along(0), ...rim]);
    pen.fill();
    pen.globalAlpha = 1;
    if (Number.isFinite(range)) board.line(pen, rim, "beam", 2);
    if (board.scale < Scene.LEGIBLE) return;
    // Sensors that look the same way are written at different distances, so as not to overlap.
    const twin = data.sensors.some((other) => other.y > sensor.y && Math.abs(other.yaw - sensor.yaw) < 0.3);
    const [left, top] = board.pixel(...along(Math.min(length, data.cell * 0.7) * (twin ? 0.4 : 0.8)));
    Object.assign(pen, { font: `${board.type * 1.1}px system-ui, sans-serif`, textAlign: "center", textBaseline: "middle",
                         strokeStyle: colour("floor"), lineWidth: 3, fillStyle: colour("mark") });
    pen.strokeText(rangeInWords(range), left, top);
    pen.fillText(rangeInWords(range), left, top);
  }
}
