"""Learning the dictionary of patch pairs, by k-means that runs alongside the network."""

import numpy as np
import torch
from torch import Tensor

from facewright.upscaling import structure
from facewright.upscaling.components import COMPONENTS, OVAL, component_of
from facewright.upscaling.generation import FACTOR

ENTRIES = 128  # For each component.
RATE = 0.02  # An entry is a running mean over about 100 patches, so it is nobody's own.
LACK = 2.0  # How much more the missing detail counts than the deep patch, when patches are grouped.


def brightness(picture: Tensor) -> Tensor:
    """(B, 1, H, W) from RGB (B, 3, H, W)."""
    red, green, blue = picture.float().split(1, dim=1)
    return 0.299 * red + 0.587 * green + 0.114 * blue


def empty_dictionary() -> Tensor:
    """(component, entry, deep or sharp, 81), in 0..255 with mean 0."""
    return torch.zeros(len(COMPONENTS), ENTRIES, 2, structure.PATCH**2)


@torch.no_grad()
def learn_exemplars(dictionary: Tensor, deep: Tensor, sharp: Tensor, guide: Tensor) -> None:
    """Move entries towards the patches of faces in `deep` and `sharp`, (B, 3, H, W) in -1..1."""
    pictures = [127.5 * brightness(x)[:, 0].cpu().numpy() for x in (deep, sharp)]
    corners = structure.lattice(deep.shape[2:], 7)
    x, y = ((corners + structure.PATCH // 2) // FACTOR).T
    places = guide.cpu().numpy()[:, y, x]
    pairs = np.stack(
        [[structure.cut(picture, corners) for picture in half] for half in pictures], 2
    )
    for index, entries in enumerate(dictionary):
        chosen = (component_of(places) == index) & (places[..., OVAL] > 0)
        if chosen.any():
            _update(entries, torch.from_numpy(pairs[chosen]).to(entries.device))


def _update(entries: Tensor, pairs: Tensor) -> None:
    """One step of k-means on directions: the regression sets a patch's contrast later."""

    def joined(x: Tensor) -> Tensor:
        return torch.cat([x[:, 0], LACK * (x[:, 1] - x[:, 0])], dim=1)

    keys = joined(entries)
    lengths = keys.norm(dim=1)
    scores = joined(pairs) @ (keys / (lengths[:, None] + 1e-6)).T
    unused = torch.nonzero(lengths == 0)[: len(pairs), 0]
    owners = scores.argmax(1)
    owners[: len(unused)] = unused
    counts = torch.bincount(owners, minlength=len(entries))[:, None, None]
    means = torch.zeros_like(entries).index_add_(0, owners, pairs) / counts.clamp_min(1)
    entries.lerp_(means, 1 - (1 - RATE) ** counts)
