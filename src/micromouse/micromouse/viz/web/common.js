"use strict";

const find = (selector) => document.querySelector(selector);
const data = JSON.parse(find("#data").textContent);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const rootStyle = getComputedStyle(document.documentElement);
const colours = new Map();

/** One of palette.py's colours, by a name such as "start-mark". */
function colour(name) {
  if (!colours.has(name)) colours.set(name, rootStyle.getPropertyValue("--" + name).trim());
  return colours.get(name);
}

/** Append a new element. Whatever text it is given stays text. */
function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

/** Explain a mark in the key, and return the mark. `shape` is "fill", "dot", "ring", "outline" or "line". */
function addToKey(shape, colourName, meaning) {
  const item = add(find("#key"), "li");
  const mark = add(item, "i", { className: shape });
  mark.style.color = colour(colourName);
  item.append(meaning);
  return mark;
}

/** Write a line across the top of the maze, or "" to take it away. */
function setBanner(text) {
  Object.assign(find("#banner"), { textContent: text, hidden: !text });
}

/** Clear a canvas, and return a pen that draws on it in CSS pixels, sharply on any screen. */
function freshPen(canvas, width, height) {
  const [across, down] = [width, height].map((side) => Math.max(Math.round(side * devicePixelRatio), 1));
  if (canvas.width !== across || canvas.height !== down) [canvas.width, canvas.height] = [across, down];
  const pen = canvas.getContext("2d");
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, width + 1, height + 1);
  pen.lineJoin = pen.lineCap = "round";
  return pen;
}

/** A picture that is slow to draw and seldom changes. */
class Layer {
  canvas = document.createElement("canvas");

  /** Copy it to `pen`, having had `paint` draw it anew if `version` is not what it was. */
  copyTo(pen, width, height, version, paint) {
    version = [version, width, height, devicePixelRatio].join();
    if (version !== this.version) paint(freshPen(this.canvas, width, height));
    this.version = version;
    pen.drawImage(this.canvas, 0, 0, this.canvas.width / devicePixelRatio, this.canvas.height / devicePixelRatio);
  }
}

/** The least of 1, 2, 5, 10, 20 and so on, or of their tenths, that is at least `least`. */
function roundStep(least) {
  const decade = 10 ** Math.floor(Math.log10(least));
  return [1, 2, 5, 10].map((factor) => factor * decade).find((step) => step >= least);
}

/** How many of the sorted `values` are at most `limit`. */
function countUpTo(values, limit) {
  let low = 0, high = values.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (values[middle] <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** What each key does, by its name in lower case. */
const keys = {};

// A control that was reached by Tab keeps the space bar, until it has been used.
let tabbedTo = null;
addEventListener("keyup", (event) => event.key === "Tab" && (tabbedTo = event.target));
for (const use of ["click", "change"]) addEventListener(use, () => (tabbedTo = null));

addEventListener("keydown", (event) => {
  const action = keys[event.key.toLowerCase()];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === " " && event.target === tabbedTo && tabbedTo.matches("button, select")) return;
  event.preventDefault();
  if (event.target.matches?.("select")) event.target.blur(); // or Firefox gives it the key too
  action();
});
