/** Reading and extending a list of steps. Lists are never changed in place, so history can share. */

/** @import {Paint, Step, Stroke} from "./types.js" */

/** @type {Paint} */
export const BLANK = { kind: "paint", strokes: [], seed: 0 };

/** The paint step that new strokes join. @param {Step[]} steps */
export function openPaint(steps) {
  const last = steps.at(-1);
  return last?.kind === "paint" ? last : BLANK;
}

/** The steps beneath `openPaint`. @param {Step[]} steps */
export function beneathPaint(steps) {
  return steps.at(-1)?.kind === "paint" ? steps.slice(0, -1) : steps;
}

/** @param {Step[]} steps @param {Partial<Paint>} change */
export function withPaint(steps, change) {
  return [...beneathPaint(steps), { ...openPaint(steps), ...change }];
}

/** @param {Step[]} steps @param {Stroke[]} strokes */
export function withStrokes(steps, strokes) {
  return withPaint(steps, { strokes: [...openPaint(steps).strokes, ...strokes] });
}

/** The steps without an empty paint step at the end, ready for another kind. @param {Step[]} steps */
export function settled(steps) {
  return openPaint(steps).strokes.length ? steps : beneathPaint(steps);
}

/** @param {Step[]} a @param {Step[]} b */
export function sameSteps(a, b) {
  return a.length === b.length && a.every((step, index) => step === b[index]);
}

/** Whether two pieces of plain data are equal. @param {unknown} a @param {unknown} b */
export function alike(a, b) {
  return JSON.stringify(a) === JSON.stringify(b);
}
