"""Remake the README's before, strokes and after with the shipped weights.

python docs/make_example.py
"""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image

import facewright as fw
from facewright.photo import layers

HEAD = np.s_[10:210, 125:325]


def main():
    photo = fw.open(fw.SAMPLE / "photo.png")
    mask = layers.read_mask(fw.SAMPLE / "mask.png", photo.size).astype(np.uint8)
    sketch = layers.read_sketch(fw.SAMPLE / "sketch.png", photo.size).astype(np.uint8)
    color = np.array(Image.open(fw.SAMPLE / "color.png").convert("RGBA"))
    # The sample's own layers redraw the lips. These add a streak to the hair.
    streak = np.array([[214, 30], [222, 42], [238, 54], [256, 64], [266, 78]])
    cv2.polylines(mask, [streak], False, 1, 17)
    cv2.polylines(color, [streak], False, (170, 70, 40, 255), 4)
    cv2.polylines(sketch, [streak + np.array([4, -3]), streak + np.array([-3, 4])], False, 1)
    drawn = np.where(mask[..., None], np.uint8(255), photo.rgb)
    drawn = np.where(color[..., 3:] * mask[..., None], color[..., :3], drawn)
    drawn[(sketch & mask) > 0] = 0
    result = fw.edit(photo, mask, sketch, color)
    row = Image.fromarray(np.hstack([x[HEAD] for x in (photo.rgb, drawn, result.rgb)]))
    larger = row.resize((row.width * 3 // 2, row.height * 3 // 2), Image.Resampling.LANCZOS)
    larger.save(Path(__file__).with_name("example.webp"), quality=92)


if __name__ == "__main__":
    main()
