"""Remake the README's screenshot with the shipped weights: python docs/make_screenshot.py"""

import io
import sys
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

import facewright as fw

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent / "tests" / "page"))
from driver import Editor, Server, launch_chromium  # noqa: E402


def main():
    with Server() as server, sync_playwright() as playwright:
        page = launch_chromium(playwright).new_page(viewport={"width": 1200, "height": 720})
        editor = Editor(page, server.address)
        editor.change(lambda: editor.press("Try the sample"))
        editor.press("Got it")
        editor.press("Parts")
        editor.press("Brown")
        editor.change(lambda: editor.press("hair"))
        page.get_by_text("Mask it").click()
        editor.change(lambda: editor.press("lips"))
        editor.change(lambda: editor.press("Trace"))
        editor.press("Colour")
        editor.press("Red")
        page.locator("#size").fill("6")
        lips = fw.open(fw.SAMPLE / "photo.png").faces[0].contours
        editor.draw("Colour", (lips["outer_lips"][13:18] + lips["inner_lips"][13:18]) / 2)
        page.mouse.move(600, 10)
        page.wait_for_selector("#toast:empty", state="attached")
        Image.open(io.BytesIO(page.screenshot())).save(HERE / "editor.webp", quality=90)


if __name__ == "__main__":
    main()
