"""Remake the README's before, strokes and after with the shipped weights.

python docs/make_example.py
"""

from pathlib import Path

import numpy as np
from PIL import Image

import facewright as fw
from facewright.photo import layers

HEAD = np.s_[10:210, 125:325]


def main():
    photo = fw.open(fw.SAMPLE / "photo.png")
    mask = layers.read_mask(fw.SAMPLE / "mask.png", photo.size)
    sketch = layers.read_sketch(fw.SAMPLE / "sketch.png", photo.size)
    color = np.array(Image.open(fw.SAMPLE / "color.png").convert("RGBA"))
    drawn = np.where(mask[..., None], np.uint8(255), photo.rgb)
    drawn = np.where(color[..., 3:] * mask[..., None], color[..., :3], drawn)
    drawn[sketch & mask] = 0
    result = fw.edit(photo, mask, sketch, color)
    row = Image.fromarray(np.hstack([x[HEAD] for x in (photo.rgb, drawn, result.rgb)]))
    larger = row.resize((row.width * 3 // 2, row.height * 3 // 2), Image.Resampling.LANCZOS)
    larger.save(Path(__file__).with_name("example.webp"), quality=92)


if __name__ == "__main__":
    main()
