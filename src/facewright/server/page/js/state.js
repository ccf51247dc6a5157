/** What is open, the history of its steps, and the events that tell the other modules of changes. */

/** @import {Remote} from "./remote.js" */
/** @import {Face, Point, Step, Timeline, Tool} from "./types.js" */

const MOST_UNDOS = 200;

export const state = {
  /** @type {Remote | null} */
  remote: null,
  /** @type {Timeline} */
  timeline: { past: [], steps: [], future: [] },
  /** @type {Tool} */
  tool: "mask",
  /** Null until the server has looked. @type {Face[] | null} */
  faces: null,
  face: 0,
  /** Which contour points can be dragged, by name. @type {Record<string, number>} */
  handles: {},
  /** Where the last step, if it is a reshape, left its face's points. @type {Point[] | null} */
  reshaped: null,
};

/** @typedef {"open" | "steps" | "drafted" | "shown" | "tool" | "faces" | "view" | "color"} Topic */
const bus = new EventTarget();

/** @param {Topic[]} topics @param {() => unknown} listener */
export function on(topics, listener) {
  for (const topic of topics) bus.addEventListener(topic, listener);
}

/** @param {Topic} topic */
export function emit(topic) {
  bus.dispatchEvent(new Event(topic));
}

/** @type {object | null} */
let lastGesture = null;

/**
 * Make `steps` the present. Changes that share a `gesture`, such as one drag, are undone together.
 * @param {Step[]} steps
 * @param {object | null} [gesture]
 */
export function commit(steps, gesture = null) {
  const { past, steps: before } = state.timeline;
  const merge = gesture !== null && gesture === lastGesture;
  move({ past: merge ? past : [...past, before].slice(-MOST_UNDOS), steps, future: [] }, gesture);
}

export function undo() {
  const { past, steps, future } = state.timeline;
  const before = past.at(-1);
  if (before) move({ past: past.slice(0, -1), steps: before, future: [steps, ...future] }, null);
}

export function redo() {
  const { past, steps, future } = state.timeline;
  if (future[0]) move({ past: [...past, steps], steps: future[0], future: future.slice(1) }, null);
}

/** @param {Timeline} timeline @param {object | null} gesture */
function move(timeline, gesture) {
  state.timeline = timeline;
  lastGesture = gesture;
  emit("steps");
}

/** @param {Tool} tool */
export function setTool(tool) {
  state.tool = tool;
  emit("tool");
}

/** The width of the chosen face's frame, which brush margins are measured against. */
export function faceScale() {
  const { faces, face, remote } = state;
  return faces?.[face]?.frame ?? Math.min(remote?.width ?? 512, remote?.height ?? 512);
}
