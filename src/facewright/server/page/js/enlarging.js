/** Enlarging the picture as it stands. The result opens as a new photo, and the old work stays. */

import { button, byId, element, input, toast } from "./dom.js";
import { fetchFile, offer } from "./exporting.js";
import { open } from "./opening.js";
import { request } from "./remote.js";
import { state } from "./state.js";

const MOST_BYTES = 190e6; // The server takes no larger photo back.

const dialog = byId("enlarge-dialog", HTMLDialogElement);
const scale = input("enlarge-scale");
const references = input("enlarge-references");

/** @type {AbortController | null} */
let running = null;

function showSize() {
  const times = scale.valueAsNumber;
  const sides = [state.remote?.width ?? 0, state.remote?.height ?? 0];
  const size = sides.map((side) => Math.round(side * times)).join(" × ");
  element("enlarge-size").textContent = `${times === 1 ? "Clean up only" : `${times}×`} · ${size}`;
}

/** @param {string} status */
function showStatus(status) {
  element("enlarge-status").textContent = status;
  button("enlarge-start").disabled = running !== null;
}

/** @param {AbortSignal} signal */
async function enlarge(signal) {
  const name = `${state.remote?.file.name.replace(/\.[^.]*$/, "")}-x${scale.value}.png`;
  const body = new FormData();
  body.set("scale", scale.value);
  body.set("detail", input("enlarge-detail").value);
  for (const file of references.files ?? []) body.append("reference", file);
  body.set("photo", await fetchFile("export?format=png"));
  const response = await request("api/upscale", { method: "POST", body, signal });
  const file = new File([await response.blob()], name);
  dialog.close();
  if (file.size > MOST_BYTES) {
    offer(file, name);
    toast("The result is too large to edit here, so it was saved instead.");
    return;
  }
  await open(file);
  const faceless = response.headers.get("X-Faces") === "0";
  toast(`${faceless ? "No face was found. " : ""}Enlarged; the smaller one is under Photos.`);
}

export function setUpEnlarging() {
  button("enlarge").addEventListener("click", () => {
    references.value = "";
    showSize();
    showStatus("");
    dialog.showModal();
  });
  scale.addEventListener("input", showSize);
  dialog.addEventListener("close", () => running?.abort());
  button("enlarge-start").addEventListener("click", async () => {
    running = new AbortController();
    showStatus("Enlarging…");
    const problem = await enlarge(running.signal).catch((error) => error.message);
    running = null;
    showStatus(dialog.open ? (problem ?? "") : "");
  });
}
