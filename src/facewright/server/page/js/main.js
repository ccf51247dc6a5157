/** Starts the page. */

import { setUpBrushes } from "./brushes.js";
import { setUpCompare } from "./compare.js";
import { toast } from "./dom.js";
import { setUpEnlarging } from "./enlarging.js";
import { setUpExporting } from "./exporting.js";
import { setUpFaces } from "./faces.js";
import { setUpKeys } from "./keys.js";
import { setUpOpening } from "./opening.js";
import { setUpOverlay } from "./overlay.js";
import { setUpPalette } from "./palette.js";
import { setUpPanel } from "./panel.js";
import { setUpParts } from "./parts.js";
import { setUpPointer } from "./pointer.js";
import { setUpReshape } from "./reshape.js";
import { setUpSaving } from "./saving.js";
import { setTool } from "./state.js";
import { setUpSync } from "./sync.js";
import { setUpView } from "./view.js";

window.addEventListener("unhandledrejection", (event) => toast(event.reason));

setUpView();
setUpSync();
setUpSaving();
setUpOverlay();
setUpFaces();
setUpPanel();
setUpBrushes();
setUpPalette();
setUpParts();
setUpReshape();
setUpCompare();
setUpPointer();
setUpExporting();
setUpEnlarging();
setUpKeys();
setTool("mask");
setUpOpening();
