/** A maze on a canvas, with numbered axes. It zooms and pans by wheel, drag, pinch and button.
 *
 * Places are in cells from the south-west corner. `paint(pen)` draws all but the axes.
 */
class Board {
  static CLOSEST = 1500; // pixels to a cell
  static TAP = 8; // pixels that a finger may move without dragging

  canvas = find("#board canvas");
  zoom = 1; // 1 shows the whole maze
  onDrag = () => {};
  onTap = (place) => {};
  #fingers = new Map();
  #dragged = false;
  #mouse = null; // where it rests, in pixels
  #tapped = null; // a cell
  #frame = 0;

  constructor({ width, height, rowsDown = false }, paint) {
    Object.assign(this, { width, height, rowsDown, paint, centre: [width / 2, height / 2] });
    this.#measure();
    new ResizeObserver(() => { this.#measure(); this.draw(); }).observe(this.canvas);
    find("#zoom-in").onclick = keys.i = () => this.zoomBy(1.6);
    find("#zoom-out").onclick = keys.o = () => this.zoomBy(1 / 1.6);
    find("#fit").onclick = keys[0] = () => { this.onDrag(); this.zoomBy(0); };
    this.#listen();
  }

  /** Pixels to a cell. */
  get scale() { return this.fitted * this.zoom; }

  /** Changes whenever a place would be drawn at another pixel. */
  get view() { return [this.scale, ...this.centre].join(); }

  /** The cell under the mouse, or the one last tapped; null if there is none. */
  get pointed() { return this.#mouse ? this.#cellAt(this.#mouse) : this.#tapped; }

  cellName([x, y]) { return `(${x}, ${this.#rowNumber(y)})`; }

  pixel(x, y) {
    return [this.middle[0] + (x - this.centre[0]) * this.scale, this.middle[1] - (y - this.centre[1]) * this.scale];
  }

  place([left, top]) {
    return [this.centre[0] + (left - this.middle[0]) / this.scale, this.centre[1] - (top - this.middle[1]) / this.scale];
  }

  /** The west, south, east and north edges of the cells that are in view. */
  get visible() {
    const [west, north] = this.place([0, 0]), [east, south] = this.place(this.size);
    return [Math.max(Math.floor(west), 0), Math.max(Math.floor(south), 0),
            Math.min(Math.ceil(east), this.width), Math.min(Math.ceil(north), this.height)];
  }

  /** The pixel to the left of which the rows' numbers cover whatever was painted. */
  get leftEdge() { return Math.max(this.pixel(-0.035, 0)[0] - 4, this.gutter[0]); }

  /** Zoom, keeping still whatever is at the pixel `about`. */
  zoomBy(factor, about = this.middle) {
    const before = this.place(about);
    this.zoom = clamp(this.zoom * factor, 1, Math.max(Board.CLOSEST / this.fitted, 1));
    this.#hold(before, about);
  }

  /** Put a place in the middle, or as near to it as leaves the canvas full of maze. */
  lookAt(x, y) {
    this.centre = [[x, this.width], [y, this.height]].map(([wanted, cells], axis) => {
      const half = this.room[axis] / this.scale / 2, beyond = Math.min((this.zoom - 1) / 4, 0.5);
      return 2 * half >= cells + 2 * beyond ? cells / 2 : clamp(wanted, half - beyond, cells - half + beyond);
    });
  }

  draw() {
    cancelAnimationFrame(this.#frame);
    const pen = freshPen(this.canvas, ...this.size);
    this.paint(pen);
    if (this.pointed) {
      const [x, y] = this.pointed;
      Object.assign(pen, { strokeStyle: colour("faint"), lineWidth: 1.5 });
      pen.strokeRect(...this.pixel(x + 0.1, y + 0.9), 0.8 * this.scale, 0.8 * this.scale);
    }
    this.#drawAxes(pen);
    this.canvas.classList.toggle("zoomed", this.zoom > 1);
  }

  /** Fill boxes of [west, south, east, north], each grown by so many pixels. */
  fillBoxes(pen, boxes, colourName, grow = 0) {
    const seen = this.visible, sharp = this.scale > 3; // edges on whole pixels
    const snap = (at) => (sharp ? Math.round(at * devicePixelRatio) / devicePixelRatio : at);
    pen.fillStyle = colour(colourName);
    for (const [west, south, east, north] of boxes) {
      if (east < seen[0] || north < seen[1] || west > seen[2] || south > seen[3]) continue;
      const [left, top] = this.pixel(west, north), [right, bottom] = this.pixel(east, south);
      const x = snap(left - grow), y = snap(top - grow);
      pen.fillRect(x, y, snap(right - grow) - x + snap(2 * grow), snap(bottom - grow) - y + snap(2 * grow));
    }
  }

  fillCells(pen, cells, colourName) {
    this.fillBoxes(pen, cells.map(([x, y]) => [x, y, x + 1, y + 1]), colourName);
  }

  /** Begin a path through some places, for the caller to stroke or fill. */
  trace(pen, places) {
    pen.beginPath();
    for (const [x, y] of places) pen.lineTo(...this.pixel(x, y));
  }

  line(pen, places, colourName, lineWidth) {
    Object.assign(pen, { strokeStyle: colour(colourName), lineWidth });
    this.trace(pen, places);
    pen.stroke();
  }

  ring(pen, [x, y], colourName, radius = Math.max(this.scale * 0.41, 5)) {
    Object.assign(pen, { strokeStyle: colour(colourName), lineWidth: clamp(this.scale / 18, 2, 4) });
    pen.beginPath();
    pen.arc(...this.pixel(x, y), radius, 0, 2 * Math.PI);
    pen.stroke();
  }

  #rowNumber(y) { return this.rowsDown ? this.height - 1 - y : y; }

  #cellAt(pixel) {
    const [x, y] = this.place(pixel).map(Math.floor);
    return x >= 0 && y >= 0 && x < this.width && y < this.height ? [x, y] : null;
  }

  #measure() {
    this.size = [this.canvas.clientWidth, this.canvas.clientHeight];
    this.type = 0.8 * parseFloat(getComputedStyle(this.canvas).fontSize); // the axes' type size
    this.gutter = [this.type * (0.65 * String(this.height - 1).length + 0.5), this.type * 1.4];
    this.room = this.size.map((side, axis) => Math.max(side - this.gutter[axis] - 8, 1));
    this.middle = [(this.size[0] + this.gutter[0]) / 2, (this.size[1] - this.gutter[1]) / 2];
    this.fitted = Math.min(this.room[0] / (this.width + 0.07), this.room[1] / (this.height + 0.07));
    this.lookAt(...this.centre);
  }

  /** The numbers keep beside the maze, or along the canvas's edge once the maze overflows it. */
  #drawAxes(pen) {
    const [west, south, east, north] = this.visible, left = this.leftEdge;
    const bottom = Math.min(this.pixel(0, -0.035)[1] + 4, this.size[1] - this.gutter[1]);
    pen.clearRect(0, 0, left, this.size[1]);
    pen.clearRect(0, bottom, this.size[0], this.size[1]);
    Object.assign(pen, { fillStyle: colour("faint"), font: `${this.type}px system-ui, sans-serif`,
                         textAlign: "center", textBaseline: "middle" });
    const digits = String(Math.max(this.width, this.height) - 1).length;
    const every = roundStep(Math.max((this.type * (0.65 * digits + 0.3)) / this.scale, 1));
    for (let x = west; x < east; x++) {
      const across = this.pixel(x + 0.5, 0)[0];
      if (x % every === 0 && across > left) pen.fillText(x, across, bottom + this.type * 0.7);
    }
    pen.textAlign = "right";
    for (let y = south; y < north; y++) {
      const down = this.pixel(0, y + 0.5)[1];
      if (this.#rowNumber(y) % every === 0 && down < bottom) pen.fillText(this.#rowNumber(y), left - 2, down);
    }
  }

  /** Pan so that a place is at a pixel. */
  #hold(place, pixel) {
    const there = this.place(pixel);
    this.lookAt(...this.centre.map((now, axis) => now + place[axis] - there[axis]));
    this.#drawSoon();
  }

  #drawSoon() {
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => this.draw());
  }

  /** The middle of the fingers that are down, and how far apart they are. */
  #grip() {
    const [a, b = a] = this.#fingers.values();
    return { middle: [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2], apart: Math.hypot(a[0] - b[0], a[1] - b[1]) };
  }

  #listen() {
    const canvas = this.canvas, fingers = this.#fingers;
    const at = (event) => {
      const box = canvas.getBoundingClientRect();
      return [event.clientX - box.left, event.clientY - box.top];
    };
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
      this.zoomBy(Math.exp(-clamp(pixels, -200, 200) / 300), at(event));
    }, { passive: false });
    canvas.onpointerdown = (event) => {
      if (event.button) return;
      fingers.set(event.pointerId, at(event));
      this.#dragged = fingers.size > 1;
      if (event.pointerType === "mouse") canvas.setPointerCapture(event.pointerId); // touches are already
    };
    canvas.onpointermove = (event) => {
      const pixel = at(event), last = fingers.get(event.pointerId), pointed = String(this.pointed);
      this.#mouse = event.pointerType === "mouse" ? pixel : null;
      if (String(this.pointed) !== pointed) this.#drawSoon();
      if (!last || !(this.#dragged ||= Math.hypot(pixel[0] - last[0], pixel[1] - last[1]) > Board.TAP)) return;
      const before = this.#grip(), held = this.place(before.middle);
      fingers.set(event.pointerId, pixel);
      const after = this.#grip();
      if (before.apart) this.zoomBy(after.apart / before.apart);
      else this.onDrag();
      this.#hold(held, after.middle);
    };
    canvas.onpointerup = (event) => {
      if (!fingers.delete(event.pointerId) || this.#dragged) return;
      if (event.pointerType !== "mouse") this.#mouse = null;
      this.#tapped = this.#cellAt(at(event));
      this.onTap(this.place(at(event)));
      this.draw();
    };
    canvas.onpointercancel = (event) => fingers.delete(event.pointerId);
    canvas.onpointerleave = () => { this.#mouse = null; this.#drawSoon(); };
  }
}
