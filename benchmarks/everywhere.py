"""Time every job through every interface, with peak memory: python benchmarks/everywhere.py

Each figure is from a file's bytes to a result, in a process of its own. The CLI's includes its
start; Python's and HTTP's are taken after one small call has loaded the models. Linux only.
"""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx
import numpy as np
from timing import photo_of

import facewright as fw

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "page"))
from driver import Server

SIZES = {"0.3": (640, 480), "4": (2304, 1728), "40": (7296, 5472)}
GRIDS = {1: (1, 1), 20: (4, 5)}
JOBS = ("open", "faces", "edit", "recolor", "trace", "reshape", "upscale", "save")

# Run with a job's name. Python's jobs start from an opened photo whose faces are found.
PYTHON = """
import sys, time, facewright as fw
jobs = {
    "open": lambda: fw.open(name + ".jpg"),
    "faces": lambda: photo.faces,
    "edit": lambda: fw.edit(photo, mask),
    "recolor": lambda: fw.recolor(photo, photo.faces[0].mask("hair"), "teal"),
    "trace": lambda: fw.trace(photo, mask),
    "reshape": lambda: fw.reshape(photo, smile=0.5),
    "upscale": lambda: fw.upscale(photo, float(sys.argv[2])),
    "save": lambda: photo.save("out.jpg", overwrite=True),
}
for name in ("warm", "photo"):
    photo = fw.open(name + ".jpg")
    mask = None if sys.argv[1] in ("open", "faces", "save") else photo.faces[0].mask("mouth")
    start = time.perf_counter()
    jobs[sys.argv[1]]()
print(time.perf_counter() - start)
"""
COMMAND = "from facewright.cli import main; main()"
PEAK = "import atexit; atexit.register(lambda: print(open('/proc/self/status').read()))\n"


def cell(seconds, status):
    return f"{seconds:.2f} s, {int(re.search(r'VmHWM:.*?([0-9]+)', status)[1]) / 1000:.0f} MB"


def timed(code, arguments, folder):
    start, command = time.perf_counter(), [sys.executable, "-c", PEAK + code, *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    return time.perf_counter() - start, done.stdout


def through_python(job, scale, folder):
    output = timed(PYTHON, [job, scale], folder)[1]
    return cell(float(output.split()[0]), output)


def through_cli(job, scale, folder):
    options = {
        "edit": ["--mask", "photo.png"],
        "recolor": ["--part", "hair", "--to", "teal"],
        "upscale": ["--scale", scale],
    }
    if job != "faces" and job not in options:
        return ""
    more = [*options[job], "-o", "out.jpg", "--overwrite"] if job in options else []
    return cell(*timed(COMMAND, [job, "photo.jpg", *more], folder))


def through_http(job, scale, folder):
    if job in ("open", "save"):
        return ""
    fields = {"format": "jpeg", "color": "teal", "smile": 0.5, "scale": scale}
    fields = {"part": "hair", **fields} if job == "recolor" else {**fields, "color": None}
    with Server() as server, httpx.Client(timeout=None, trust_env=False) as client:
        for name in ("warm", "photo"):
            files = {"photo": (folder / f"{name}.jpg").read_bytes()}
            files |= {"mask": (folder / f"{name}.png").read_bytes()} if job != "recolor" else {}
            data, start = {k: v for k, v in fields.items() if v}, time.perf_counter()
            client.post(f"{server.address}api/{job}", files=files, data=data).raise_for_status()
        return cell(time.perf_counter() - start, server.status())


def write(photo, folder, name):
    """The photo, and a mask over its first mouth."""
    photo.save(folder / f"{name}.jpg", overwrite=True)
    mask = fw.open(folder / f"{name}.jpg").faces[0].mask("mouth") * np.uint8(255)
    fw.open(mask).save(folder / f"{name}.png", overwrite=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=SIZES, help="in megapixels")
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=JOBS)
    parser.add_argument("--faces", nargs="+", type=int, choices=GRIDS, default=GRIDS)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        write(photo_of(200, 150), folder := Path(name), "warm")
        print(f"--help: {cell(*timed(COMMAND, ['--help'], folder))}\n")
        print("| MP | Faces | Job | Python | CLI | HTTP |\n" + "|---" * 6 + "|")
        for size in arguments.sizes:
            scale = 1.5 if size == "40" else 2  # Twice would pass the pixel limit.
            for count in arguments.faces:
                write(photo_of(*SIZES[size], *GRIDS[count]), folder, "photo")
                for job in arguments.jobs:
                    ways = (through_python, through_cli, through_http)
                    cells = " | ".join(way(job, scale, folder) for way in ways)
                    print(f"| {size} | {count} | {job} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
