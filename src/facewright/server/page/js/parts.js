/** The Parts tool: point at the hair, lips or another part to recolour it or mask it. */

import { byId, element, input, newButton, toast } from "./dom.js";
import { chooseFace, ground, nearestFace, refreshFaces } from "./faces.js";
import { encloses, pathData } from "./shapes.js";
import { commit, emit, faceScale, on, state } from "./state.js";
import { alike, settled, withStrokes } from "./steps.js";
import { toStage } from "./view.js";

/** @import {Face, Point} from "./types.js" */
/** @typedef {Record<string, Point[][]>} Outlines */

/** Small parts come before those that surround them. Each has its mask's margin, of the frame. */
const MARGINS = {
  irises: 0.006,
  eyes: 0.022,
  brows: 0.022,
  lips: 0.018,
  mouth: 0.03,
  glasses: 0.014,
  nose: 0.02,
  ears: 0.01,
  hair: 0.016,
  skin: 0,
};
/** @typedef {keyof typeof MARGINS} Part */
const PARTS = /** @type {Part[]} */ (Object.keys(MARGINS));

/** @type {WeakMap<Face, Promise<Outlines>>} */
const asked = new WeakMap();
/** The chosen face's parts, once known. @type {Outlines} */
let known = {};

/** @returns {Promise<Outlines>} */
async function outlines() {
  await refreshFaces();
  const { remote, faces, face: index } = state;
  const face = faces?.[index];
  if (!remote || !face) return {};
  const found =
    asked.get(face) ??
    remote.call(`parts?face=${index}`, { steps: ground() }).then((r) => r.json());
  asked.set(face, found);
  found.catch(() => asked.delete(face));
  return found;
}

async function refresh() {
  if (state.tool !== "parts") return;
  known = await outlines();
  for (const [index, chip] of element("parts").querySelectorAll("button").entries()) {
    chip.disabled = !known[PARTS[index]]?.length;
  }
}

/** @param {Part | undefined} part */
function highlight(part) {
  const path = byId("part-outline", SVGPathElement);
  path.setAttribute("d", pathData((part && known[part]) ?? [], true));
  path.setAttribute("transform", toStage().toString());
}

/** @param {Point} point @param {Outlines} all */
const partAt = (point, all) => PARTS.find((part) => all[part] && encloses(all[part], point));

/** @param {Point | null} point */
export function hoverPart(point) {
  highlight(point && state.tool === "parts" ? partAt(point, known) : undefined);
}

/** @param {Point} point */
export async function clickPart(point) {
  if (!partAt(point, await outlines())) chooseFace(nearestFace(point, state.faces ?? []));
  const part = partAt(point, await outlines());
  if (part) await use(part);
  else toast("There is no part of a face here.");
}

/** @param {Part} part */
async function use(part) {
  const paths = (await outlines())[part];
  if (!paths?.length) return;
  const { steps } = state.timeline;
  if (input("parts-mask").checked) {
    const size = 2 * MARGINS[part] * faceScale();
    commit(withStrokes(steps, [{ tool: "mask", size, paths, filled: true }]));
    element("stage").classList.remove("away");
  } else {
    // Dyeing a part again replaces its last dye, so that its texture does not wear away.
    const first = ground().length;
    const kept = settled(steps).filter(
      (step, index) => !(index >= first && step.kind === "recolor" && alike(step.outlines, paths)),
    );
    commit([...kept, { kind: "recolor", outlines: paths, color: input("color").value }]);
  }
  highlight(undefined);
}

/** A new colour goes straight to the part that was just recoloured. */
function followColor() {
  const { steps } = state.timeline;
  const last = steps.at(-1);
  if (state.tool === "parts" && input("parts-recolor").checked && last?.kind === "recolor") {
    commit([...steps.slice(0, -1), { ...last, color: input("color").value }]);
  }
}

export function setUpParts() {
  for (const part of PARTS) {
    const chip = newButton(part, () => use(part));
    chip.addEventListener("pointerenter", () => highlight(part));
    chip.addEventListener("pointerleave", () => highlight(undefined));
    element("parts").append(chip);
  }
  for (const id of ["parts-mask", "parts-recolor"])
    input(id).addEventListener("change", () => emit("tool"));
  on(["tool", "faces"], refresh);
  on(["tool", "view"], () => highlight(undefined));
  on(["color"], followColor);
}
