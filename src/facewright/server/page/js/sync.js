/** Keeping the picture up with the steps. One request is out at a time, so answers keep order. */

import { element, toast } from "./dom.js";
import { clearChanges, clearDraft, putChanges, putDraft } from "./picture.js";
import { Refusal } from "./remote.js";
import { emit, on, state, undo } from "./state.js";

/** @import {Remote} from "./remote.js" */
/** @import {Step} from "./types.js" */

const RETRY_MS = 1000;

/** @type {{remote: Remote | null, steps: Step[] | null, key: string}} */
let shown = { remote: null, steps: null, key: "" };
/** The steps whose draft is on screen. @type {Step[] | null} */
let drafted = null;
let running = false;

/** @param {Remote} remote @param {Step[]} steps */
async function show(remote, steps) {
  const since = remote === shown.remote ? shown.key : "";
  const response = await remote.call("changes", { steps, since, draft: steps !== drafted });
  const pixels = await response.arrayBuffer();
  if (remote !== state.remote) return;
  /** @param {string} name */
  const header = (name) => JSON.parse(response.headers.get(name) ?? "null");
  drafted = header("X-Draft") && steps;
  if (drafted) {
    putDraft(header("X-Draft"), pixels);
    emit("drafted");
    return;
  }
  if (header("X-Afresh")) clearChanges();
  if (pixels.byteLength) putChanges(header("X-Box"), pixels);
  clearDraft();
  shown = { remote, steps, key: response.headers.get("X-Key") ?? "" };
  state.reshaped = header("X-Points");
  emit("shown");
}

function isBehind() {
  return drafted || state.remote !== shown.remote || state.timeline.steps !== shown.steps;
}

async function catchUp() {
  if (running) return;
  running = true;
  element("stage").ariaBusy = "true";
  while (state.remote && isBehind()) {
    const { remote, timeline } = state;
    try {
      await show(remote, timeline.steps);
      element("offline").hidden = true;
    } catch (error) {
      element("offline").hidden = error instanceof Refusal;
      if (!(error instanceof Refusal)) {
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      } else if (timeline === state.timeline) {
        toast(error);
        if (!timeline.past.length) break;
        undo();
      }
    }
  }
  element("stage").ariaBusy = "false";
  running = false;
}

export function setUpSync() {
  on(["open", "steps"], catchUp);
}
