/** The robot in its maze at one frame. Channels are in metres, and the board in cells. */
class Scene {
  static RECENT = 1.5; // s of the path that are drawn in full
  static LEGIBLE = 90; // pixels to a cell, from which the readings are written
  static SPEEDS = ["#440154", "#46327e", "#365c8d", "#277f8e", "#1fa187", "#4ac16d", "#a0da39", "#e5d820"]; // as in the plots

  constructor(channels) {
    this.channels = channels;
    this.map = new WallMap(channels);
    this.bodies = ["reference", "other", "truth", "estimate"].filter((name) => recorded(channels[`${name}.x`]));
    this.main = this.bodies.includes("truth") ? "truth" : "estimate";
    this.topSpeed = channels["plans.v"].reduce((most, speed) => Math.max(most, speed), 0);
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
    return [(x + ahead * cos - left * sin) / run.cell, (y + ahead * sin + left * cos) / run.cell];
  }

  /** `picked` is a side of a cell to mark, if any. */
  draw(pen, board, frame, picked) {
    if (picked) this.map.fill(pen, board, picked.row, picked.column, "open", 4); // a halo
    this.map.draw(pen, board, this.channels.t[frame] + 1e-4);
    this.#drawPaths(pen, board, frame);
    if (run.failure && frame >= run.failure.frame) {
      if (run.failure.wall) this.map.fill(pen, board, ...run.failure.wall, "route");
      if (board.scale < Scene.LEGIBLE) board.ring(pen, this.place(this.main, run.failure.frame), "route", Math.max(0.8 * board.scale, 14));
    }
    for (const body of this.bodies) this.#drawBody(pen, board, frame, body);
    this.#drawUncertainty(pen, board, frame);
    run.sensors.forEach((sensor, i) => this.#drawBeam(pen, board, frame, sensor, sensorColour(i)));
    if (board.scale >= Scene.LEGIBLE || picked) this.#nameBeams(pen, board, frame);
  }

  #drawPaths(pen, board, frame) {
    const { t, "plans.t": issued, "plans.start": starts, "plans.x": x, "plans.y": y, "plans.v": v } = this.channels;
    const first = Math.max(countUpTo(t, t[frame] - Scene.RECENT) - 1, 0);
    const points = (from, to, at) => Array.from({ length: to - from }, (_, i) => at(from + i));
    const path = (body, frames) => {
      const [x, y] = [this.channels[`${body}.x`], this.channels[`${body}.y`]];
      return frames.map((i) => [x[i] / run.cell, y[i] / run.cell]);
    };
    board.line(pen, path(this.main, [...this.trail.slice(0, countUpTo(this.trail, first)), first]), "closed", 1.5);
    const plan = countUpTo(issued, t[frame] + 1e-4) - 1;
    pen.lineWidth = 3.5;
    for (let i = starts[plan] + 1; i < starts[plan + 1]; i++) {
      pen.strokeStyle = Scene.SPEEDS[Math.round(((v[i - 1] + v[i]) / 2 / this.topSpeed || 0) * (Scene.SPEEDS.length - 1))];
      board.trace(pen, [i - 1, i].map((point) => [x[point] / run.cell, y[point] / run.cell]));
      pen.stroke();
    }
    for (const body of this.bodies.filter((name) => name !== "reference")) {
      board.line(pen, path(body, points(first, frame + 1, (i) => i)), body, 1.2);
    }
  }

  #drawBody(pen, board, frame, body) {
    const { outline } = body === "other" ? other : run;
    board.line(pen, outline.map((point) => this.place(body, frame, point)), body, 1.5);
    if (body !== this.main) return;
    Object.assign(pen, { fillStyle: colour(body), globalAlpha: 0.22 });
    pen.fill();
    const nose = run.outline[0][0] / 2;
    pen.globalAlpha = 1;
    board.line(pen, [[0, nose], [nose, 0], [0, -nose]].map((point) => this.place(body, frame, point)), body, 1.5);
  }

  #drawUncertainty(pen, board, frame) {
    const { major, minor, tilt } = this.channels, pixels = board.scale / run.cell;
    if (!(major[frame] >= 0)) return;
    Object.assign(pen, { fillStyle: colour("estimate"), globalAlpha: 0.6 });
    pen.beginPath();
    pen.ellipse(...board.pixel(...this.place("estimate", frame)), major[frame] * pixels, minor[frame] * pixels, -tilt[frame], 0, 2 * Math.PI);
    pen.fill();
    pen.globalAlpha = 1;
  }

  /** The place at a distance along a sensor's beam, or at an angle from it. */
  #along(frame, sensor, distance, angle = 0) {
    const yaw = sensor.yaw + angle;
    return this.place(this.main, frame, [sensor.x + distance * Math.cos(yaw), sensor.y + distance * Math.sin(yaw)]);
  }

  /** A wedge as long as the reading, or a faint one as long as its reach if nothing came back. */
  #drawBeam(pen, board, frame, sensor, colourName) {
    const range = this.channels[`ir/${sensor.name}`][frame], length = clamp(range || 0, 0, sensor.max_range);
    const rim = [-1, 0, 1].map((side) => this.#along(frame, sensor, length, side * Math.max(sensor.beam, 0.02)));
    Object.assign(pen, { fillStyle: colour(colourName), globalAlpha: range === Infinity ? 0.08 : 0.3 });
    board.trace(pen, [this.#along(frame, sensor, 0), ...rim]);
    pen.fill();
    pen.globalAlpha = 1;
    if (Number.isFinite(range)) board.line(pen, rim, colourName, 2);
  }

  /** Each name and reading goes along its beam, as near as leaves it clear of the others. */
  #nameBeams(pen, board, frame) {
    Object.assign(pen, { font: `${board.type * 1.05}px system-ui, sans-serif`, textAlign: "center", textBaseline: "middle",
                         strokeStyle: colour("floor"), lineWidth: 4 });
    const taken = [], height = 1.3 * board.type;
    run.sensors.forEach((sensor, i) => {
      const text = `${sensor.name} ${rangeInWords(this.channels[`ir/${sensor.name}`][frame])}`, half = pen.measureText(text).width / 2 + 3;
      const places = Array.from({ length: 30 }, (_, step) => {
        const pixels = Math.max(0.35 * board.scale, 40) + 8 * step;
        const [left, top] = board.pixel(...this.#along(frame, sensor, (pixels * run.cell) / board.scale));
        return { left, top, half };
      });
      if (!(places[0].left > -half && places[0].left < board.size[0] + half)) return;
      for (const place of places) place.left = clamp(place.left, board.leftEdge + half, board.size[0] - half);
      const isClear = (place) => taken.every((it) => Math.abs(it.left - place.left) > it.half + half || Math.abs(it.top - place.top) > height);
      const beside = [1, -1, 2, -2].map((rows) => ({ ...places[0], top: places[0].top + 1.01 * rows * height }));
      const place = [...places.slice(0, 5), ...beside, ...places].find(isClear) ?? places[0];
      taken.push(place);
      pen.fillStyle = colour(sensorColour(i));
      pen.strokeText(text, place.left, place.top);
      pen.fillText(text, place.left, place.top);
    });
  }
}
