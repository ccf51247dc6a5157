"""Drawing in real Chromium, against the real server and models."""

import re
from itertools import pairwise

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

import facewright as fw

CHEEK, BROW = [(165, 310), (175, 315), (185, 310)], [(230, 160), (260, 160), (290, 160)]


def changed(a, b):
    return np.any(np.asarray(a) != np.asarray(b), axis=2)


def near(points, radius):
    rows, columns = np.indices((512, 512))
    return np.any([np.hypot(columns - x, rows - y) < radius for x, y in points], axis=0)


def middle_of(mask):
    """A pixel well inside a mask."""
    depth = cv2.distanceTransform(np.pad(mask, 1).astype(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    return np.unravel_index(depth.argmax(), mask.shape)[::-1]


def test_a_mask_repaints_under_it_and_the_eraser_brings_the_photo_back(editor, portrait):
    assert np.array_equal(editor.pixels(), portrait)
    editor.draw("Mask", CHEEK)
    difference = changed(editor.pixels(), portrait)
    assert difference.sum() > 500
    assert not difference[~near(CHEEK, 22)].any()
    editor.press("Erase")
    for _ in range(7):
        editor.page.keyboard.press("]")
    editor.change(lambda: editor.drag(CHEEK))
    assert np.array_equal(editor.pixels(), portrait)


def test_colour_on_the_lips_reaches_the_screen_and_the_original_can_be_held(editor, portrait):
    lips = portrait.faces[0].mask("lips")
    x, y = middle_of(lips)
    editor.press("Parts")
    editor.page.get_by_text("Mask it").click()
    editor.change(lambda: editor.press("lips"))
    editor.press("Colour")
    editor.press("Blue")
    editor.draw("Colour", [(x - 15, y), (x + 15, y)])
    editor.page.keyboard.press("h")
    assert editor.screen_color((x, y)) == pytest.approx([0x3F, 0x6A, 0x9E], abs=40)
    editor.page.keyboard.down("o")
    assert editor.screen_color((x, y)) == pytest.approx(portrait.rgb[y, x], abs=12)
    editor.page.keyboard.up("o")
    editor.press("Before / after")
    for divider, blue in ((x + 60, False), (x - 60, True)):
        editor.page.locator("#divider").hover()
        editor.page.mouse.down()
        editor.page.mouse.move(*editor.on_screen((divider, 100)))
        editor.page.mouse.up()
        assert (editor.screen_color((x, y)).argmax() == 2) == blue


@pytest.mark.parametrize("tool", ["Sketch", "Colour"])
def test_a_hint_on_unmasked_skin_grows_its_own_mask(editor, portrait, tool):
    editor.draw(tool, BROW)
    difference = changed(editor.pixels(), portrait)
    assert difference[near(BROW, 6)].mean() > 0.8
    assert not difference[~near(BROW, 32)].any()


def test_undo_and_redo_cross_every_kind_of_step(editor, portrait):
    seen = [editor.pixels()]
    for action in (
        lambda: editor.draw("Mask", CHEEK),
        lambda: editor.change(lambda: editor.press("Apply")),
        lambda: editor.draw("Colour", BROW),
        lambda: (editor.press("Parts"), editor.change(lambda: editor.press("hair"))),
        lambda: (
            editor.press("Reshape"),
            editor.change(lambda: editor.page.get_by_label("Smile").fill("1")),
        ),
    ):
        action()
        seen.append(editor.pixels())
    assert [changed(a, b).any() for a, b in pairwise(seen)] == [True, False, True, True, True]
    for keys, expected in (("Control+z", seen[-2::-1]), ("Shift+Control+z", seen[1:])):
        for picture in expected:
            editor.change(lambda keys=keys: editor.page.keyboard.press(keys))
            assert np.array_equal(editor.pixels(), picture)


def test_clicking_the_hair_recolours_it_and_a_swatch_changes_the_dye(editor, portrait):
    hair = portrait.faces[0].mask("hair")
    editor.press("Parts")
    editor.change(lambda: editor.page.mouse.click(*editor.on_screen(middle_of(hair))))
    assert np.median(editor.pixels()[hair], axis=0) == pytest.approx([0xB5, 0x48, 0x2A], abs=14)
    editor.change(lambda: editor.press("Green"))
    assert (
        np.abs(editor.pixels().astype(int) - fw.recolor(portrait, hair, "#54764a").rgb).mean() < 1
    )


def test_trace_brings_the_masked_mouth_back(editor, portrait):
    mouth = portrait.faces[0].mask("mouth")
    editor.press("Parts")
    editor.page.get_by_text("Mask it").click()
    editor.change(lambda: editor.press("mouth"))
    untraced = editor.pixels()
    editor.change(lambda: editor.press("Trace"))
    before, after = (
        np.abs(x[mouth].astype(int) - portrait.rgb[mouth]).mean()
        for x in (untraced, editor.pixels())
    )
    assert after < before
    traced = editor.pixels()
    editor.change(lambda: editor.press("Another variation"))
    assert changed(editor.pixels(), traced).any()


def test_dragging_a_mouth_corner_takes_its_pixels_along(editor, portrait):
    x, y = portrait.faces[0].contours["outer_lips"][0]
    editor.press("Reshape")
    handle = editor.page.get_by_label("Move left mouth corner")
    expect(handle).to_be_visible()
    editor.change(lambda: editor.drag([(x, y), (x - 4, y - 8), (x - 8, y - 16)]))
    column, row = round(x), round(y)
    arrived = editor.pixels()[row - 18 : row - 13, column - 10 : column - 5].astype(int)
    assert np.abs(arrived - portrait.rgb[row - 2 : row + 3, column - 2 : column + 3]).mean() < 8
    box = handle.bounding_box()
    assert (box["x"] + 12, box["y"] + 12) == pytest.approx(editor.on_screen((x - 8, y - 16)), abs=2)
    editor.change(lambda: editor.press("Undo"))
    assert np.array_equal(editor.pixels(), portrait)
    editor.change(lambda: handle.press("ArrowUp"))
    assert changed(editor.pixels(), portrait).any()


def test_drawing_goes_on_while_an_answer_is_late(editor, portrait):
    held = []
    editor.page.route("**/changes", lambda route: route.continue_() if held else held.append(route))
    editor.drag(CHEEK)
    editor.drag(BROW)
    editor.page.keyboard.press("Control+z")
    editor.page.keyboard.press("Control+z")
    editor.drag(BROW)
    held[0].continue_()
    editor.settle()
    difference = changed(editor.pixels(), portrait)
    assert difference[near(BROW, 8)].any()
    assert not difference[near(CHEEK, 30)].any()


def test_strokes_land_under_the_pointer_after_zoom_and_pan(editor, portrait):
    before = editor.on_screen((0, 0))
    editor.press("Zoom in")
    editor.page.keyboard.down("Space")
    editor.drag([(250, 250), (300, 290)])
    editor.page.keyboard.up("Space")
    assert editor.on_screen((0, 0)) != before
    assert np.array_equal(editor.pixels(), portrait)
    editor.draw("Mask", [(175, 312)])
    assert np.argwhere(changed(editor.pixels(), portrait)).mean(0) == pytest.approx(
        [312, 175], abs=1.5
    )


def test_the_eyedropper_takes_the_photos_colour(editor, portrait):
    editor.page.keyboard.press("i")
    editor.page.mouse.click(*editor.on_screen((256, 170)))
    picked = bytes.fromhex(editor.page.get_by_label("Brush colour").input_value()[1:])
    assert list(picked) == pytest.approx(portrait.rgb[170, 256], abs=2)


def test_one_finger_draws_and_two_zoom(visit, portrait, portrait_file):
    editor = visit(has_touch=True)
    editor.open(portrait_file)
    session = editor.page.context.new_cdp_session(editor.page)

    def touch(*moments):
        for index, fingers in enumerate([*moments, []]):
            kind = "touchMove" if index else "touchStart"
            points = [{"x": x, "y": y, "id": i} for i, (x, y) in enumerate(fingers)]
            session.send(
                "Input.dispatchTouchEvent",
                {"type": kind if fingers else "touchEnd", "touchPoints": points},
            )

    editor.change(lambda: touch(*([editor.on_screen(point)] for point in CHEEK)))
    drawn, width = editor.pixels(), editor.page.locator("#photo").bounding_box()["width"]
    assert changed(drawn, portrait)[near(CHEEK, 8)].any()
    touch([(500, 400), (600, 400)], [(475, 400), (625, 400)], [(450, 400), (650, 400)])
    assert np.array_equal(editor.pixels(), drawn)
    assert editor.page.locator("#photo").bounding_box()["width"] == pytest.approx(
        2 * width, rel=0.05
    )


def test_a_pen_draws_and_the_palm_beside_it_does_nothing(visit, portrait, portrait_file):
    editor = visit(has_touch=True)
    editor.open(portrait_file)
    session, ring = editor.page.context.new_cdp_session(editor.page), editor.page.locator("#ring")

    def pen(kind, point):
        x, y = editor.on_screen(point)
        held = {"button": "left", "buttons": int(kind != "mouseReleased"), "pointerType": "pen"}
        session.send("Input.dispatchMouseEvent", {"type": kind, "x": x, "y": y} | held)

    def palm(kind, *points):
        touches = [{"x": x, "y": y} for x, y in map(editor.on_screen, points)]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})

    palm("touchStart", BROW[0])
    pen("mousePressed", CHEEK[0])
    pen("mouseMoved", CHEEK[1])
    at_the_pen = ring.get_attribute("style")
    palm("touchMove", BROW[2])
    palm("touchEnd")
    assert ring.get_attribute("style") == at_the_pen
    pen("mouseMoved", CHEEK[2])
    editor.change(lambda: pen("mouseReleased", CHEEK[2]))
    difference = changed(editor.pixels(), portrait)
    assert difference[near(CHEEK[2:], 4)].any()
    assert not difference[~near(CHEEK, 22)].any()


