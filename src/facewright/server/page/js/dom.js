/** Small helpers for the document. Text only ever goes in as text. */

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 */
export function byId(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`#${id} is not a ${type.name}`);
  return found;
}

/** @param {string} id */
export const element = (id) => byId(id, HTMLElement);
/** @param {string} id */
export const button = (id) => byId(id, HTMLButtonElement);
/** @param {string} id */
export const input = (id) => byId(id, HTMLInputElement);

/** @param {string} text @param {() => unknown} [action] */
export function newButton(text, action) {
  const made = Object.assign(document.createElement("button"), {
    type: "button",
    textContent: text,
  });
  if (action) made.addEventListener("click", action);
  return made;
}

/** @param {HTMLCanvasElement} canvas */
export function contextOf(canvas) {
  const context = canvas.getContext("2d");
  if (!context) throw new Error("This browser has no room for a picture of this size.");
  return context;
}

/** @param {Element} target @param {boolean} pressed */
export function press(target, pressed) {
  target.setAttribute("aria-pressed", String(pressed));
}

let toastTimer = 0;

/** Show a message for long enough to read it. @param {unknown} message Text or an error. */
export function toast(message) {
  const text = message instanceof Error ? message.message : String(message);
  element("toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = window.setTimeout(() => element("toast").replaceChildren(), 2500 + 60 * text.length);
}

/** Follow a pointer that went down on `target` until it lifts.
 * @param {HTMLElement} target @param {(event: PointerEvent, first: boolean) => void} follow */
export function onDrag(target, follow) {
  target.addEventListener("pointerdown", (event) => {
    target.setPointerCapture(event.pointerId);
    follow(event, true);
  });
  target.addEventListener("pointermove", (event) => {
    if (target.hasPointerCapture(event.pointerId)) follow(event, false);
  });
}

/** Which way each arrow key points. @type {Record<string, [number, number] | undefined>} */
export const ARROWS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
