/** The buttons, slider and keys that move through frames 0 to `last`, calling `show(frame)`.
 *
 * `speeds` maps each label of the menu to its rate. A rate is in frames a second or, once `retime`
 * has given each frame's time, in those seconds a second. Page Up and Page Down move by `leap` of the same.
 */
class Player {
  frame = 0;
  times = null;
  #request = 0; // for the next animation frame, while it plays

  constructor({ last, show, speeds, speed, leap }) {
    Object.assign(this, { last, show });
    const menu = find("#speed"), slider = find("#slider");
    for (const [text, value] of Object.entries(speeds)) add(menu, "option", { text, value });
    menu.value = speed;
    slider.max = last;
    slider.oninput = () => this.go(Number(slider.value));
    const changeSpeed = (by) => (menu.selectedIndex = clamp(menu.selectedIndex + by, 0, menu.length - 1));

    find("#first").onclick = keys.home = () => this.go(0);
    find("#back").onclick = keys.arrowleft = () => this.go(this.frame - 1);
    find("#play").onclick = keys[" "] = () => (this.#request ? this.pause() : this.play());
    find("#next").onclick = keys.arrowright = () => this.go(this.frame + 1);
    find("#last").onclick = keys.end = () => this.go(this.last);
    keys.pageup = () => this.seek(this.time - leap);
    keys.pagedown = () => this.go(Math.max(this.#frameAt(this.time + leap), this.frame + 1));
    keys["+"] = keys["="] = () => changeSpeed(1);
    keys["-"] = () => changeSpeed(-1);
    addEventListener("pagehide", () => this.pause());
    addEventListener("pageshow", () => (slider.value = this.frame));
  }

  get time() { return this.times ? this.times[this.frame] : this.frame; }

  /** Take other frames, with these times. Call `go` next. */
  retime(times) {
    this.times = times;
    find("#slider").max = this.last = times.length - 1;
  }

  go(frame) {
    this.pause();
    this.#show(frame);
  }

  seek(time) { this.go(this.#frameAt(time)); }

  pause() {
    cancelAnimationFrame(this.#request);
    this.#request = 0;
    find("#play").textContent = "Play";
    find("#status").ariaLive = "polite";
  }

  play() {
    if (this.frame === this.last) this.#show(0);
    find("#play").textContent = "Pause";
    find("#status").ariaLive = "off"; // or a screen reader would never finish
    let time = this.time, then = performance.now();
    const advance = () => {
      const now = performance.now();
      time += (find("#speed").value * Math.min(now - then, 1000)) / 1000; // a hidden tab waits
      then = now;
      if (this.#frameAt(time) > this.frame) this.#show(this.#frameAt(time));
      if (this.frame === this.last) this.pause();
      else this.#request = requestAnimationFrame(advance);
    };
    this.#request = requestAnimationFrame(advance);
  }

  #frameAt(time) { return this.times ? countUpTo(this.times, time + 1e-6) - 1 : Math.floor(time); }

  #show(frame) {
    find("#slider").value = this.frame = clamp(frame, 0, this.last);
    this.show(this.frame);
  }
}
