/** The Reshape tool: sliders, and points on the face to drag or nudge with the arrow keys. */

import { ARROWS, element, newButton, onDrag } from "./dom.js";
import { nearestFace, refreshFaces } from "./faces.js";
import { commit, faceScale, on, state } from "./state.js";
import { settled } from "./steps.js";
import { toStage, view } from "./view.js";

/** @import {Point, Reshape} from "./types.js" */

const LONGEST_MOVE = 0.2; // Of the face's frame.
const NOSE_TIP = 114;
const sliders = element("amounts").querySelectorAll("input");
/** @type {Map<string, HTMLButtonElement>} */
const handles = new Map();

/** The last step, if it reshapes the chosen face. */
function openStep() {
  const last = state.timeline.steps.at(-1);
  const own =
    last?.kind === "reshape" &&
    nearestFace(last.points[NOSE_TIP], state.faces ?? []) === state.face;
  return own ? last : null;
}

/** The chosen face's points, as the picture now shows them. */
const points = () => (openStep() && state.reshaped) ?? state.faces?.[state.face]?.points;

/** @param {(step: Reshape) => Partial<Reshape>} change @param {object} gesture */
async function amend(change, gesture) {
  await refreshFaces();
  const [{ steps }, open, face] = [state.timeline, openStep(), state.faces?.[state.face]];
  if (!face) return;
  /** @type {Reshape} */
  const step = open ?? { kind: "reshape", points: face.points, amounts: {}, moves: [] };
  commit([...(open ? steps.slice(0, -1) : settled(steps)), { ...step, ...change(step) }], gesture);
}

/** Start moving a contour point. The result takes the distance so far, in screen pixels.
 * @param {number} index */
function grab(index) {
  const [start, earlier, gesture] = [points()?.[index], openStep()?.moves ?? [], {}];
  /** @param {number} dx @param {number} dy */
  return (dx, dy) => {
    if (!start) return;
    const share = Math.min(1 / view.scale, (LONGEST_MOVE * faceScale()) / Math.hypot(dx, dy));
    /** @type {Point} */
    const end = [start[0] + dx * share, start[1] + dy * share];
    amend(() => ({ moves: [...earlier, [start, end]] }), gesture);
  };
}

/** @param {string} name @param {number} index */
function newHandle(name, index) {
  const handle = Object.assign(newButton(""), { ariaLabel: `Move ${name}`, title: name });
  let [drag, x, y] = [grab(index), 0, 0];
  onDrag(handle, ({ clientX, clientY }, first) => {
    if (first) [drag, x, y] = [grab(index), clientX, clientY];
    else drag(clientX - x, clientY - y);
  });
  handle.addEventListener("keydown", (event) => {
    const arrow = ARROWS[event.key];
    if (!arrow) return;
    event.preventDefault();
    if (!event.repeat) [drag, x, y] = [grab(index), 0, 0];
    [x, y] = [x + 3 * arrow[0], y + 3 * arrow[1]];
    drag(x, y);
  });
  handles.set(name, handle);
  element("handles").append(handle);
  return handle;
}

function place() {
  if (state.tool !== "reshape") return;
  const [all, matrix] = [points(), toStage()];
  element("handles").hidden = !all;
  for (const [name, index] of all ? Object.entries(state.handles) : []) {
    const { x, y } = matrix.transformPoint({ x: all?.[index][0], y: all?.[index][1] });
    const handle = handles.get(name) ?? newHandle(name, index);
    Object.assign(handle.style, { left: `${x}px`, top: `${y}px` });
  }
  for (const slider of sliders) {
    slider.disabled = !all;
    slider.valueAsNumber = openStep()?.amounts[slider.name] ?? 0;
  }
}

export function setUpReshape() {
  for (const slider of sliders) {
    let gesture = {};
    slider.addEventListener("input", () => {
      const amount = slider.valueAsNumber;
      amend((step) => ({ amounts: { ...step.amounts, [slider.name]: amount } }), gesture);
    });
    slider.addEventListener("change", () => {
      gesture = {};
    });
  }
  on(["tool", "faces", "shown", "view"], place);
}
