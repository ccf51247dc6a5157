"""Measure the face models on held-out photos: python benchmarks/face_quality.py DATA"""

import argparse
import tempfile
from pathlib import Path

import cv2
import numpy as np

import facewright as fw
from facewright.face import align
from facewright.face.contours import CONTOURS, Region
from facewright.training.data import SURE_FACE, Faces, Scenes, read_rgb
from facewright.training.faces.augment import paint_over

MIDDLE = np.full(2, 255.5)


def face_at(photo, centre, reach):
    """The face found with its frame about at `centre` and about `reach` in half-width, or None."""
    for face in photo.faces:
        found, axis = align.frame_of(face.points)
        if np.hypot(*(found - centre)) < 0.35 * reach and 0.6 < np.hypot(*axis) / reach < 1.6:
            return face
    return None


def variants(rgb, rng):
    """Each is a changed portrait and the transform that the change applies."""

    def turned(angle):
        matrix = align.similarity(MIDDLE, 256 * np.array([np.cos(angle), np.sin(angle)]), 512)
        return align.warp(rgb, matrix, (512, 512), border=cv2.BORDER_CONSTANT), matrix

    painted = rgb.copy()
    paint_over(painted, MIDDLE, 256, rng)
    return {
        "portraits": (rgb, np.eye(3)),
        "sideways": turned(rng.choice([-1, 1]) * np.pi / 2),
        "tilted 20 to 60 degrees": turned(rng.choice([-1, 1]) * np.radians(rng.uniform(20, 60))),
        "72 px thumbnails": (
            cv2.resize(rgb, (72, 72), interpolation=cv2.INTER_AREA),
            align.zoom(72 / 512),
        ),
        "blurred": (cv2.GaussianBlur(rgb, (0, 0), 6), np.eye(3)),
        "grey": (cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), np.eye(3)),
        "painted over": (painted, np.eye(3)),
    }


def portraits(faces):
    errors, overlaps = {}, []
    inner = slice(CONTOURS["oval"].stop, None)
    for index, points in enumerate(faces.points):
        for name, (rgb, matrix) in variants(
            faces.photos[index], np.random.default_rng(index)
        ).items():
            face = face_at(fw.open(rgb), align.apply(matrix, MIDDLE), 256 * align.scale_of(matrix))
            found = align.apply(np.linalg.inv(matrix), face.points) if face else points * np.nan
            errors.setdefault(name, []).append(np.linalg.norm(found - points, axis=1)[inner].mean())
            if name == "portraits":
                wanted = faces.regions[index] == Region.HAIR
                hair = face.mask("hair") if face else np.zeros_like(wanted)
                overlaps.append([(hair & wanted).sum(), (hair | wanted).sum()])
    for name, values in errors.items():
        print(
            f"{name}: {np.isfinite(values).mean():.1%} found, "
            f"points off by {np.nanmean(values):.1f} px"
        )
    shared, either = np.array(overlaps).T
    each = shared[either > 0] / either[either > 0]
    print(
        f"hair IoU: {shared.sum() / either.sum():.3f} pooled, "
        f"{each.mean():.3f} mean, {np.median(each):.3f} median"
    )


def groups(faces, scenes):
    """Twelve portraits of mixed sizes on each of a number of scenes."""
    rng, found = np.random.default_rng(0), []
    backdrops = [
        rgb for rgb, frames in zip(scenes.photos, scenes.frames, strict=True) if not len(frames)
    ]
    for first, backdrop in zip(range(0, len(faces) - 11, 12), backdrops, strict=False):
        rgb, places = cv2.resize(backdrop, (1000, 750)), []
        for slot in range(12):
            size, (y, x) = int(rng.integers(60, 240)), np.array(divmod(slot, 4)) * 250
            small = cv2.resize(
                faces.photos[first + slot], (size, size), interpolation=cv2.INTER_AREA
            )
            rgb[y : y + size, x : x + size] = small
            places.append((np.array([x, y]) + size / 2, size / 2))
        photo = fw.open(rgb)
        found += [face_at(photo, *place) is not None for place in places]
    print(f"group collages: {np.mean(found):.1%} of {len(found)} found")


def everyday(scenes):
    found, false = [], []
    for rgb, frames in zip(scenes.photos, scenes.frames, strict=True):
        photo = fw.open(rgb)
        if not len(frames):
            false.append(bool(photo.faces))
        for frame in frames[frames[:, 4] >= SURE_FACE]:
            reach = np.hypot(*frame[2:4])
            found.append((reach, face_at(photo, frame[:2], reach) is not None))
    reach, hit = np.array(found).T
    for name, chosen in (("all", reach > 0), ("from about 20 px wide", reach >= 20)):
        print(f"faces in scenes, {name}: {hit[chosen].mean():.1%} of {chosen.sum()} found")
    print(f"scenes with no face: a false one in {sum(false)} of {len(false)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    scenes = Scenes(data, "val")
    with tempfile.TemporaryDirectory() as cache:
        faces = Faces(data, "val", Path(cache))
        portraits(faces)
        groups(faces, scenes)
    everyday(scenes)
    if studio := [len(fw.open(read_rgb(file)).faces) == 1 for file in data.glob("pairs/*")]:
        print(f"studio portraits: exactly one face in {sum(studio)} of {len(studio)}")


if __name__ == "__main__":
    main()
