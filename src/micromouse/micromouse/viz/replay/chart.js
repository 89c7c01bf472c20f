/** Some lines against time, with a cursor. Pressing or dragging on it calls `go(frame)`.
 *
 * A line has a `name`, a `colour` and its `values`, which times `factor` are in the chart's `unit`.
 */
class Chart {
  #layer = new Layer();
  #span = [0, 1];

  constructor({ title, unit, factor = 1, words, lines }, times, go) {
    Object.assign(this, { factor, words, lines, times });
    const figure = add(find("#charts"), "figure"), caption = add(figure, "figcaption");
    add(caption, "b", { textContent: `${title}, ${unit}` });
    this.readouts = lines.map((line) => {
      const item = add(caption, "span", { title: line.name });
      add(item, "label", { textContent: `${line.name} ` });
      item.style.color = colour(line.colour);
      return add(item, "output", { ariaLive: "off" });
    });
    this.canvas = add(add(figure, "div"), "canvas", { role: "img", ariaLabel: `${title} against time` });
    this.#listen(go);
  }

  /** A finger that comes down here may be scrolling the page, until it lifts or moves sideways. */
  #listen(go) {
    const canvas = this.canvas;
    let start = null, scrubbing = false;
    const scrub = (event) => {
      const [from, to] = this.#span, across = event.clientX - canvas.getBoundingClientRect().left;
      const time = from + (to - from) * clamp((across - this.left) / (this.size[0] - this.left), 0, 1);
      go(Math.max(countUpTo(this.times, time) - 1, countUpTo(this.times, from))); // within the span
    };
    const moved = (event) => [event.clientX - start.clientX, event.clientY - start.clientY].map(Math.abs);
    canvas.onpointerdown = (event) => {
      if (event.button) return;
      [start, scrubbing] = [event, event.pointerType === "mouse"];
      if (!scrubbing) return;
      canvas.setPointerCapture(event.pointerId); // touches are already
      scrub(event);
    };
    canvas.onpointermove = (event) => {
      if (!start) return;
      const [across, down] = moved(event);
      if (!scrubbing && down > Math.max(across, Board.TAP)) start = null;
      else if ((scrubbing ||= across > Board.TAP)) scrub(event);
    };
    canvas.onpointerup = (event) => { if (start) scrub(event); start = null; };
    canvas.onpointercancel = () => (start = null);
  }

  measure() {
    this.size = [this.canvas.clientWidth, this.canvas.clientHeight];
    this.type = 0.72 * parseFloat(getComputedStyle(this.canvas).fontSize);
    this.left = 3 * this.type;
  }

  /** `span` is the times of its left and right edges. */
  draw(frame, span) {
    this.#span = span;
    const pen = freshPen(this.canvas, ...this.size);
    this.#layer.copyTo(pen, ...this.size, span, (pen) => this.#plot(pen));
    pen.fillStyle = colour("route");
    pen.fillRect(Math.min(this.#across(this.times[frame]), this.size[0] - 1) - 1, 0, 2, this.size[1]);
    this.lines.forEach((line, i) => (this.readouts[i].value = this.words(line.values[frame])));
  }

  #across(time) {
    const [from, to] = this.#span;
    return this.left + ((time - from) / (to - from)) * (this.size[0] - this.left);
  }

  #plot(pen) {
    const [from, to] = this.#span, { times, factor, type, size: [width, height] } = this;
    const first = Math.max(countUpTo(times, from) - 1, 0), end = Math.min(countUpTo(times, to) + 1, times.length);
    let low = 0, high = 0;
    for (const { values } of this.lines) {
      for (const value of values.subarray(first, end)) {
        if (Number.isFinite(value)) [low, high] = [Math.min(low, value * factor), Math.max(high, value * factor)];
      }
    }
    high = Math.max(high, low + 0.1);
    const timed = height > 7 * type || !this.canvas.closest("figure").nextSibling; // low charts share the last one's times
    const bottom = height - (timed ? 1.3 : 0.5) * type, down = (value) => bottom - ((value - low) / (high - low)) * (bottom - type / 2);

    Object.assign(pen, { font: `${type}px system-ui, sans-serif`, textAlign: "right", textBaseline: "middle" });
    const label = (text, x, y) => { pen.fillStyle = colour("faint"); pen.fillText(Number(text.toPrecision(9)), x, y); };
    const rule = (name, ...box) => { pen.fillStyle = colour(name); pen.fillRect(...box); };
    const rise = roundStep((high - low) * Math.min((1.3 * type) / bottom, 0.4));
    for (let i = Math.ceil(low / rise); i * rise <= high; i++) {
      rule(i ? "panel" : "unknown", this.left, down(i * rise), width, 1);
      label(i * rise, this.left - 4, down(i * rise));
    }
    pen.textAlign = "center";
    const every = roundStep(((to - from) * 5 * type) / width);
    for (let i = Math.ceil(from / every); this.#across(i * every) < width - type; i++) {
      rule("panel", this.#across(i * every), 0, 1, bottom);
      if (timed) label(i * every, this.#across(i * every), height - type / 2);
    }
    for (const { time, kind } of run.events) {
      if (time >= from) rule(isTrouble(kind) ? "alarm" : "trail", this.#across(time), 0, 1, bottom);
    }
    pen.beginPath();
    pen.rect(this.left, 0, width, height);
    pen.save();
    pen.clip();
    for (const line of this.lines) this.#stroke(pen, line, first, end, down);
    pen.restore();
  }

  /** Many samples share a column of pixels. Its least and greatest are drawn, so no spike is lost. */
  #stroke(pen, { values, colour: name }, first, end, down) {
    Object.assign(pen, { strokeStyle: colour(name), lineWidth: 1.1 });
    pen.beginPath();
    for (let i = first, joined = false; i < end; ) {
      const across = this.#across(this.times[i]);
      let least = Infinity, most = -Infinity;
      for (; i < end && this.#across(this.times[i]) < across + 0.5; i++) {
        if (Number.isFinite(values[i])) [least, most] = [Math.min(least, values[i]), Math.max(most, values[i])];
      }
      if (least <= most) {
        pen[joined ? "lineTo" : "moveTo"](across, down(least * this.factor));
        pen.lineTo(across, down(most * this.factor) - 0.01);
      }
      joined = least <= most;
    }
    pen.stroke();
  }
}
