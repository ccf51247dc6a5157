"""What `facewright evaluate upscaler` leaves out: python benchmarks/upscaler_quality.py DATA

DATA holds pairs/NAME-neutral.* and pairs/NAME-smiling.*, 600 x 800, and faces/val.
"""

import argparse
from pathlib import Path

import numpy as np
from PIL import Image

import facewright as fw
from facewright.training.evaluation import measures
from facewright.training.evaluation.reports import Report
from facewright.training.upscaler.degrading import typically_spoiled


def resized(photo, width, kind=Image.Resampling.BICUBIC):
    image = Image.fromarray(np.asarray(photo))
    return np.asarray(image.resize((width, width * image.height // image.width), kind))


def psnr(result, sharp):
    return measures.psnr(measures.luma(np.asarray(result)), measures.luma(sharp))


def studio(path, add, perception, model):
    """One person's neutral photo at three scales, always from 60 x 80 pixels."""
    for scale in (4, 10, 8):
        sharp = resized(fw.open(path), 60 * scale, Image.Resampling.LANCZOS)
        small = fw.open(resized(sharp, 60))
        if scale != 8:
            gain = psnr(fw.upscale(small, scale, 0, model=model), sharp) - psnr(
                resized(small, 60 * scale), sharp
            )
            add((f"x{scale}, detail 0",), {"PSNR over bicubic": gain})
            continue
        x, y, width, height = fw.open(sharp).faces[0].box
        face = np.s_[y : y + height, x : x + width]
        wanted = perception.features(sharp[face])
        smiling = path.with_name(path.name.replace("neutral", "smiling"))
        for name, reference in (
            ("x8, the face", None),
            ("x8, the face, with a reference", smiling),
        ):
            result = fw.upscale(small, 8, reference=reference, model=model).rgb[face]
            lpips = perception.lpips(perception.features(result), wanted)
            add((name,), {"PSNR": psnr(result, sharp[face]), "LPIPS": lpips})


def spoiled(path, rng, methods, add, perception):
    """One face from 128 x 128 with blur, noise and JPEG."""
    sharp = fw.open(path)
    small, wanted = typically_spoiled(sharp.rgb, rng), perception.features(sharp.rgb)
    irises = sharp.faces[0].mask("irises")
    for name, method in methods.items():
        result = np.asarray(method(small))
        figures = {
            "PSNR": psnr(result, sharp.rgb),
            "LPIPS": perception.lpips(perception.features(result), wanted),
        }
        if irises.any():
            colors = (x[irises].mean(0, keepdims=True) for x in (result, sharp.rgb))
            figures["Iris CIE76"] = measures.cie76(*colors)[0]
        add((f"x4, spoiled, {name}",), figures)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--esrgan", type=Path, help="the folder of Real-ESRGAN's .param and .bin")
    parser.add_argument("--model", type=Path, help="an exported upscaler")
    parser.add_argument("--count", type=int, default=30, help="of the validation faces")
    arguments = parser.parse_args()
    report, perception = Report(("Case",), (), {}), measures.Perception(None)
    methods = {
        "bicubic": lambda small: resized(small, 512),
        "ours": lambda small: fw.upscale(small, model=arguments.model),
    }
    if arguments.esrgan:
        from esrgan import esrgan

        methods["Real-ESRGAN"] = esrgan(arguments.esrgan)
    for path in sorted((arguments.data / "pairs").glob("*-neutral.*")):
        studio(path, report.add, perception, arguments.model)
    for index, path in enumerate(
        sorted((arguments.data / "faces/val").iterdir())[: arguments.count]
    ):
        spoiled(path, np.random.default_rng(index), methods, report.add, perception)
    print(report.table())


if __name__ == "__main__":
    main()
