"""What the speed benchmarks share."""

import statistics
import time

import cv2
import numpy as np

import facewright as fw
from facewright.face import align


def portrait(tilt):
    """The sample's face, filling a 512 x 512 photo. A tilted one must be resampled to be edited."""
    sample = fw.open(fw.SAMPLE / "photo.png")
    turn = align.similarity(np.full(2, 255.5), 256 * np.array([np.cos(tilt), np.sin(tilt)]), 512)
    return fw.open(align.warp(sample.rgb, turn @ sample.faces[0].to_frame, (512, 512)))


def photo_of(width, height, rows=1, columns=1):
    """A grid of heads that fills the photo's height, which is the most that a face can cost."""
    head = cv2.resize(portrait(0.1).rgb, (height // rows,) * 2)
    heads = np.tile(head, (rows, columns, 1))
    side, below = width - heads.shape[1], height - len(heads)
    return fw.open(
        cv2.copyMakeBorder(heads, 0, below, side // 2, side - side // 2, cv2.BORDER_REPLICATE)
    )


def medians(cases, rounds):
    """Each case's median seconds. They run in turns, so that a busy moment slows all alike."""
    times = {name: [] for name in cases}
    for _ in range(rounds + 1):
        for name, case in cases.items():
            start = time.perf_counter()
            case()
            times[name].append(time.perf_counter() - start)
    return {name: statistics.median(values[1:]) for name, values in times.items()}
