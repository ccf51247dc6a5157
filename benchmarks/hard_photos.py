"""Edit faces that are unlike the training photos: python benchmarks/hard_photos.py DATA"""

import argparse
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
from editor_quality import psnr

import facewright as fw
from facewright.training.editor.parts import grow

CHANGES = {
    "as taken": lambda rgb: rgb,
    "soft": lambda rgb: cv2.GaussianBlur(rgb, (0, 0), 2),
    "dim": lambda rgb: 0.3 * rgb,
    "hazy": lambda rgb: 0.5 * rgb + 105,
    "in orange light": lambda rgb: rgb * (1, 0.7, 0.3),
    "sepia": lambda rgb: rgb.mean(2, keepdims=True) * (0.9, 0.8, 0.6) + (25, 12, 8),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--count", type=int, help="use only the first faces")
    arguments = parser.parse_args()
    scores, left = defaultdict(list), np.indices((512, 512))[1] < 256
    for path in sorted((arguments.data / "faces/val").iterdir())[: arguments.count]:
        photo = fw.open(path)
        face = photo.faces[0]
        mask = grow(face.mask("eyes") & left | face.mask("mouth"), 12)
        sketch = fw.trace(photo, mask)
        for name, change in CHANGES.items():
            rgb = np.rint(change(photo.rgb)).astype(np.uint8)
            scores[name].append(psnr(fw.edit(rgb, mask, sketch).rgb, rgb, mask))
    for name, values in scores.items():
        print(f"In-mask PSNR, {name}: {np.mean(values):.2f} dB")


if __name__ == "__main__":
    main()
