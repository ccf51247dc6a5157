/** Zoom and pan: where the photo lies on the stage. */

import { button, element } from "./dom.js";
import { emit, on, state } from "./state.js";

/** @import {Point} from "./types.js" */

const stage = element("stage");
/** A photo pixel is `scale` wide on screen, and the photo's corner is at `x`, `y` on the stage. */
export const view = { scale: 1, x: 0, y: 0, untouched: true };

/** @param {{clientX: number, clientY: number}} event @returns {Point} */
export function onStage({ clientX, clientY }) {
  const { left, top } = stage.getBoundingClientRect();
  return [clientX - left, clientY - top];
}

/** From the stage to the photo, to a hundredth of a pixel. @param {Point} point @returns {Point} */
export function toPhoto([x, y]) {
  /** @param {number} value */
  const exact = (value) => Math.round((value / view.scale - 0.5) * 100) / 100;
  return [exact(x - view.x), exact(y - view.y)];
}

/** The transform from the photo to the stage. */
export function toStage() {
  return new DOMMatrix().translate(view.x, view.y).scale(view.scale).translate(0.5, 0.5);
}

/** Move the photo, but never quite off the stage. @param {number} dx @param {number} dy */
export function pan(dx, dy) {
  if (!state.remote) return;
  /** @param {number} start @param {number} length @param {number} room */
  const held = (start, length, room) =>
    Math.min(room - 40, Math.max(40 - length * view.scale, start));
  view.x = held(view.x + dx, state.remote.width, stage.clientWidth);
  view.y = held(view.y + dy, state.remote.height, stage.clientHeight);
  view.untouched = false;
  element("plane").style.transform = `translate(${view.x}px, ${view.y}px) scale(${view.scale})`;
  button("zoom-actual").textContent = `${Math.round(view.scale * 100)}%`;
  emit("view");
}

/** @param {number} factor @param {Point} [about] The point of the stage that stays put. */
export function zoom(factor, [x, y] = [stage.clientWidth / 2, stage.clientHeight / 2]) {
  const change = Math.min(32, Math.max(0.02, view.scale * factor)) / view.scale;
  view.scale *= change;
  pan((x - view.x) * (1 - change), (y - view.y) * (1 - change));
}

/** Fill the stage with an area. @param {Point} centre @param {number} width @param {number} height */
function frame([x, y], width, height) {
  const room = element("dock").offsetTop;
  view.scale = Math.min(32, (stage.clientWidth - 32) / width, (room - 16) / height);
  [view.x, view.y] = [stage.clientWidth / 2 - x * view.scale, (room + 8) / 2 - y * view.scale];
  pan(0, 0);
}

export function fit() {
  if (!state.remote) return;
  const { width, height } = state.remote;
  frame([width / 2, height / 2], width, height);
}

export function fitFace() {
  const face = state.faces?.[state.face];
  if (!face) return;
  const [x, y, width, height] = face.box;
  frame([x + width / 2, y + height * 0.4], face.frame * 1.25, face.frame * 1.25);
}

export function setUpView() {
  button("zoom-in").addEventListener("click", () => zoom(1.4));
  button("zoom-out").addEventListener("click", () => zoom(1 / 1.4));
  button("zoom-actual").addEventListener("click", () => zoom(1 / view.scale));
  button("zoom-fit").addEventListener("click", fit);
  button("zoom-face").addEventListener("click", fitFace);
  element("work").addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 33 : 1);
      zoom(Math.exp(-pixels / (event.ctrlKey ? 150 : 500)), onStage(event));
    },
    { passive: false },
  );
  let [width, height] = [0, 0];
  on(["open"], () => {
    [width, height] = [stage.clientWidth, stage.clientHeight];
    fit();
    view.untouched = true;
  });
  new ResizeObserver(() => {
    const { clientWidth, clientHeight } = stage;
    if (!clientWidth || (clientWidth === width && clientHeight === height)) return;
    pan((clientWidth - width) / 2, (clientHeight - height) / 2);
    [width, height] = [clientWidth, clientHeight];
  }).observe(stage);
}
