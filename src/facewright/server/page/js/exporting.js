/** Getting work out: the picture, the project, the layers, or a copy on the clipboard. */

import { button, byId, input, toast } from "./dom.js";
import { on, state } from "./state.js";

const format = byId("format", HTMLSelectElement);

/** @param {string} route */
export async function fetchFile(route) {
  if (!state.remote) throw new Error("Open a photo first.");
  return (await state.remote.call(route, { steps: state.timeline.steps })).blob();
}

/** Hand a file to the browser to save. @param {Blob} blob @param {string} name */
export function offer(blob, name) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {string} route @param {string} ending What replaces the photo's extension. */
async function download(route, ending) {
  const name = state.remote?.file.name.replace(/\.[^.]*$/, "") + ending;
  offer(await fetchFile(route), name);
}

/** @param {string} kind */
const picture = (kind) => `export?format=${kind}&strip_metadata=${!input("keep-metadata").checked}`;

export function savePicture() {
  return download(picture(format.value), `-edited.${format.value.replace("jpeg", "jpg")}`);
}

export const saveProject = () => download("project", ".facewright");

export async function copyPicture() {
  await navigator.clipboard.write([new ClipboardItem({ "image/png": fetchFile(picture("png")) })]);
  toast("Copied the picture.");
}

export function setUpExporting() {
  button("export").addEventListener("click", () =>
    byId("export-dialog", HTMLDialogElement).showModal(),
  );
  button("save-picture").addEventListener("click", savePicture);
  button("copy-picture").addEventListener("click", copyPicture);
  button("save-project").addEventListener("click", saveProject);
  button("save-layers").addEventListener("click", () => download("layers", "-layers.zip"));
  on(["open"], () => {
    const own = state.remote?.file.name.split(".").at(-1)?.toLowerCase() ?? "";
    format.value = { jpg: "jpeg", tif: "tiff", heif: "heic" }[own] ?? own;
    format.value ||= "png";
  });
}
