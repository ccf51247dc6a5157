"""Time the editor beside a network of the released SC-FEGAN's size: python benchmarks/speed.py"""

import numpy as np
from released import released_pass
from timing import medians, portrait

import facewright as fw
from facewright import models
from facewright.editing.inputs import position_grid, stack_layers

ROUNDS = 15


def edit_of(photo, mask, find_faces=False):
    """One `fw.edit` call with all three layers."""
    sketch, color = np.zeros_like(mask), np.zeros((*mask.shape, 4), np.uint8)
    sketch[::16], color[:, ::24] = True, (180, 60, 40, 255)
    return lambda: fw.edit(photo.rgb if find_faces else photo, mask, sketch, color)


def main():
    released, weights = released_pass()
    upright, tilted = portrait(0), portrait(0.25)
    everything, color = np.ones((512, 512), bool), np.zeros((512, 512, 4), np.uint8)
    layers = stack_layers(upright.rgb, everything, ~everything, color, np.random.default_rng(0))
    inputs = {"layers": layers[None], "grid": position_grid(np.eye(3), layers.shape)[None]}
    mouth, hair = (upright.faces[0].mask(part) for part in ("mouth", "hair"))
    cases = {
        f"Released SC-FEGAN's layers ({weights / 1e6:.1f} M weights)": released,
        "Our network, 512 x 512": lambda: models.run("editor", **inputs),
        "`fw.edit`, mouth": edit_of(upright, mouth),
        "`fw.edit`, hair": edit_of(upright, hair),
        "`fw.edit`, hair, tilted face": edit_of(tilted, tilted.faces[0].mask("hair")),
        "`fw.edit`, everything": edit_of(upright, everything),
        "`fw.edit`, mouth, faces not yet found": edit_of(upright, mouth, find_faces=True),
        "`fw.edit`, hair, faces not yet found": edit_of(upright, hair, find_faces=True),
    }
    times = medians(cases, ROUNDS)
    yardstick = next(iter(times.values()))
    print("| Case | Median | Times faster |\n|---|---|---|")
    for name, seconds in times.items():
        print(f"| {name} | {1000 * seconds:.0f} ms | {yardstick / seconds:.1f} |")


if __name__ == "__main__":
    main()
