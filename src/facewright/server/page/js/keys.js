/** Keyboard shortcuts. One table both binds them and fills the list that `?` shows. */

import { stepSize } from "./brushes.js";
import { showOriginal } from "./compare.js";
import { ARROWS, button, byId, element, input } from "./dom.js";
import { copyPicture, savePicture, saveProject } from "./exporting.js";
import { setPicking } from "./palette.js";
import { cancelStroke } from "./pointer.js";
import { redo, setTool, undo } from "./state.js";
import { pan } from "./view.js";

/** @param {string} id */
const click = (id) => () => button(id).click();
/** @param {boolean} held */
const setPanning = (held) => document.body.classList.toggle("panning", held);

/** How the list shows the keys, what they do, and the action for each.
 * @type {[string, string, Record<string, () => unknown>][]} */
const KEYS = [
  [
    "M  S  C  E",
    "Mask, sketch, colour, erase",
    {
      m: () => setTool("mask"),
      s: () => setTool("sketch"),
      c: () => setTool("color"),
      e: () => setTool("erase"),
    },
  ],
  ["P  R", "Parts, reshape", { p: () => setTool("parts"), r: () => setTool("reshape") }],
  ["[  ]", "Smaller or larger brush", { "[": () => stepSize(-1), "]": () => stepSize(1) }],
  ["I", "Eyedropper (or Alt+click)", { i: () => setPicking(true) }],
  [
    "T  V  A",
    "Trace, another variation, apply",
    { t: click("trace"), v: click("vary"), a: click("apply") },
  ],
  ["H", "Hide or show the strokes", { h: () => input("show-strokes").click() }],
  ["Hold O", "See the original", { o: () => showOriginal(true) }],
  ["B", "Before / after", { b: click("compare") }],
  ["Hold Space", "Drag to move (or the arrow keys)", { " ": () => setPanning(true) }],
  [
    "+  −",
    "Zoom in or out (or scroll)",
    { "+": click("zoom-in"), "=": click("zoom-in"), "-": click("zoom-out") },
  ],
  [
    "0  1  F",
    "Whole photo, actual size, face",
    { 0: click("zoom-fit"), 1: click("zoom-actual"), f: click("zoom-face") },
  ],
  ["Esc", "Drop the stroke under way", { escape: cancelStroke }],
  ["Ctrl+Z", "Undo", { "ctrl+z": undo }],
  ["Shift+Ctrl+Z", "Redo", { "shift+ctrl+z": redo, "ctrl+y": redo }],
  ["Ctrl+S", "Save the picture", { "ctrl+s": savePicture }],
  ["Shift+Ctrl+S", "Save the project", { "shift+ctrl+s": saveProject }],
  ["Ctrl+C", "Copy the picture", { "ctrl+c": copyPicture }],
  ["Ctrl+V", "Open a copied photo", {}],
  ["Ctrl+O", "Open a file", { "ctrl+o": click("open") }],
  ["?", "This list", { "?": click("help") }],
];
const ACTIONS = new Map(KEYS.flatMap(([, , actions]) => Object.entries(actions)));

/** Whether the focused control was reached by Tab, and so keeps Space for itself. */
let tabbed = false;

/** @param {KeyboardEvent} event */
function keyDown(event) {
  tabbed ||= event.key === "Tab";
  if (event.defaultPrevented || document.querySelector("dialog[open]")) return;
  const control = (event.ctrlKey && !event.altKey) || event.metaKey; // AltGr types [ on some layouts.
  const key = (control ? `${event.shiftKey ? "shift+" : ""}ctrl+` : "") + event.key.toLowerCase();
  const onControl =
    event.target instanceof HTMLElement && event.target.matches("button, input, [tabindex]");
  if (document.body.dataset.screen !== "editor" && key !== "?" && key !== "ctrl+o") return;
  if ((key === " " && onControl && tabbed) || (key === "ctrl+c" && String(getSelection()))) return;
  const arrow = onControl ? undefined : ARROWS[event.key];
  const action = arrow ? () => pan(-40 * arrow[0], -40 * arrow[1]) : ACTIONS.get(key);
  if (!action) return;
  event.preventDefault();
  if (key === " " && event.target instanceof HTMLElement) event.target.blur();
  action();
}

export function setUpKeys() {
  for (const [keys, meaning] of KEYS) {
    element("keys").append(
      Object.assign(document.createElement("dt"), { textContent: keys.replaceAll("  ", " · ") }),
      Object.assign(document.createElement("dd"), { textContent: meaning }),
    );
  }
  button("help").addEventListener("click", () =>
    byId("help-dialog", HTMLDialogElement).showModal(),
  );
  window.addEventListener("keydown", keyDown);
  window.addEventListener("pointerdown", () => {
    tabbed = false;
  });
  window.addEventListener("keyup", ({ key }) => {
    if (key === " ") setPanning(false);
    if (key.toLowerCase() === "o") showOriginal(false);
  });
  window.addEventListener("blur", () => {
    setPanning(false);
    showOriginal(false);
  });
}
