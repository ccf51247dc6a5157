/** Seeing the original: hold to see all of it, or drag a divider between before and after. */

import { ARROWS, button, element, onDrag, press } from "./dom.js";
import { changes } from "./picture.js";
import { on } from "./state.js";
import { onStage, view } from "./view.js";

const divider = element("divider");
let share = 0.5;

/** @param {boolean} held */
export function showOriginal(held) {
  document.body.classList.toggle("original", held);
}

function place(next = share) {
  if (divider.hidden) {
    changes.style.clipPath = "";
    return;
  }
  share = Math.min(1, Math.max(0, next));
  const x = share * element("stage").clientWidth;
  divider.style.left = `${x}px`;
  divider.ariaValueNow = String(Math.round(100 * share));
  changes.style.clipPath = `inset(0 0 0 ${(x - view.x) / view.scale - changes.offsetLeft}px)`;
}

export function setUpCompare() {
  const hold = button("original");
  onDrag(hold, () => showOriginal(true));
  hold.addEventListener("keydown", (event) => showOriginal([" ", "Enter"].includes(event.key)));
  hold.addEventListener("contextmenu", (event) => event.preventDefault());
  for (const type of ["lostpointercapture", "keyup", "blur"]) {
    hold.addEventListener(type, () => showOriginal(false));
  }
  button("compare").addEventListener("click", () => {
    const comparing = document.body.classList.toggle("comparing");
    press(button("compare"), comparing);
    divider.hidden = !comparing;
    place();
  });
  onDrag(divider, (event) => place(onStage(event)[0] / element("stage").clientWidth));
  divider.addEventListener("keydown", (event) =>
    place(share + 0.02 * (ARROWS[event.key]?.[0] ?? 0)),
  );
  on(["view", "shown"], () => place());
}
