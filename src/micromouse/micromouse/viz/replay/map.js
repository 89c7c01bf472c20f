const OPEN = 0, WALL = 1, UNKNOWN = 2, STATES = ["open", "wall", "unknown"];

/** A value for each place in the lattice, at any time, from a list of changes. */
class History {
  applied = 0;

  constructor(first, times, indices, changes) {
    Object.assign(this, { first, times, indices, changes, values: Int8Array.from(first) });
  }

  moveTo(time) {
    const count = countUpTo(this.times, time + 1e-6);
    if (count < this.applied) [this.values, this.applied] = [Int8Array.from(this.first), 0];
    for (; this.applied < count; this.applied++) this.values[this.indices[this.applied]] = this.changes[this.applied];
  }
}

/** The walls as the robot believes them, over those that are truly there. */
class WallMap {
  #layer = new Layer();
  columns = 2 * data.width + 1;

  constructor(channels) {
    const history = (first, name) => new History(first, ...["t", "index", "value"].map((part) => channels[`${name}.${part}`]));
    this.states = history(channels.lattice, "walls");
    this.beliefs = history(channels.lattice.map(() => 50), "beliefs");
    this.truth = channels.trueLattice.length ? channels.trueLattice : null;
  }

  draw(pen, board, time) {
    this.states.moveTo(time);
    this.beliefs.moveTo(time);
    const version = [board.view, this.states.applied, this.beliefs.applied];
    this.#layer.copyTo(pen, ...board.size, version, (pen) => this.#paint(pen, board));
  }

  /** Fill the wall or post at a row and column of the lattice. `share` is of its true thickness. */
  fill(pen, board, row, column, colourName, share = 1) {
    const half = run.wall / run.cell / 2, thick = Math.max(share * half * board.scale, 0.5 + share / 4);
    const [dx, dy] = [column % 2, row % 2].map((odd) => odd * (0.5 - half - thick / board.scale));
    const [left, top] = board.pixel(column / 2 - dx, row / 2 + dy);
    pen.fillStyle = colour(colourName);
    const ends = thick + 0.3; // to overlap its posts, or a seam would show
    const [across, down] = [dx ? ends : thick, dy ? ends : thick];
    pen.fillRect(left - across, top - down, 2 * (dx * board.scale + across), 2 * (dy * board.scale + down));
  }

  /** What the robot believes of a cell's four walls. */
  about([x, y]) {
    const middle = (2 * y + 1) * this.columns + 2 * x + 1;
    return Object.entries({ N: this.columns, E: 1, S: -this.columns, W: -1 }).map(([side, offset]) => {
      const state = STATES[this.states.values[middle + offset]];
      const sure = state !== "unknown" || !this.beliefs.times.length;
      return `${side} ${sure ? state : this.beliefs.values[middle + offset] + "%"}`;
    }).join(", ");
  }

  /** The side of a cell that a place is near: its `row` and `column` in the lattice, and its `name`. */
  sideAt([x, y]) {
    const [across, up] = [x, y].map((value) => Math.abs(value - Math.round(value)));
    const [column, row] = across < up ? [2 * Math.round(x), 2 * Math.floor(y) + 1] : [2 * Math.floor(x) + 1, 2 * Math.round(y)];
    if (Math.min(across, up) > 0.25 || Math.min(row, column) < 0 || column > 2 * data.width || row > 2 * data.height) return null;
    const cell = [clamp(Math.floor(x), 0, data.width - 1), clamp(Math.floor(y), 0, data.height - 1)];
    const side = row % 2 ? (column > 2 * cell[0] ? "East" : "West") : row > 2 * cell[1] ? "North" : "South";
    return { row, column, name: `${side} of (${cell.join(", ")})` };
  }

  changesOf({ row, column }) {
    const { times, indices, changes } = this.states, index = row * this.columns + column;
    return [...indices.keys()].filter((i) => indices[i] === index).map((i) => ({ time: times[i], state: STATES[changes[i]] }));
  }

  withoutChange({ row, column }) {
    const state = this.states.first[row * this.columns + column];
    return state === UNKNOWN ? "never mapped" : `${STATES[state]} from the start`;
  }

  #paint(pen, board) {
    board.fillCells(pen, run.goals, "goal");
    board.fillCells(pen, [run.start], "start");
    const [west, south, east, north] = board.visible;
    for (let row = 2 * south; row <= 2 * north; row++) {
      for (let column = 2 * west; column <= 2 * east; column++) {
        if (row % 2 && column % 2) continue; // a cell
        const i = row * this.columns + column, state = this.states.values[i];
        const there = this.truth && this.truth[i] !== OPEN;
        if (state === UNKNOWN) {
          this.fill(pen, board, row, column, there ? "trail" : "unknown", there ? 1 : 0.1);
          pen.globalAlpha = Math.max(this.beliefs.values[i] / 50 - 1, 0);
          if (pen.globalAlpha) this.fill(pen, board, row, column, "suspected");
          pen.globalAlpha = 1;
        } else if (this.truth && there !== (state === WALL)) {
          this.fill(pen, board, row, column, "alarm", there ? 1 : 0.4);
        } else if (state === WALL) {
          this.fill(pen, board, row, column, "wall");
        }
      }
    }
  }
}