def test_one_of_several_faces_can_be_chosen(visit, portrait, tmp_path):
    both = np.hstack([portrait.rgb, np.pad(portrait.rgb[::2, ::2], ((128, 128), (20, 20), (0, 0)))])
    fw.open(both).save(tmp_path / "two.png")
    editor = visit()
    editor.open(tmp_path / "two.png")
    editor.press("Face 2")
    editor.press("Reshape")
    editor.change(lambda: editor.page.get_by_label("Eye size").fill("1"))
    assert np.argwhere(changed(editor.pixels(), both))[:, 1].min() > 512


def test_the_hint_shows_once_and_every_control_has_a_name(editor):
    editor.press("Got it")
    editor.page.reload()
    expect(editor.page.locator("#name")).to_have_text("portrait.png")
    expect(editor.page.locator("#hint")).to_be_hidden()
    for tool in ("Colour", "Erase", "Parts", "Reshape"):
        editor.press(tool)
        for role in ("button", "slider", "radio", "checkbox"):
            named = editor.page.get_by_role(role, name=re.compile(r"\S"))
            assert named.count() == editor.page.get_by_role(role).count()
    editor.page.keyboard.press("?")
    expect(editor.page.get_by_role("dialog")).to_contain_text("Shift+Ctrl+Z")


