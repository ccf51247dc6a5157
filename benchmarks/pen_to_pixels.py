"""Time a mouth edit in Chromium, pen up to pixels on screen: python benchmarks/pen_to_pixels.py"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright
from released import released_pass
from timing import photo_of

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "page"))
from driver import Editor, Server, launch_chromium

ROUNDS = 11
SIZES = {"0.3 MP": (640, 480), "24 MP": (6000, 4000)}

# A frame is on screen by the time the one after it begins.
STOPWATCH = """async () => {
    const { on } = await import("./js/state.js");
    let lifted, laps = [];
    window.addEventListener("pointerup", (event) => { lifted = event.timeStamp; }, true);
    window.nextLap = () => {
        laps = [];
        window.lap = new Promise((done) => { window.finish = done; });
    };
    const lap = (then) => requestAnimationFrame(() => requestAnimationFrame(() => {
        laps.push(performance.now() - lifted);
        then?.([laps[0], laps.at(-1)]);
    }));
    on(["drafted"], () => lap());
    on(["shown"], () => lap(window.finish));
}"""


def strokes(editor, lips):
    """Mask the mouth, then sketch and colour by turns.

    Yields each stroke's milliseconds to its first pixels, which may be a draft, and to its last.
    """
    editor.page.evaluate(STOPWATCH)
    for turn in range(ROUNDS + 1):
        editor.press("Mask" if turn == 0 else ("Colour", "Sketch")[turn % 2])
        editor.drag([*lips, lips[0]] if turn == 0 else lips[turn : turn + 8], lift=False)
        editor.page.wait_for_timeout(100)
        editor.page.evaluate("nextLap()")
        editor.page.mouse.up()
        yield editor.page.evaluate("lap")
        editor.page.wait_for_timeout(300)


def main():
    released, _ = released_pass()
    released()
    print("| Photo | Released pass | First stroke | First pixels | Full resolution |")
    print("|---" * 5 + "|")
    with (
        tempfile.TemporaryDirectory() as folder,
        Server() as server,
        sync_playwright() as playwright,
    ):
        browser = launch_chromium(playwright)
        for name, size in SIZES.items():
            photo, path = photo_of(*size), Path(folder, f"{name}.jpg")
            photo.save(path)
            editor = Editor(
                browser.new_page(viewport={"width": 1280, "height": 800}), server.address
            )
            editor.open(path)
            editor.page.wait_for_timeout(1500)
            laps, passes = [], []
            for lap in strokes(editor, photo.faces[0].contours["outer_lips"]):
                start = time.perf_counter()
                released()
                laps.append(lap)
                passes.append(1000 * (time.perf_counter() - start))
            theirs = statistics.median(passes)
            ours = [statistics.median(x) for x in zip(*laps, strict=True)]
            cells = " | ".join(f"{x:.0f} ms, {theirs / x:.1f} times faster" for x in ours)
            print(f"| {name} | {theirs:.0f} ms | {laps[0][0]:.0f} ms | {cells} |")
            editor.page.close()


if __name__ == "__main__":
    main()
