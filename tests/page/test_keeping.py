"""Opening, keeping and exporting work in real Chromium."""

import subprocess
import sys
import zipfile

import numpy as np
from driver import Server
from PIL import ExifTags, Image
from playwright.sync_api import expect

import facewright as fw

STROKE = [(230, 160), (260, 165), (290, 160)]


def facewright(*arguments, cwd):
    subprocess.run([sys.executable, "-m", "facewright", *arguments], cwd=cwd, check=True)


def test_work_and_its_history_survive_a_reload(editor, portrait):
    editor.draw("Colour", STROKE)
    drawn = editor.pixels()
    editor.change(editor.page.reload)
    assert np.array_equal(editor.pixels(), drawn)
    editor.change(lambda: editor.press("Undo"))
    assert np.array_equal(editor.pixels(), portrait)


def test_work_survives_a_server_restart_and_strokes_made_meanwhile(visit, portrait_file, tmp_path):
    server = Server(portrait_file)
    with server:
        editor = visit(server.address)
        expect(editor.page.locator("#name")).to_have_text("portrait.png")
        editor.settle()
        editor.draw("Colour", STROKE)
        first = editor.pixels()
    editor.drag([(x, y + 150) for x, y in STROKE])
    expect(editor.page.locator("#offline")).to_be_visible()
    with server:
        editor.settle()
        second = editor.pixels()
        assert not np.array_equal(second[290:330], first[290:330])
        assert np.array_equal(fw.open(editor.export("Save picture", tmp_path)), second)
        editor.page.goto("about:blank")
        editor.change(lambda: editor.page.goto(server.address))
        assert np.array_equal(editor.pixels(), second)


def test_opening_another_photo_keeps_the_first_and_a_second_tab_gets_a_copy(editor, portrait):
    editor.draw("Colour", STROKE)
    drawn, address = editor.pixels(), editor.page.url
    other = editor.page.context.new_page()
    other.goto(address)
    expect(other.locator("#name")).to_have_text("portrait.png")
    assert other.url != address
    other.keyboard.press("Control+z")
    other.close()
    editor.press("Photos")
    editor.change(lambda: editor.press("Try the sample"))
    expect(editor.page.locator("#name")).to_have_text("astronaut.png")
    editor.press("Photos")
    expect(editor.page.locator("#recent li")).to_have_count(3)
    editor.change(editor.page.get_by_role("button", name="portrait.png ·").last.click)
    assert np.array_equal(editor.pixels(), drawn)


def test_export_is_upright_at_full_size_with_the_metadata(visit, portrait, tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Artist], exif[ExifTags.Base.Orientation] = "Ada", 6
    portrait.to_pil().resize((2000, 2400)).rotate(90, expand=True).save(
        tmp_path / "big.jpg", exif=exif
    )
    editor = visit()
    editor.open(tmp_path / "big.jpg")
    editor.draw("Colour", [(900, 750), (1100, 750)])
    saved = editor.download(lambda: editor.page.keyboard.press("Control+s"), tmp_path)
    with Image.open(saved) as image:
        assert (saved.name, image.format, image.size) == ("big-edited.jpg", "JPEG", (2000, 2400))
        assert dict(image.getexif()) == {ExifTags.Base.Artist: "Ada"}
    editor.press("Export")
    editor.page.get_by_label("Format").select_option("webp")
    saved = editor.download(lambda: editor.press("Save picture"), tmp_path)
    rows = np.argwhere(fw.open(saved).rgb != fw.open(tmp_path / "big.jpg").rgb)[:, 0]
    assert 650 < rows.min() < 750 < rows.max() < 850


