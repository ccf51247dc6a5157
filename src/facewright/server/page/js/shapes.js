/** The geometry of strokes: their canvas paths, what they cover, and the mask that hints need. */

import { contextOf } from "./dom.js";

/** @import {Point, Stroke} from "./types.js" */

const probe = contextOf(document.createElement("canvas"));
probe.lineCap = probe.lineJoin = "round";

/** SVG path data. A single point becomes a dab. @param {Point[][]} paths @param {boolean} [closed] */
export function pathData(paths, closed) {
  return paths.map((path) => `M${path[0]}L${path.join(" ")}${closed ? "Z" : "l0.001,0"}`).join("");
}

/** @type {WeakMap<Point[][], Path2D>} */
const made = new WeakMap();

/** @param {Point[][]} paths Never changed afterwards. @param {boolean} [closed] */
export function pathOf(paths, closed) {
  const path = made.get(paths) ?? new Path2D(pathData(paths, closed));
  made.set(paths, path);
  return path;
}

/** @param {Point[][]} outlines @param {Point} point */
export function encloses(outlines, point) {
  return probe.isPointInPath(pathOf(outlines, true), ...point, "evenodd");
}

/** @param {Stroke[]} strokes @param {Point} point */
function isMasked(strokes, point) {
  const last = strokes.findLast(({ tool, size, paths, filled }) => {
    if (tool !== "mask" && tool !== "erase") return false;
    probe.lineWidth = Math.max(1, size);
    return (
      (filled && encloses(paths, point)) || probe.isPointInStroke(pathOf(paths, filled), ...point)
    );
  });
  return last?.tool === "mask";
}

/**
 * A mask around the stretches of a hint that lie outside the mask, so that it has an effect.
 * @param {Stroke} hint @param {Stroke[]} earlier @param {number} margin
 * @returns {Stroke[]}
 */
export function maskAround(hint, earlier, margin) {
  /** @type {Point[][]} */
  const stretches = [[]];
  for (const point of hint.paths.flat()) {
    if (isMasked(earlier, point)) stretches.push([]);
    else stretches.at(-1)?.push(point);
  }
  const paths = stretches.filter((path) => path.length);
  return paths.length ? [{ tool: "mask", size: hint.size + 2 * margin, paths }] : [];
}

/** Round off the corners of a path (Chaikin's rule), keeping its ends.
 * @param {Point[]} path @returns {Point[]} */
export function smoothed(path) {
  /** @param {Point} a @param {Point} b @returns {Point} */
  const near = (a, b) => [
    Math.round(75 * a[0] + 25 * b[0]) / 100,
    Math.round(75 * a[1] + 25 * b[1]) / 100,
  ];
  const inner = path
    .slice(1)
    .flatMap((point, index) => [near(path[index], point), near(point, path[index])]);
  return path.length < 3 ? path : [path[0], ...inner, path[path.length - 1]];
}
