/** The brush colour: picker, swatches and eyedropper. */

import { button, element, input, newButton, press } from "./dom.js";
import { colorAt } from "./picture.js";
import { emit, on, setTool, state } from "./state.js";

/** @import {Point} from "./types.js" */

const SWATCHES = {
  Black: "#1b1714",
  Brown: "#573823",
  Auburn: "#b5482a",
  Blond: "#b99b6e",
  Silver: "#bdbab6",
  Ivory: "#efe8dc",
  Red: "#b3202c",
  Rose: "#d0707f",
  Plum: "#6c2f63",
  Blue: "#3f6a9e",
  Green: "#54764a",
  Hazel: "#8c6c34",
};

/** @param {string} color */
function setColor(color) {
  input("color").value = color;
  emit("color");
}

export const isPicking = () => document.body.classList.contains("picking");

/** @param {boolean} picking */
export function setPicking(picking) {
  if (picking && state.tool !== "parts") setTool("color");
  press(button("eyedropper"), document.body.classList.toggle("picking", picking));
}

/** Take the colour at a point of the photo. @param {Point} point */
export function pick([x, y]) {
  const { remote } = state;
  if (remote && x > -0.5 && y > -0.5 && x < remote.width - 0.5 && y < remote.height - 0.5) {
    setColor(colorAt([x, y]));
  }
  setPicking(false);
}

export function setUpPalette() {
  for (const [name, color] of Object.entries(SWATCHES)) {
    const swatch = Object.assign(
      newButton("", () => setColor(color)),
      { ariaLabel: name, title: name },
    );
    swatch.style.background = color;
    element("swatches").append(swatch);
  }
  input("color").addEventListener("change", () => emit("color"));
  button("eyedropper").addEventListener("click", () => setPicking(!isPicking()));
  on(["tool"], () => setPicking(false));
}
