/** Getting a photo in: picker, drop, paste, the sample, the command line, or earlier work. */

import { button, element, input, newButton, toast } from "./dom.js";
import { loadPicture } from "./picture.js";
import { Remote, request } from "./remote.js";
import { claim } from "./saving.js";
import { emit, state } from "./state.js";
import * as store from "./store.js";

/** @import {Work} from "./types.js" */

let queue = Promise.resolve();

/** Files open in the order asked for. A bad one leaves what is open as it was.
 * @param {File} file @param {Work} [work] Its history, if it was edited before.
 * @param {string} [key] What to store it under. */
export function open(file, work, key = work?.key ?? crypto.randomUUID()) {
  queue = queue.then(async () => {
    document.body.style.cursor = "progress";
    try {
      // A copy: a picked file can no longer be read once it is moved or overwritten on disk.
      const remote = new Remote(
        key,
        file.size < 1e9 ? new File([await file.arrayBuffer()], file.name) : file,
      );
      const steps = await remote.upload();
      const preview = await (await remote.call("preview")).blob();
      remote.key = await claim(key);
      await loadPicture(preview);
      state.remote?.close();
      const timeline = work?.timeline ?? { past: [], steps, future: [] };
      Object.assign(state, { remote, timeline, faces: null, face: 0, reshaped: null });
      history.replaceState(null, "", `#${remote.key}`);
      element("name").textContent = file.name;
      document.body.dataset.screen = "editor";
      emit("open");
    } catch (error) {
      toast(`${file.name}: ${error instanceof Error ? error.message : error}`);
    } finally {
      document.body.style.cursor = "";
    }
  });
  return queue;
}

/** @param {Work} work */
async function reopen(work) {
  const file = await store.fileOf(work.key);
  if (file) await open(file, work);
}

async function showRecent() {
  const all = await store.list();
  const rows = all.map((work) => {
    const when = new Date(work.saved).toLocaleString([], {
      dateStyle: "medium",
      timeStyle: "short",
    });
    const forget = newButton("Delete", async () => {
      if (!confirm(`Delete your edits to ${work.name} from this browser?`)) return;
      await store.remove(work.key);
      if (work.key === state.remote?.key) {
        state.remote.close();
        state.remote = null;
      }
      await showRecent();
    });
    forget.ariaLabel = `Delete ${work.name}`;
    const row = document.createElement("li");
    row.append(
      newButton(`${work.name} · ${when}`, () => reopen(work)),
      forget,
    );
    return row;
  });
  element("recent-list").replaceChildren(...rows);
  element("recent").hidden = !rows.length;
  button("back").hidden = !state.remote;
  return all;
}

/** A reload returns to its work. Otherwise the file from the command line opens, edits and all. */
async function resume() {
  const all = await showRecent().catch(() => []);
  const reloaded = all.find((work) => `#${work.key}` === location.hash);
  if (reloaded) return reopen(reloaded);
  const response = await request("page/start");
  if (response.status === 204) return;
  const bytes = await response.arrayBuffer();
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  const key = Array.from(digest.slice(0, 16), (byte) => byte.toString(16).padStart(2, "0")).join(
    "",
  );
  const file = new File([bytes], decodeURIComponent(response.headers.get("X-Name") ?? "photo"));
  await open(
    file,
    all.find((work) => work.key === key),
    key,
  );
}

export function setUpOpening() {
  const picker = input("file");
  /** @param {FileList | null | undefined} files */
  const openFirst = (files) => files?.[0] && open(files[0]);
  button("open").addEventListener("click", () => picker.click());
  picker.addEventListener("change", () => {
    openFirst(picker.files);
    picker.value = "";
  });
  button("sample").addEventListener("click", async () => {
    await open(new File([await (await request("sample/photo.png")).blob()], "astronaut.png"));
  });
  button("home").addEventListener("click", () => {
    document.body.dataset.screen = "welcome";
    showRecent();
  });
  button("back").addEventListener("click", () => {
    document.body.dataset.screen = "editor";
  });
  document.addEventListener("paste", (event) => openFirst(event.clipboardData?.files));
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    openFirst(event.dataTransfer?.files);
  });
  window.addEventListener("pagehide", () => state.remote?.close());
  resume();
}
