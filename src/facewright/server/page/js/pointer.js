/** Mouse, pen and touch on the stage: draw with one pointer, move and zoom with two. */

import { Drawing, isBrush } from "./brushes.js";
import { element } from "./dom.js";
import { redraw } from "./overlay.js";
import { isPicking, pick } from "./palette.js";
import { clickPart, hoverPart } from "./parts.js";
import { state } from "./state.js";
import { onStage, pan, toPhoto, view, zoom } from "./view.js";

/** @import {Point} from "./types.js" */

const stage = element("stage");
/** The pointers that are down, and where each was last. @type {Map<number, Point>} */
const down = new Map();
/** @type {Drawing | null} */
let drawing = null;
/** Where a press that may still be a click on a part began. @type {Point | null} */
let click = null;
let penIsDown = false;

/** @param {Drawing | null} next */
function setDrawing(next) {
  drawing = next;
  stage.classList.toggle("drawing", next !== null);
}

/** Drop the stroke under way. */
export function cancelStroke() {
  setDrawing(null);
  click = null;
  redraw();
}

/** @param {PointerEvent} event */
function press(event) {
  if (event.button === 2 || penIsDown) return; // A palm may rest on the screen beside a pen.
  penIsDown = event.pointerType === "pen";
  if (penIsDown) down.clear();
  const at = onStage(event);
  down.set(event.pointerId, at);
  stage.setPointerCapture(event.pointerId);
  stage.classList.remove("away");
  view.untouched = false;
  if (drawing || click) cancelStroke();
  if (down.size > 1 || event.button === 1 || document.body.classList.contains("panning")) return;
  if (isPicking() || event.altKey) pick(toPhoto(at));
  else if (event.button === 5)
    setDrawing(new Drawing("erase", at)); // A pen's other end.
  else if (isBrush(state.tool)) setDrawing(new Drawing(state.tool, at));
  else if (state.tool === "parts") click = at;
}

/** @param {PointerEvent} event */
function move(event) {
  const [at, before] = [onStage(event), down.get(event.pointerId)];
  if (penIsDown && !before) return;
  element("ring").style.translate = `${at[0]}px ${at[1]}px`;
  if (!before) {
    hoverPart(toPhoto(at));
    return;
  }
  down.set(event.pointerId, at);
  const other = [...down].find(([id]) => id !== event.pointerId)?.[1];
  if (drawing) {
    drawing.extend([...(event.getCoalescedEvents?.() ?? []), event].map(onStage));
  } else if (other) {
    const middle = /** @type {Point} */ ([(before[0] + other[0]) / 2, (before[1] + other[1]) / 2]);
    zoom(apart(at, other) / Math.max(1, apart(before, other)), middle);
    pan((at[0] - before[0]) / 2, (at[1] - before[1]) / 2);
  } else if (!click || apart(at, click) > 6) {
    click = null;
    pan(at[0] - before[0], at[1] - before[1]);
  }
}

/** @param {PointerEvent} event */
function lift(event) {
  if (!down.delete(event.pointerId)) return;
  penIsDown = false;
  if (event.type === "pointercancel") cancelStroke();
  drawing?.finish();
  if (click) clickPart(toPhoto(click));
  setDrawing(null);
  click = null;
}

/** @param {Point} a @param {Point} b */
function apart(a, b) {
  return Math.hypot(a[0] - b[0], a[1] - b[1]);
}

export function setUpPointer() {
  stage.addEventListener("pointerdown", press);
  stage.addEventListener("pointermove", move);
  stage.addEventListener("pointerup", lift);
  stage.addEventListener("pointercancel", lift);
  stage.addEventListener("pointerenter", () => stage.classList.remove("away"));
  stage.addEventListener("pointerleave", (event) => {
    stage.classList.toggle("away", event.pointerType === "mouse");
    hoverPart(null);
  });
}
