"""Time `fw.upscale` beside Real-ESRGAN: python benchmarks/upscaler_speed.py --esrgan FOLDER"""

import argparse
from functools import partial
from pathlib import Path

import cv2
from timing import medians, portrait

import facewright as fw


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--esrgan", type=Path, help="the folder of its .param and .bin")
    folder = parser.parse_args().esrgan
    methods = {"fw.upscale": fw.upscale}
    if folder:
        from esrgan import esrgan

        methods["Real-ESRGAN"] = esrgan(folder)
    for side, rounds in ((128, 15), (384, 5)):
        rgb = cv2.resize(portrait(0.1).rgb, (side, side), interpolation=cv2.INTER_AREA)
        times = medians({name: partial(method, rgb) for name, method in methods.items()}, rounds)
        line = ", ".join(f"{name} {1000 * seconds:.0f} ms" for name, seconds in times.items())
        ratio = f"; {times['Real-ESRGAN'] / times['fw.upscale']:.1f} times faster" if folder else ""
        print(f"{side} x {side}: {line}{ratio}")


if __name__ == "__main__":
    main()
