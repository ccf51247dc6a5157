"""From the parser's small probability maps to masks of one person at the photo's size."""

import cv2
import numpy as np

from facewright.arrays import Array
from facewright.face import align
from facewright.face.contours import Region, fill
from facewright.face.guided import guided_filter

DETAIL = 3  # Masks follow the photo's edges at up to this many times the map's resolution.
_HEAD = [Region.SKIN, Region.HAIR, Region.GLASSES, Region.HAT, Region.EAR, Region.NECK]


def own_regions(chances: Array, points: Array, others: list[Array]) -> Array:
    """`chances` (h, w, 9), zeroed where they belong to another person or are cut off from this one.

    `points` and each of `others` are a face's contour points, in the map's pixels.
    """

    def distance(face: Array) -> Array:
        outside = ~fill(face, chances.shape, "oval")
        return cv2.distanceTransform(outside.view(np.uint8), cv2.DIST_L2, 3)

    own = distance(points)
    head = chances[..., _HEAD].sum(2) > 0.3
    for other in others:
        head &= own <= distance(other)
    _, pieces = cv2.connectedComponents(head.view(np.uint8))
    attached = np.isin(pieces, pieces[head & (own < 4)])
    kept = chances * cv2.dilate(attached.view(np.uint8), np.ones((3, 3), np.uint8))[..., None]
    kept[own > 0.1 * len(own), Region.SKIN] = 0
    return kept


def region_mask(rgb: Array, chances: Array, to_map: Array, region: Region) -> Array:
    """Bool, the size of `rgb`: where `region` is likely, with its outline drawn to nearby edges."""
    rows, columns = align.footprint(to_map, chances.shape[1::-1], rgb.shape)
    crop, to_map = rgb[rows, columns], to_map @ align.shift(columns.start, rows.start)
    scale = min(1.0, DETAIL * align.scale_of(to_map))
    size = (max(1, round(crop.shape[1] * scale)), max(1, round(crop.shape[0] * scale)))
    from_map = align.zoom(scale) @ np.linalg.inv(to_map)
    chance = align.warp(chances[..., region].copy(), from_map, size, border=cv2.BORDER_CONSTANT)
    guide = align.warp(crop, align.zoom(scale), size).astype(np.float32) / 255
    chance = guided_filter(chance, guide, max(1, round(2 * align.scale_of(from_map))), 1e-3)
    mask = np.zeros(rgb.shape[:2], bool)
    mask[rows, columns] = align.warp(chance, align.zoom(1 / scale), crop.shape[1::-1]) > 0.45
    return mask
