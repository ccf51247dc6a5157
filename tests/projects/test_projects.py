import io
import json
import zipfile

import cv2
import numpy as np
import pytest

import facewright as fw
from facewright.face import align
from facewright.projects import archive
from facewright.projects.steps import Paint, Recolor, Stroke
from facewright.projects.strokes import draw_layers, fill_outlines, outlines_of
from facewright.projects.workspace import Workspace

PHOTO = (fw.SAMPLE / "photo.png").read_bytes()


def packed(contents):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("project.json", json.dumps(contents))
        file.writestr("photo", PHOTO)
    return data.getvalue()


def test_a_format_1_project_opens(sample):
    """Written out in full: every later release must read this."""
    square = [[200, 30], [250, 30], [250, 60], [200, 60]]
    strokes = [
        {
            "tool": "mask",
            "size": 0,
            "paths": [[[300, 400], [340, 400], [340, 440], [300, 440]]],
            "filled": True,
        },
        {"tool": "color", "size": 8, "paths": [[[320, 420]]], "color": "#0000ff"},
        {"tool": "sketch", "size": 1, "paths": [[[300, 410], [340, 410]]]},
        {"tool": "erase-hints", "size": 4, "paths": [[[310, 410]]]},
        {"tool": "erase", "size": 4, "paths": [[[340, 440]]]},
    ]
    steps = [
        {
            "kind": "reshape",
            "points": sample.faces[0].points.tolist(),
            "amounts": {"smile": 0.5},
            "moves": [[[224, 128], [224, 126]]],
        },
        {"kind": "recolor", "outlines": [square], "color": "#b5482a"},
        {"kind": "paint", "seed": 3, "strokes": strokes},
    ]
    expected = fw.reshape(sample, smile=0.5, moves=[((224, 128), (224, 126))])
    hair = np.zeros((512, 512), bool)
    hair[30:61, 200:251] = True
    drawn = draw_layers([Stroke(**stroke) for stroke in strokes], (512, 512))
    expected = fw.edit(
        fw.recolor(expected, hair, "#b5482a"), drawn.hole, drawn.lines, drawn.paint, seed=3
    )
    assert np.array_equal(fw.render(packed({"format": 1, "steps": steps})), expected)
    assert [
        drawn.hole[410, 310],
        drawn.lines[410, 310],
        drawn.lines[410, 320],
        drawn.hole[440, 340],
    ] == [1, 0, 1, 0]


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        ({"format": 2, "steps": []}, "format 2"),
        ({"format": 1, "steps": [{"kind": "paint", "strokes": [], "seed": -1}]}, "seed"),
        ({"format": 1, "steps": [{"kind": "reshape", "points": [[0, 0]] * 155}]}, "not a face"),
        ([], "not a project"),
    ],
)
def test_a_wrong_project_is_refused(contents, cause):
    with pytest.raises(fw.FacewrightError, match=cause):
        fw.render(packed(contents))


def test_a_damaged_project_is_refused_or_whole(rng):
    whole = archive.Project(b"photo bytes", [Paint(kind="paint", strokes=[])])
    refused = 0
    for _ in range(400):
        data = bytearray(whole.to_bytes())
        data[rng.integers(len(data))] = rng.integers(256)
        try:
            assert archive.Project.read(bytes(data)) == whole
        except fw.FacewrightError:
            refused += 1
    assert refused > 100


def test_a_member_past_its_limit_is_not_unpacked(monkeypatch):
    monkeypatch.setattr(archive, "MAX_PHOTO_BYTES", 1000)
    with pytest.raises(fw.FacewrightError, match="limit of 1,000 bytes"):
        fw.render(packed({"format": 1, "steps": []}))


def test_outlines_fill_back_to_their_mask(portrait):
    lips = portrait.faces[0].mask("lips")
    outlines = [outline.tolist() for outline in outlines_of(lips)]
    assert (fill_outlines(outlines, (512, 512)) != lips).sum() < 0.01 * lips.sum()


def test_the_layers_box_is_the_holes_bounds(rng):
    for _ in range(60):
        strokes = [
            Stroke(tool="mask", size=rng.uniform(0, 41), paths=rng.uniform(5, 85, (1, 2, 2)))
            for _ in range(2)
        ]
        drawn = draw_layers(strokes, (120, 90))
        rows, columns = np.nonzero(drawn.hole)
        assert drawn.box == np.s_[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]


@pytest.mark.parametrize(
    "strokes",
    [
        [("sketch", 50)],
        [("mask", 50), ("erase", 50)],
        [("mask", -500)],
        [("mask", 5000)],
    ],
)
def test_a_step_that_leaves_no_mask_on_the_photo_changes_nothing(sample, strokes):
    drawn = [Stroke(tool=tool, size=20, paths=[[(at, at)]]) for tool, at in strokes]
    assert Workspace(sample).changes([Paint(kind="paint", strokes=drawn)], True) is None


def test_rectangles_add_up_to_the_picture_whatever_the_order_of_changes(rng):
    photo = fw.open(rng.integers(256, size=(90, 120, 3), dtype=np.uint8))
    pool = [
        Recolor(
            kind="recolor",
            outlines=[rng.uniform(-10, 120, (3, 2)).tolist()],
            color=f"#{n * 2_000_000:06x}",
        )
        for n in range(6)
    ]
    workspace, screen, steps = Workspace(photo), photo.rgb.copy(), []
    for turn in range(40):
        steps = steps[: rng.integers(len(steps) + 1)] + [
            pool[i] for i in rng.integers(6, size=rng.integers(3))
        ]
        if afresh := turn % 7 == 6:
            screen = photo.rgb.copy()
        if patch := workspace.changes(steps, afresh):
            screen[patch.box] = patch.rgb
        assert np.array_equal(screen, Workspace(photo).photo(steps))


def test_a_draft_lies_on_the_result_and_does_not_change_it(portrait):
    large = fw.open(cv2.resize(portrait.rgb, None, fx=3, fy=3))
    lips = large.faces[0].contours["outer_lips"].tolist()
    strokes = [Stroke(tool=x, size=40, paths=[lips], color="#2030c0") for x in ("mask", "color")]
    steps, workspace = [Paint(kind="paint", strokes=strokes)], Workspace(large)
    draft = workspace.draft(steps)
    result = workspace.changes(steps, afresh=True).on(large).rgb
    assert np.array_equal(result, Workspace(large).photo(steps))
    seen = align.warp(result, np.linalg.inv(draft.to_photo), draft.hole.shape[::-1])
    assert cv2.absdiff(seen, draft.rgb)[cv2.erode(draft.hole, np.ones((5, 5))) > 0].mean() < 6
    assert workspace.draft(steps) is None  # The result is known by now.


def test_a_photo_no_finer_than_the_networks_needs_no_draft(portrait):
    stroke = Stroke(tool="mask", size=30, paths=[[(256, 380)]])
    assert Workspace(portrait).draft([Paint(kind="paint", strokes=[stroke])]) is None