def test_a_large_photo_shows_a_draft_in_place_until_the_result_comes(visit, portrait, tmp_path):
    turn = cv2.getRotationMatrix2D((256, 256), 25, 3) + np.array([[0, 0, 512]] * 2)
    large = fw.open(cv2.warpAffine(portrait.rgb, turn, (1536, 1536)))
    large.save(tmp_path / "large.png")
    editor, held, lips = visit(), [], large.faces[0].contours["outer_lips"]
    editor.open(tmp_path / "large.png")
    editor.draw("Mask", [*lips, lips[0]])
    spot = middle_of(large.faces[0].mask("lips"))
    editor.press("Colour")
    editor.page.locator("#color").fill("#2030c0")
    editor.page.route(
        "**/changes",
        lambda x: x.continue_() if x.request.post_data_json["draft"] else held.append(x),
    )
    with editor.page.expect_request(lambda x: "changes" in x.url and not x.post_data_json["draft"]):
        editor.drag([*lips[11:], spot])
    editor.page.mouse.move(0, 0)  # The strokes fade away.
    editor.page.wait_for_timeout(700)
    draft = editor.screen_color(spot)
    assert draft[2] > draft[0] + 40
    assert editor.pixels()[spot[::-1]].argmax() == 0  # Beneath it the lips are still red.
    editor.change(held.pop().continue_)
    assert np.abs(editor.screen_color(spot) - draft).max() < 20
    assert editor.page.locator("#draft").get_attribute("width") == "0"
    assert np.array_equal(editor.pixels(), fw.open(editor.export("Save picture", tmp_path)))
