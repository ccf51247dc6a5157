"""Running the real server and working the real page, for the page's tests and its benchmark."""

import base64
import io
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import expect


def launch_chromium(playwright):
    """The Chromium named by $CHROMIUM or found on the PATH, or else Playwright's own."""
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    return playwright.chromium.launch(
        executable_path=os.environ.get("CHROMIUM") or next(found, None)
    )


class Server:
    def __init__(self, *arguments):
        self.arguments, self.port = arguments, "0"

    def __enter__(self):
        command = [sys.executable, "-m", "facewright", "serve", "--no-browser", "--port", self.port]
        self.process = subprocess.Popen(
            [*command, *self.arguments], stdout=subprocess.PIPE, text=True
        )
        self.address, self.port = re.search(
            r"http://[\d.]+:(\d+)/", self.process.stdout.readline()
        ).group(0, 1)
        return self

    def status(self):
        """What Linux says about the process, its memory included."""
        return Path(f"/proc/{self.process.pid}/status").read_text()

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()


class Editor:
    """Points are in the photo's pixels."""

    def __init__(self, page, address):
        self.page, self.problems = page, []
        page.on("pageerror", lambda error: self.problems.append(error))
        page.on("request", lambda r: address in r.url or self.problems.append(r.url))
        page.goto(address)

    def open(self, path):
        self.page.locator("#file").set_input_files(path)
        expect(self.page.locator("#name")).to_have_text(path.name, timeout=30_000)
        self.settle()

    def settle(self):
        """Wait until the page shows the result of everything done so far."""
        self.page.wait_for_selector("#stage[aria-busy=false]")
        self.page.evaluate("import('./js/faces.js').then((faces) => faces.refreshFaces())")
        self.page.wait_for_selector("#stage[aria-busy=false]")

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def change(self, action):
        """Do something that alters the picture after a round trip, and wait for its result."""
        with self.page.expect_response("**/changes"):
            action()
        self.settle()

    def on_screen(self, point):
        left, top, scale = self.page.evaluate(
            """() => {
                const photo = document.getElementById("photo"), box = photo.getBoundingClientRect();
                return [box.x, box.y, box.width / photo.naturalWidth];
            }"""
        )
        return float(left + (point[0] + 0.5) * scale), float(top + (point[1] + 0.5) * scale)

    def drag(self, points, lift=True):
        first, *rest = map(self.on_screen, points)
        self.page.mouse.move(*first)
        self.page.mouse.down()
        for point in rest:
            self.page.mouse.move(*point, steps=2)
        if lift:
            self.page.mouse.up()

    def draw(self, tool, points):
        self.press(tool)
        self.change(lambda: self.drag(points))

    def pixels(self):
        """The RGB pixels of the image and canvas that the page shows, at the photo's size."""
        data = self.page.evaluate(
            """async () => {
                const [photo, changes] = document.getElementById("plane").children;
                const canvas = new OffscreenCanvas(photo.naturalWidth, photo.naturalHeight);
                const context = canvas.getContext("2d");
                context.drawImage(photo, 0, 0);
                const { width, offsetLeft, offsetTop } = changes;
                if (width) context.drawImage(changes, offsetLeft, offsetTop);
                const reader = new FileReader();
                reader.readAsDataURL(await canvas.convertToBlob());
                await new Promise((done) => reader.addEventListener("load", done));
                return reader.result;
            }"""
        )
        return _decoded(base64.b64decode(data.split(",")[1]))

    def screen_color(self, point):
        """The colour of the screen itself at a point of the photo."""
        x, y = self.on_screen(point)
        clip = {"x": x - 1, "y": y - 1, "width": 3, "height": 3}
        return _decoded(self.page.screenshot(clip=clip)).mean((0, 1))

    def download(self, action, folder):
        with self.page.expect_download() as started:
            action()
        path = folder / started.value.suggested_filename
        started.value.save_as(path)
        return path

    def export(self, button, folder):
        self.press("Export")
        return self.download(lambda: self.press(button), folder)


def _decoded(png):
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB"))
