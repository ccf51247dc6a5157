/** The brushes: their sizes, and turning a drag into strokes. */

import { element, input } from "./dom.js";
import { drawStroke } from "./overlay.js";
import { maskAround, smoothed } from "./shapes.js";
import { commit, faceScale, on, state } from "./state.js";
import { openPaint, withStrokes } from "./steps.js";
import { toPhoto, view } from "./view.js";

/** @import {Brush, Point, Stroke, Tool} from "./types.js" */

/** In screen pixels, so that a brush feels the same on any photo. */
const sizes = { mask: 44, sketch: 2, color: 12, erase: 30 };
const LARGEST = { mask: 200, sketch: 12, color: 120, erase: 200 };
const MARGINS = { sketch: 0.03, color: 0.014 }; // Of the face's frame, for a mask grown around a hint.
const SPACING = 3; // Screen pixels between the points of a stroke.

/** @param {Tool} tool @returns {tool is Brush} */
export const isBrush = (tool) => tool in sizes;

/** One stroke, from pen down to pen up. Points come in stage coordinates. */
export class Drawing {
  /** @param {Brush} brush @param {Point} start */
  constructor(brush, start) {
    this.pen = start;
    /** Where the line has got to. @type {Point} */
    this.anchor = start;
    this.path = [toPhoto(start)];
    /** @type {Omit<Stroke, "paths">} */
    this.style = {
      tool: brush === "erase" && input("erase-hints").checked ? "erase-hints" : brush,
      size: Math.round((sizes[brush] / view.scale) * 100) / 100,
      color: brush === "color" ? input("color").value : undefined,
    };
    this.extend([]);
  }

  /** @param {Point[]} points */
  extend(points) {
    for (const point of points) {
      this.pen = point;
      const [dx, dy] = [point[0] - this.anchor[0], point[1] - this.anchor[1]];
      const distance = Math.hypot(dx, dy);
      if (distance < 2 * SPACING) continue;
      // The line trails the pen by a short string, which takes out a hand's tremor.
      this.anchor = [point[0] - (dx * SPACING) / distance, point[1] - (dy * SPACING) / distance];
      this.path.push(toPhoto(this.anchor));
    }
    drawStroke({ ...this.style, paths: [smoothed(this.path)] });
  }

  finish() {
    const { steps } = state.timeline;
    const path = this.pen === this.anchor ? this.path : [...this.path, toPhoto(this.pen)];
    const stroke = { ...this.style, paths: [smoothed(path)] };
    const grown =
      stroke.tool === "sketch" || stroke.tool === "color"
        ? maskAround(stroke, openPaint(steps).strokes, MARGINS[stroke.tool] * faceScale())
        : [];
    commit(withStrokes(steps, [...grown, stroke]));
  }
}

/** @param {1 | -1} direction */
export function stepSize(direction) {
  if (isBrush(state.tool))
    setSize(sizes[state.tool] + direction * Math.ceil(sizes[state.tool] / 6));
}

/** @param {number} [size] */
function setSize(size) {
  const { tool } = state;
  if (!isBrush(tool)) return;
  sizes[tool] = Math.min(LARGEST[tool], Math.max(1, size ?? sizes[tool]));
  Object.assign(input("size"), { max: LARGEST[tool], value: sizes[tool] });
  element("size-value").textContent = String(sizes[tool]);
  const width = `${sizes[tool]}px`;
  Object.assign(element("ring").style, { width, height: width, margin: `${-sizes[tool] / 2}px` });
}

export function setUpBrushes() {
  input("size").addEventListener("input", () => setSize(input("size").valueAsNumber));
  on(["tool"], () => setSize());
}
