"""Draw the paper's kinds of edit, to judge by eye: python benchmarks/gallery.py PHOTO... -o FOLDER

The photos are aligned 512 x 512 faces. Each edit gets a sheet: the strokes above, the result below.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

import facewright as fw
from facewright.training.editor.parts import grow

SHAPE = (512, 512)
BROWN, GOLD, GREEN, RUBY = (84, 56, 38), (215, 175, 80), (88, 120, 78), (170, 25, 50)


def drawn(*paths, width=1):
    """Bool: lines along the paths, or with no `width`, what they enclose."""
    canvas, paths = np.zeros(SHAPE, np.uint8), [np.rint(path).astype(np.int32) for path in paths]
    if width:
        return cv2.polylines(canvas, paths, False, 1, width).view(bool)
    for path in paths:
        cv2.fillPoly(canvas, [path], 1)
    return canvas.view(bool)


def arc(centre, radii, start=0, stop=360):
    turn = np.radians(np.linspace(start, stop, 40))
    return centre + np.c_[np.cos(turn), np.sin(turn)] * radii


def painted(*dabs):
    layer = np.zeros((*SHAPE, 4), np.uint8)
    for where, color in dabs:
        layer[where] = (*color, 255)
    return layer


def usual_color(photo, part):
    area = photo.faces[0].mask(part)
    return np.median(photo.rgb[area], axis=0) if area.sum() > 3000 else BROWN


def teeth(photo, contours):
    lips = contours["outer_lips"]
    middle, half = (lips[0] + lips[10]) / 2, 1.08 * abs(lips[10, 0] - lips[0, 0]) / 2
    upper = middle + np.c_[np.linspace(-half, half, 7), [0, -5, -10, -7, -10, -5, 0]]
    curves = [arc(middle, (half, depth), 0, 180) for depth in (3, 24, 38)]
    sketch = drawn(upper, *curves)
    return grow(drawn(lips, upper, curves[2], width=0), 12), sketch, None


def nose_and_jaw(photo, contours):
    nose, jaw = contours["nose"], contours["oval"][9:28]
    narrow = nose.mean(0) + (nose - nose.mean(0)) * (0.8, 0.95)
    slim = jaw + np.sin(np.linspace(0, 2 * np.pi, len(jaw)))[:, None] * (-12, 0)
    mask = grow(drawn(nose, width=0), 10) | drawn(jaw, slim, width=44)
    return mask, drawn(narrow[4:13], slim), None


def eye_color(photo, contours):
    irises = photo.faces[0].mask("irises")
    return grow(irises, 2), None, painted((grow(irises, -2), GREEN))


def new_eyes(photo, contours):
    eyes = [contours[f"{side}_eye"] for side in ("left", "right")]
    wider = [eye.mean(0) + (eye - eye.mean(0))[[*range(16), 0]] * (1.05, 1.3) for eye in eyes]
    brows = [contours[f"{side}_brow"][[*range(10), 0]] - (0, 4) for side in ("left", "right")]
    return grow(drawn(*wider, *brows, width=0), 12), drawn(*wider, *brows), None


def long_hair(photo, contours):
    oval, strands, mask = contours["oval"], [], np.zeros(SHAPE, bool)
    for temple, side in ((oval[6], 1), (oval[30], -1)):
        down = np.linspace(0, 1, 30)[:, None]
        fall = temple + down * (0, 500 - temple[1]) - (0, 30) + np.sin(4 * down) * (10 * side, 0)
        locks = [fall + (side * x * (0.55 + 0.6 * down)) * (1, 0) for x in (4, 22, 42, 66)]
        mask |= drawn(*locks, width=44)
        strands += locks
    dabs = drawn(*strands[1::4], *strands[2::4], width=6)
    return mask, drawn(*strands), painted((dabs, usual_color(photo, "hair")))


def new_hair(photo, contours):
    oval = contours["oval"]
    middle, half = (oval[7] + oval[29]) / 2, abs(oval[7, 0] - oval[29, 0]) / 2
    rise = middle[1] - oval[0, 1]
    rims = [arc(middle, (half + x, rise + y), 180, 360) for x, y in ((-4, -8), (30, 95))]
    between = [rims[0] + share * (rims[1] - rims[0]) for share in (0.3, 0.55, 0.8)]
    strands = [line[start : start + 9] for line in between for start in (3, 15, 27)]
    mask = grow(drawn(np.vstack([rims[0], rims[1][::-1]]), width=0), 14)
    color = painted((drawn(between[1][6:34], width=8), BROWN))
    return mask | grow(photo.faces[0].mask("hair"), 8), drawn(*rims, *strands), color


def earring(photo, contours):
    lobe = contours["oval"][10] + (8, 24)
    ring = arc(lobe, (11, 20))
    return drawn(ring, width=20), drawn(ring), painted((drawn(ring, width=3), GOLD))


def drop_earring(photo, contours):
    lobe = contours["oval"][10] + (8, 6)
    lines = arc(lobe, 5), lobe + np.array([(0, 5), (0, 14)]), arc(np.add(lobe, (0, 27)), (9, 13))
    color = painted((drawn(*lines[:2], width=3), GOLD), (drawn(lines[2], width=0), RUBY))
    return drawn(*lines, width=24), drawn(*lines), color


def no_glasses(photo, contours):
    eyes = [contours[f"{side}_eye"][[*range(16), 0]] for side in ("left", "right")]
    mask = photo.faces[0].mask("glasses") | drawn(*eyes, width=50)
    return grow(mask, 8), drawn(*eyes, *(contours[f"{x}_brow"] for x in ("left", "right"))), None


def blemish(photo, contours):
    cheek = (contours["left_eye"].mean(0) + contours["oval"][24]) / 2
    return drawn(arc(cheek, 16), arc(contours["oval"][0] + (0, 30), 14), width=0), None, None


def from_nothing(photo, contours):
    face, everything = photo.faces[0], np.ones(SHAPE, bool)
    stripes = np.indices(SHAPE).sum(0) % 48 < 12
    dabs = [(face.mask(part) & stripes, usual_color(photo, part)) for part in ("skin", "hair")]
    return everything, fw.trace(photo, everything), painted(*dabs)


EDITS = (teeth, nose_and_jaw, eye_color, new_eyes, long_hair, new_hair, earring, drop_earring)
EDITS += (no_glasses, blemish, from_nothing)


def shown(photo, mask, sketch, color):
    picture = np.where(mask[..., None], photo.rgb // 4 + 190, photo.rgb)
    if color is not None:
        picture = np.where(color[..., 3:] > 0, color[..., :3], picture)
    return picture if sketch is None else picture * ~sketch[..., None]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, nargs="+")
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--model", type=Path, help="an exported editor; by default the shipped one")
    arguments = parser.parse_args()
    arguments.output.mkdir(parents=True, exist_ok=True)
    photos = [fw.open(path) for path in arguments.photos]
    for edit in EDITS:
        columns = []
        for photo in photos:
            layers = edit(photo, photo.faces[0].contours)
            result = fw.edit(photo, *layers, model=arguments.model)
            columns.append(np.vstack([shown(photo, *layers), result.rgb]))
        Image.fromarray(np.hstack(columns)).save(arguments.output / f"{edit.__name__}.png")


if __name__ == "__main__":
    main()
