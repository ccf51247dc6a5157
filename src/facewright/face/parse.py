"""Reading one face with the parser network: is it a face, where are its contours and regions."""

import numpy as np

from facewright import models
from facewright.arrays import Array
from facewright.face import align, detect

SIZE = 160
MARGIN, WIDE_MARGIN = 1.05, 1.9  # A crop's width over the face frame's.
PROPOSAL_SCORE = 0.35
EVIDENCE = 2.5  # What the two networks' logits must add up to for a face.


def find_points(photo: Array) -> list[tuple[Array, float]]:
    """Contour points (155, 2) and a score in 0.5..1 for each face in an RGB photo."""
    found = []
    frames = np.empty((0, 4))
    for *frame, chance in detect.propose(photo, PROPOSAL_SCORE):
        if _is_piece(np.array(frame), frames):
            continue
        logit, points = _read(photo, np.array(frame[:2]), np.array(frame[2:]))
        if logit < -1.5:
            continue
        logit, points = _read(photo, *align.frame_of(points))
        evidence = logit + np.log(chance / (1.0001 - chance)) - EVIDENCE
        exact = np.concatenate(align.frame_of(points))
        if evidence > 0 and not _is_piece(exact, frames):
            found.append((points, float(1 / (1 + np.exp(-evidence)))))
            frames = np.vstack([frames, exact])
    return found


def _is_piece(frame: Array, found: Array) -> bool:
    """Whether `frame` is centred on a face already found: the same face again, or a part of it."""
    apart = np.linalg.norm(found[:, :2] - frame[:2], axis=1)
    return bool(np.any(apart < 0.5 * np.hypot(found[:, 2], found[:, 3])))


def _read(photo: Array, centre: Array, axis: Array) -> tuple[float, Array]:
    matrix = align.similarity(centre, axis * MARGIN, SIZE)
    logit, points, _ = models.run("parser", photo=align.warp(photo, matrix, (SIZE, SIZE))[None])
    return float(logit[0]), align.apply(np.linalg.inv(matrix), points[0])


def read_regions(photo: Array, points: Array) -> tuple[Array, Array]:
    """Each region's probability around a face, float32 (h, w, 9), and the transform to that map.

    A close crop gives the detail, and a wide one the long hair that leaves the frame.
    """
    centre, axis = align.frame_of(points)
    side = round(SIZE * WIDE_MARGIN / MARGIN)
    to_map = align.similarity(centre, axis * WIDE_MARGIN, side)

    def look(margin: float) -> Array:
        matrix = align.similarity(centre, axis * margin, SIZE)
        crop = align.warp(photo, matrix, (SIZE, SIZE))
        plain, mirrored = models.run("parser", photo=np.stack([crop, crop[:, ::-1]]))[2]
        logits = np.ascontiguousarray((plain + mirrored[..., ::-1]).transpose(1, 2, 0)) / 2
        return align.warp(logits, to_map @ np.linalg.inv(matrix) @ align.zoom(2), (side, side))

    inset = SIZE / 2 - np.abs(np.arange(side) - (side - 1) / 2)
    close = np.clip(np.minimum.outer(inset, inset) / 6, 0, 1).astype(np.float32)[..., None]
    logits = close * look(MARGIN) + (1 - close) * look(WIDE_MARGIN)
    odds = np.exp(logits - logits.max(2, keepdims=True))
    return odds / odds.sum(2, keepdims=True), to_map