def test_a_project_and_the_layers_give_the_same_pixels_everywhere(editor, visit, tmp_path):
    editor.press("Reshape")
    editor.change(lambda: editor.page.get_by_label("Jaw", exact=True).fill("-0.6"))
    editor.press("Parts")
    editor.change(lambda: editor.press("hair"))
    editor.draw("Sketch", STROKE)
    editor.draw("Colour", [(250, 150)])
    editor.change(lambda: editor.press("Another variation"))
    shown, project = editor.pixels(), editor.export("Save project", tmp_path)
    facewright("render", project, "-o", "rendered.png", cwd=tmp_path)
    assert np.array_equal(fw.open(tmp_path / "rendered.png"), shown)
    elsewhere = visit()
    elsewhere.open(project)
    assert np.array_equal(elsewhere.pixels(), shown)
    with zipfile.ZipFile(editor.export("Save layers", tmp_path)) as layers:
        layers.extractall(tmp_path)
    facewright(*(tmp_path / "command.txt").read_text().split()[1:], cwd=tmp_path)
    assert np.array_equal(fw.open(tmp_path / "result.png"), shown)


def test_copy_paste_and_drop(visit, portrait_file):
    editor = visit(permissions=["clipboard-read", "clipboard-write"])
    editor.open(portrait_file)
    editor.draw("Colour", STROKE)
    drawn = editor.pixels()
    editor.page.keyboard.press("Control+c")
    expect(editor.page.locator("#toast")).to_contain_text("Copied")
    editor.change(lambda: editor.page.keyboard.press("Control+v"))
    expect(editor.page.get_by_role("button", name="Undo")).to_be_disabled()
    assert np.array_equal(editor.pixels(), drawn)
    dropped = editor.page.evaluate_handle(
        """async () => {
            const transfer = new DataTransfer();
            const blob = await (await fetch("sample/photo.png")).blob();
            transfer.items.add(new File([blob], "dropped.png"));
            return transfer;
        }"""
    )
    editor.change(lambda: editor.page.dispatch_event("body", "drop", {"dataTransfer": dropped}))
    assert np.array_equal(editor.pixels(), fw.open(fw.SAMPLE / "photo.png"))


def test_a_bad_file_is_named_as_text_and_the_work_stays(editor):
    editor.draw("Colour", STROKE)
    drawn = editor.pixels()
    for name, cause in (("<b id=bold>.png", "not an image"), ("x.facewright", "not a project")):
        editor.page.locator("#file").set_input_files(
            {"name": name, "mimeType": "image/png", "buffer": b"junk"}
        )
        expect(editor.page.locator("#toast")).to_contain_text(name)
        expect(editor.page.locator("#toast")).to_contain_text(cause)
        assert editor.page.locator("#bold").count() == 0
    assert np.array_equal(editor.pixels(), drawn)


def test_enlarge_opens_the_edited_picture_larger_and_keeps_the_old_work(editor):
    editor.draw("Colour", STROKE)
    drawn, page = editor.pixels(), editor.page
    editor.press("Enlarge")
    page.locator("#enlarge-scale").fill("1.5")
    expect(page.locator("#enlarge-size")).to_contain_text("768")
    page.locator("#enlarge-references").set_input_files(fw.SAMPLE / "mask.png")
    editor.press("Enlarge and open")
    expect(page.locator("#enlarge-status")).to_have_text("Found no face in the reference")
    page.locator("#enlarge-references").set_input_files([])
    editor.press("Enlarge and open")
    expect(page.locator("#name")).to_have_text("portrait-x1.5.png", timeout=60_000)
    editor.settle()
    assert np.array_equal(editor.pixels(), fw.upscale(drawn, 1.5))
    editor.press("Photos")
    expect(page.locator("#recent-list li")).to_have_count(2)


def test_a_heic_opens_and_exports_without_its_metadata_when_asked(visit, portrait, tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Artist] = "Ada"
    portrait.to_pil().save(
        tmp_path / "phone.HEIC", exif=exif.tobytes(), enc_params={"preset": "ultrafast"}
    )
    editor = visit()
    editor.open(tmp_path / "phone.HEIC")
    assert b"Ada" in fw.open(editor.export("Save picture", tmp_path)).metadata.exif
    editor.press("Export")
    editor.page.locator("#keep-metadata").uncheck()
    saved = editor.download(lambda: editor.press("Save picture"), tmp_path)
    assert (Image.open(saved).format, fw.open(saved).metadata.exif) == ("HEIF", None)
