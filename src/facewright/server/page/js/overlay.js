/** Showing the open step's strokes over the picture, one canvas for each layer. */

import { byId, contextOf, element } from "./dom.js";
import { pathOf } from "./shapes.js";
import { on, state } from "./state.js";
import { openPaint } from "./steps.js";
import { toStage, view } from "./view.js";

/** @import {Stroke} from "./types.js" */

/** @param {string} name */
const layer = (name) => contextOf(byId(`${name}-layer`, HTMLCanvasElement));
const [mask, color, sketch] = [layer("mask"), layer("color"), layer("sketch")];
const TARGETS = {
  mask: [mask],
  color: [color],
  sketch: [sketch],
  erase: [mask, color, sketch],
  "erase-hints": [color, sketch],
};

/** @param {Stroke} stroke */
export function drawStroke({ tool, size, paths, filled, color: ink }) {
  const path = pathOf(paths, filled);
  for (const context of TARGETS[tool]) {
    context.globalCompositeOperation = tool.startsWith("erase") ? "destination-out" : "source-over";
    const width = tool === "sketch" ? Math.max(size, 1.5 / view.scale) : Math.max(1, size);
    if (tool === "sketch") {
      // A pale edge keeps the line visible on dark hair.
      Object.assign(context, { strokeStyle: "#fff", lineWidth: width + 1.5 / view.scale });
      context.stroke(path);
    }
    const style = tool === "mask" ? "#4cc2ff" : tool === "color" ? ink : "#111";
    Object.assign(context, { strokeStyle: style, fillStyle: style, lineWidth: width });
    context.stroke(path);
    if (filled) context.fill(path, "evenodd");
  }
}

export function redraw() {
  const { clientWidth, clientHeight } = element("stage");
  for (const context of TARGETS.erase) {
    context.canvas.width = clientWidth * devicePixelRatio;
    context.canvas.height = clientHeight * devicePixelRatio;
    context.setTransform(new DOMMatrix().scale(devicePixelRatio).multiply(toStage()));
    context.lineCap = context.lineJoin = "round";
  }
  openPaint(state.timeline.steps).strokes.forEach(drawStroke);
}

export function setUpOverlay() {
  on(["steps", "view"], redraw);
}
