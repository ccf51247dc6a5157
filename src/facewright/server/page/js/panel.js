/** The tool buttons, the options that go with each, and the actions on the masked area. */

import { button, element, input, press, toast } from "./dom.js";
import { commit, faceScale, on, redo, setTool, state, undo } from "./state.js";
import { BLANK, beneathPaint, openPaint, withPaint, withStrokes } from "./steps.js";

/** @import {Tool} from "./types.js" */

const tools = document.querySelectorAll("nav button");

function showTool() {
  document.body.dataset.tool = state.tool;
  for (const tool of tools) {
    const chosen = tool.getAttribute("data-tool") === state.tool;
    press(tool, chosen);
    if (chosen) element("tool-name").textContent = tool.textContent;
  }
  for (const option of document.querySelectorAll("[data-for]")) {
    option.classList.toggle(
      "other-tool",
      !option.getAttribute("data-for")?.split(" ").includes(state.tool),
    );
  }
  element("palette").hidden = state.tool === "parts" && input("parts-mask").checked;
}

function showActions() {
  const { past, steps, future } = state.timeline;
  button("undo").disabled = !past.length;
  button("redo").disabled = !future.length;
  for (const id of ["trace", "vary", "clear", "apply"]) {
    button(id).disabled = !openPaint(steps).strokes.length;
  }
}

async function trace() {
  const { remote, timeline } = state;
  if (!remote) return;
  const paths = await (await remote.call("trace", { steps: timeline.steps })).json();
  if (timeline !== state.timeline) return;
  if (!paths.length) {
    toast("There are no lines under the mask.");
    return;
  }
  commit(withStrokes(timeline.steps, [{ tool: "sketch", size: faceScale() / 512, paths }]));
  input("erase-hints").checked = true;
  setTool("erase");
  element("stage").classList.remove("away");
  toast("Erase the lines you want to change, then sketch new ones.");
}

export function setUpPanel() {
  for (const tool of tools) {
    tool.addEventListener("click", () =>
      setTool(/** @type {Tool} */ (tool.getAttribute("data-tool"))),
    );
  }
  const steps = () => state.timeline.steps;
  const actions = {
    undo,
    redo,
    trace,
    vary: () => commit(withPaint(steps(), { seed: openPaint(steps()).seed + 1 })),
    clear: () => commit([...beneathPaint(steps()), BLANK]),
    apply: () => commit([...steps(), BLANK]),
    "hint-close": () => {
      element("hint").hidden = true;
      localStorage.setItem("hinted", "yes");
    },
  };
  for (const [id, action] of Object.entries(actions)) button(id).addEventListener("click", action);
  input("show-strokes").addEventListener("change", () => {
    document.body.classList.toggle("no-strokes", !input("show-strokes").checked);
  });
  element("hint").hidden = localStorage.getItem("hinted") !== null;
  on(["tool"], showTool);
  on(["open", "steps"], showActions);
}
