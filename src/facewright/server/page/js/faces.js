/** Knowing the faces and parts of the picture that the current tool works on, and choosing one. */

import { button, element, input, newButton, press } from "./dom.js";
import { snapshot } from "./picture.js";
import { emit, on, state } from "./state.js";
import { beneathPaint, sameSteps, settled } from "./steps.js";
import { fitFace, view } from "./view.js";

/** @import {Remote} from "./remote.js" */
/** @import {Face, Point, Step} from "./types.js" */

/** The steps whose picture the tool starts from: not its own latest ones, which it may amend. */
export function ground() {
  const { steps } = state.timeline;
  if (state.tool === "reshape") {
    return steps.at(-1)?.kind === "reshape" ? steps.slice(0, -1) : settled(steps);
  }
  if (state.tool === "parts" && input("parts-recolor").checked) {
    const all = settled(steps);
    return all.slice(0, all.findLastIndex((step) => step.kind !== "recolor") + 1);
  }
  return beneathPaint(steps);
}

/** @type {{remote: Remote, steps: Step[], ready: Promise<void>} | null} */
let asked = null;

/** Resolves once `state.faces` describes `ground()`. Asking early also readies the server. */
export function refreshFaces() {
  const { remote } = state;
  const steps = ground();
  if (!remote) return Promise.resolve();
  if (asked?.remote !== remote || !sameSteps(asked.steps, steps)) {
    const ready = remote
      .call("faces", { steps })
      .then((response) => response.json())
      .then(({ faces, handles }) => {
        if (asked?.ready !== ready) return;
        state.handles = handles;
        adopt(faces);
      })
      .catch(() => {
        // The picture's own request reports the cause; this one is made again after it succeeds.
        if (asked?.ready === ready) asked = null;
      });
    asked = { remote, steps, ready };
  }
  return asked.ready;
}

/** @param {Face} face @returns {Point} */
const middle = ({ box: [x, y, width, height] }) => [x + width / 2, y + height / 2];

/** The index of the face nearest to a point. @param {Point} point @param {Face[]} faces */
export function nearestFace([x, y], faces) {
  const distances = faces.map(
    (face) => Math.hypot(middle(face)[0] - x, middle(face)[1] - y) / face.frame,
  );
  return Math.max(0, distances.indexOf(Math.min(...distances)));
}

/** Edits can change the order of faces, so the chosen one is followed by its place.
 * @param {Face[]} faces */
function adopt(faces) {
  const before = state.faces?.[state.face];
  state.faces = faces;
  element("face-section").hidden = faces.length < 2;
  element("no-face").hidden = faces.length > 0;
  button("zoom-face").disabled = !faces.length;
  const chips =
    faces.length < 2
      ? []
      : faces.map((face, index) => {
          const chip = newButton("", () => {
            chooseFace(index);
            fitFace();
          });
          chip.ariaLabel = `Face ${index + 1}`;
          chip.append(snapshot(middle(face), face.frame * 0.8, 92));
          return chip;
        });
  element("faces").replaceChildren(...chips);
  chooseFace(before ? nearestFace(middle(before), faces) : 0);
  if (view.untouched && faces.length === 1 && faces[0].frame * view.scale < 450) fitFace();
}

/** @param {number} index */
export function chooseFace(index) {
  state.face = index;
  for (const [place, chip] of [...element("faces").children].entries())
    press(chip, place === index);
  emit("faces");
}

export function setUpFaces() {
  on(["open", "shown", "tool"], refreshFaces);
}
