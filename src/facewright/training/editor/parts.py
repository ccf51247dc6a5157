"""A label for every pixel of a training face: its regions, with the features drawn over them."""

import cv2
import numpy as np

from facewright.arrays import Array
from facewright.face.contours import Region, feature_mask, iris_discs

BROWS, EYES, IRISES, MOUTH, LIPS, PUPILS, TEETH = range(len(Region), len(Region) + 7)
PART_COUNT = TEETH + 1
PUPIL = 0.38  # Of the iris's radius.


def label_parts(regions: Array, points: Array) -> Array:
    """Uint8 (H, W). `EYES` ends up as the whites and `MOUTH` as the gap between the lips."""
    parts = regions.copy()
    skin = regions == Region.SKIN
    order = {"brows": BROWS, "eyes": EYES, "irises": IRISES, "mouth": MOUTH, "lips": LIPS}
    for name, label in order.items():
        parts[feature_mask(points, regions.shape, name) & skin] = label
    return parts


def with_details(parts: Array, photo: Array, points: Array) -> Array:
    """`parts` with pupils and teeth, which are learned apart but never painted apart."""
    detailed, mouth = parts.copy(), parts == MOUTH
    detailed[(parts == IRISES) & iris_discs(points, parts.shape, PUPIL)] = PUPILS
    if mouth.any() and (skin := parts == Region.SKIN).any():
        green = photo[..., 1]  # Teeth are light in green, where the tongue and gums are dark.
        detailed[mouth & (green > 0.75 * green[skin].mean())] = TEETH
    return detailed


def grow(mask: Array, radius: int) -> Array:
    """Dilate a bool mask by a disc, or erode it when `radius` is negative."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * abs(radius) + 1,) * 2)
    return (cv2.dilate if radius > 0 else cv2.erode)(mask.view(np.uint8), disc).view(bool)


def smooth_noise(rng: np.random.Generator, shape: tuple[int, ...], cell: int) -> Array:
    """Float32 (H, W) of about unit variance, with blobs about `cell` pixels wide."""
    coarse = rng.standard_normal((shape[0] // cell + 2, shape[1] // cell + 2), np.float32)
    return cv2.resize(coarse, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)
