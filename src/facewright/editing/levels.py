"""Showing the networks a dim, hazy or strongly lit face with the contrast that they know."""

from dataclasses import dataclass

import cv2
import numpy as np

from facewright.arrays import Array
from facewright.editing import inputs
from facewright.face import Face, Photo
from facewright.face.boxes import FEATURE_AREA, framed, is_empty

# In about nine of ten training faces, each channel reaches at least this far down, and up.
BLACK, WHITE = np.array([35, 25, 25]), np.array([220, 190, 175])
GAINS = (1.2, 5.0)  # Any less is not worth the time, and any more is mostly noise.
SLACK = 4  # Levels that stretching may clip off.
SIDE = 96  # Of a sample, in pixels.


@dataclass(frozen=True)
class Levels:
    """A straight line for each of red, green and blue."""

    gain: Array
    offset: Array

    def stretch(self, rgb: Array) -> Array:
        """Uint8 RGB of the photo, as the networks get it."""
        return _mapped(rgb, self.gain, self.offset)

    def stretch_layers(self, layers: Array) -> Array:
        """The editor's `layers`, in which what is erased or unpainted stays 0."""
        layers = layers.copy()
        hole, painted = (layers[..., x.start].copy() for x in (inputs.MASK, inputs.PAINTED))
        for channels, given in ((inputs.PHOTO, ~hole), (inputs.COLOR, painted)):
            layers[..., channels] = cv2.copyTo(self.stretch(layers[..., channels]), given)
        return layers

    def restore(self, rgb: Array) -> Array:
        """The reverse of `stretch`."""
        return _mapped(rgb, 1 / self.gain, -self.offset / self.gain)


def levels_for(photo: Photo, face: Face, layers: Array) -> Levels | None:
    """None for an ordinary face. The window and the paint in its `layers` stay within range.

    Masked features count too: without its pupils, a pale face would pass for a hazy one.
    """
    if is_empty(box := framed(face, FEATURE_AREA, photo.rgb.shape)):
        return None
    sample = cv2.resize(photo.visible(box), (SIDE, SIDE), interpolation=cv2.INTER_NEAREST)
    low, high = _ends(cv2.blur(sample, (2, 2)))
    black, white = np.minimum(low, BLACK), np.maximum(high, WHITE)
    gain = np.clip((white - black) / np.maximum(high - low, 1), 1, GAINS[1])
    if gain.max() < GAINS[0]:
        return None
    offset = black - gain * low
    cells = layers[::4, ::4]
    shown = cells[cells[..., inputs.MASK.start] == 0][:, inputs.PHOTO]
    paint = layers[layers[..., inputs.PAINTED.start] > 0][:, inputs.COLOR]
    ends = _ends(np.vstack([(low, high), shown, paint]))
    # All channels hold back alike, since one bright colour would otherwise tint the face.
    moves = ends * gain + offset - ends
    room = np.where(moves > 0, 255 - ends, ends) + SLACK
    share = float((room / np.maximum(np.abs(moves), room)).min())
    gain = 1 + share * (gain - 1)
    return Levels(gain, share * offset) if gain.max() >= GAINS[0] else None


def _ends(colors: Array) -> Array:
    """Float (2, 3): the least and the greatest value of each channel."""
    planes = colors.reshape(-1, 3).T.copy()
    return np.array([planes.min(1), planes.max(1)], float)


def _mapped(rgb: Array, gain: Array, offset: Array) -> Array:
    table = np.clip(np.arange(256)[:, None] * gain + offset + 0.5, 0, 255).astype(np.uint8)
    return cv2.LUT(rgb, table[None])
