/** The picture on screen: the original as an image, under a canvas that holds only what changed. */

import { byId, contextOf } from "./dom.js";

/** @import {Box, Point} from "./types.js" */

const photo = byId("photo", HTMLImageElement);
export const changes = byId("changes", HTMLCanvasElement);
const draft = byId("draft", HTMLCanvasElement);
/** The part of the photo that the canvas covers. @type {Box} */
let covered = [0, 0, 0, 0];

/** @param {Blob} preview */
export async function loadPicture(preview) {
  URL.revokeObjectURL(photo.src);
  clearChanges();
  const loaded = new Promise((resolve, reject) => {
    photo.onload = resolve;
    photo.onerror = () => reject(new Error("This browser cannot show a picture of this size."));
  });
  photo.src = URL.createObjectURL(preview);
  await loaded;
}

export function clearChanges() {
  cover([0, 0, 0, 0]);
  clearDraft();
}

/** Lay a coarse picture over the rest.
 * @param {number[]} place Its width and height, then a CSS matrix. @param {ArrayBuffer} rgba */
export function putDraft([width = 0, height = 0, ...matrix], rgba) {
  Object.assign(draft, { width, height });
  draft.style.transform = `matrix(${matrix})`;
  contextOf(draft).putImageData(new ImageData(new Uint8ClampedArray(rgba), width, height), 0, 0);
}

export function clearDraft() {
  if (draft.width) draft.width = 0;
}

/** @param {Box} box @param {ArrayBuffer} rgba */
export function putChanges([x, y, width, height], rgba) {
  const [oldX, oldY, oldWidth, oldHeight] = covered[2] ? covered : [x, y, width, height];
  const [left, top] = [Math.min(x, oldX), Math.min(y, oldY)];
  const right = Math.max(x + width, oldX + oldWidth);
  const bottom = Math.max(y + height, oldY + oldHeight);
  const context = contextOf(changes);
  if (right - left > covered[2] || bottom - top > covered[3]) {
    const kept = covered[2] ? context.getImageData(0, 0, oldWidth, oldHeight) : null;
    cover([left, top, right - left, bottom - top]);
    if (kept) context.putImageData(kept, oldX - left, oldY - top);
  }
  context.putImageData(
    new ImageData(new Uint8ClampedArray(rgba), width, height),
    x - left,
    y - top,
  );
}

/** @param {Box} box */
function cover(box) {
  covered = box;
  [changes.width, changes.height] = [box[2], box[3]];
  Object.assign(changes.style, { left: `${box[0]}px`, top: `${box[1]}px` });
}

/** A square of the picture as it is shown, on a new canvas `size` wide.
 * @param {Point} centre @param {number} span Its width in the photo. @param {number} size */
export function snapshot([x, y], span, size) {
  const canvas = Object.assign(document.createElement("canvas"), { width: size, height: size });
  const context = contextOf(canvas);
  context.scale(size / span, size / span);
  context.translate(span / 2 - x - 0.5, span / 2 - y - 0.5);
  context.drawImage(photo, 0, 0);
  if (covered[2]) context.drawImage(changes, covered[0], covered[1]);
  return canvas;
}

/** The colour shown at a point, as "#rrggbb". @param {Point} point */
export function colorAt([x, y]) {
  const { data } = contextOf(snapshot([Math.round(x), Math.round(y)], 1, 1)).getImageData(
    0,
    0,
    1,
    1,
  );
  return `#${Array.from(data.slice(0, 3), (value) => value.toString(16).padStart(2, "0")).join("")}`;
}
