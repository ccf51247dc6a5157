"""Eight clients edit for ten minutes on loopback: python benchmarks/soak.py [--minutes M]

Half use the page's routes and half /api/edit, on photos of changing size. Linux only.
"""

import argparse
import re
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import httpx
import numpy as np
from timing import photo_of

import facewright as fw

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "page"))
from driver import Server

CLIENTS = 8


def work(number, address, photos, deadline):
    """Returns how many answers had each status."""
    rng, answers = np.random.default_rng(number), Counter()
    hooks = {"response": [lambda response: answers.update([response.status_code])]}
    with httpx.Client(base_url=address, timeout=None, trust_env=False, event_hooks=hooks) as client:
        while time.monotonic() < deadline:
            size, file = photos[rng.integers(len(photos))]
            paths = rng.uniform(0.3, 0.7, (5, 3, 2)) * size
            if number % 2:
                mask = cv2.polylines(
                    np.zeros(size[::-1], np.uint8), paths[:1].astype(int), False, 255, 30
                )
                client.post("api/edit", files={"photo": file, "mask": fw.open(mask).encoded("PNG")})
                continue
            place = "page/photos/" + client.post("page/photos", files={"file": file}).json()["id"]
            for count in range(1, len(paths) + 1):
                strokes = [{"tool": "mask", "size": 30, "paths": paths[:count].tolist()}]
                client.post(
                    f"{place}/changes", json={"steps": [{"kind": "paint", "strokes": strokes}]}
                )
            client.delete(place)
    return answers


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    seconds = 60 * parser.parse_args().minutes
    photos = [((4 * n, 3 * n), photo_of(4 * n, 3 * n).encoded("JPEG")) for n in range(100, 500, 50)]
    with Server() as server, ThreadPoolExecutor(CLIENTS) as pool:
        deadline, memory = time.monotonic() + seconds, []
        clients = [pool.submit(work, n, server.address, photos, deadline) for n in range(CLIENTS)]
        for _ in range(10):
            time.sleep(seconds / 10)
            memory.append(int(re.search(r"VmRSS:\s*(\d+)", server.status())[1]) // 1000)
        answers = sum((client.result() for client in clients), Counter())
    print(f"Answers by status: {dict(answers)}\nThe server's megabytes at each tenth: {memory}")
    sys.exit(max(answers) >= 400)


if __name__ == "__main__":
    main()
