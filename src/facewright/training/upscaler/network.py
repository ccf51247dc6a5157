"""The upscaler: a shared trunk, a mapping for each component, and heads for shape and texture."""

from functools import cache
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from facewright.training.precision import exact
from facewright.training.upscaler.exemplars import empty_dictionary
from facewright.training.weights import completing
from facewright.upscaling import components
from facewright.upscaling.generation import FACTOR

WIDTHS = (40, 64, 96)  # At the input's size, a half and a quarter.
DEPTHS = (1, 2, 2)  # Of the blocks that end each of those levels.
BRANCH = 16  # The width of each component's own mapping.
CELL = FACTOR * FACTOR
GRAIN = 0.008  # About one level. Left to learn it, the network adds none, and skin looks like wax.


class Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = (nn.Conv2d(width, width, 3, padding=1) for _ in range(2))

    def forward(self, x: Tensor) -> Tensor:
        return x + self.second(F.relu(self.first(x)))


class Upscaler(nn.Module):
    """Enlarges four times. All of it works at the input's size, on cells of 4 x 4 output pixels."""

    exemplars: Tensor

    def __init__(self) -> None:
        super().__init__()
        width, steps = WIDTHS[0], list(pairwise(WIDTHS))
        self.stem = nn.Conv2d(3, width, 3, padding=1)
        self.stem.weight.data = 6 * self.stem.weight.data - 5 * self.stem.weight.data.mean(
            (2, 3), keepdim=True
        )
        self.place = nn.Conv2d(components.CHANNELS, width, 1, bias=False)
        self.repeat_mark = nn.Parameter(torch.zeros(width, 1, 1))  # Added in a second pass.
        self.encode = nn.ModuleList(Block(size) for size in WIDTHS)
        self.down = nn.ModuleList(nn.Conv2d(fine, coarse, 2, 2) for fine, coarse in steps)
        self.up = nn.ModuleList(nn.Conv2d(coarse, fine, 1) for fine, coarse in steps)
        self.decode = nn.ModuleList(Block(size) for size in WIDTHS[:-1])
        self.branch = nn.Conv2d(width, len(components.COMPONENTS) * BRANCH, 1)
        self.join = nn.Conv2d(len(components.COMPONENTS) * BRANCH, width, 1)
        self.last = nn.Conv2d(width, width, 3, padding=1)
        self.head = nn.Conv2d(width, 3 * CELL, 1)
        self.linear_head = nn.Conv2d(width, 3 * CELL, 1, bias=False)
        self.texture = nn.Sequential(
            nn.Conv2d(width, 32, 3, padding=1),
            nn.ReLU(),
            nn.Conv2d(32, 32, 3, padding=1),
            nn.ReLU(),
        )
        self.texture_head = nn.Conv2d(32, CELL, 1)
        # These start by changing nothing, so weights stored without them still load. They come
        # last because a checkpoint numbers the optimisers' state in this order.
        self.finish = nn.ModuleList(
            nn.Sequential(*(Block(size) for _ in range(depth)))
            for size, depth in zip(WIDTHS, DEPTHS, strict=True)
        )
        self.noise_head = nn.Conv2d(CELL, 32, 1, bias=False)
        self.grain_head = nn.Conv2d(32, CELL, 1)
        self.register_load_state_dict_pre_hook(completing("finish", "noise_head", "grain_head"))
        ends = [block.second for block in self.finish.modules() if isinstance(block, Block)]
        heads = self.head, self.linear_head, self.texture_head, self.noise_head, self.grain_head
        for head in (*heads, *ends):
            for parameter in head.parameters():
                nn.init.zeros_(parameter)
        self.register_buffer("exemplars", empty_dictionary())

    def forward(
        self, photo: Tensor, guide: Tensor, again: Tensor, noise: Tensor, detail: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Uint8 (B, 4H, 4W, 3) with `detail` (B) times the texture, and the dictionary."""
        x, cells = self._cells(photo, guide, again)
        grey = self._texture(x, noise) * detail.reshape(-1, 1, 1, 1)
        cells = cells + F.conv2d(grey, _constants(x.device)[2])
        levels = (127.5 * cells + 128).clamp(0, 255).byte()
        batch, _, height, width = levels.shape
        # ONNX Runtime does these two simple transposes far faster than the one that they amount to.
        rows = levels.flatten(2).transpose(1, 2).reshape(-1, width, FACTOR, 3 * FACTOR)
        rows = rows.transpose(1, 2)
        return rows.reshape(batch, FACTOR * height, FACTOR * width, 3), self.exemplars.clone()

    def pictures(
        self, photo: Tensor, guide: Tensor, again: Tensor, noise: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The faithful picture (B, 3, 4H, 4W) in -1..1, and a grey texture to add to it."""
        x, cells = self._cells(photo, guide, again)
        cells = cells.unflatten(1, (CELL, 3)).transpose(1, 2).flatten(1, 2)
        return F.pixel_shuffle(cells, FACTOR), F.pixel_shuffle(self._texture(x, noise), FACTOR)

    def _cells(self, photo: Tensor, guide: Tensor, again: Tensor) -> tuple[Tensor, Tensor]:
        """The trunk's features, and the faithful picture with channels as (row, column, colour)."""
        cubic, shares, _ = _constants(photo.device)
        signed = photo.permute(0, 3, 1, 2).float() / 127.5 - 1
        guide = guide.permute(0, 3, 1, 2).float() / 255
        # The mark enters as a channel. Broadcast, it would cost ONNX Runtime its fast layout.
        marked = torch.cat([signed, again.reshape(-1, 1, 1, 1).expand_as(signed[:, :1])], dim=1)
        weight = torch.cat([self.stem.weight, F.pad(5 * self.repeat_mark[:, None], (1,) * 4)], 1)
        x = F.conv2d(marked, weight, self.stem.bias, padding=1) + self.place(guide)
        x, skips = self.encode[0](x), []
        for down, encode in zip(self.down, self.encode[1:], strict=True):
            skips.append(x)
            x = encode(down(x))
        x = self.finish[-1](x)
        for level in reversed(range(len(skips))):
            x = skips[level] + F.interpolate(self.up[level](x), scale_factor=2.0)
            x = self.finish[level](self.decode[level](x))
        # Each component has its own channels here. Its soft mask opens them, so no seam forms.
        x = x + self.join(
            F.relu(self.branch(x)) * F.conv2d(guide, shares[:, :-1], shares[:, -1].flatten())
        )
        change = (self.head(F.relu(self.last(x))) + self.linear_head(x)).float()
        with exact(photo):
            return x, F.conv2d(F.pad(signed, (2,) * 4, "replicate"), cubic) + 0.25 * change

    def _texture(self, x: Tensor, noise: Tensor) -> Tensor:
        """Without `noise` to draw from, texture on a flat area could only be a lattice."""
        noise = noise.permute(0, 3, 1, 2)
        x = self.texture[1:](self.texture[0](x) + self.noise_head(noise))
        return 0.1 * self.texture_head(x).float() + GRAIN * (1 + self.grain_head(x)) * noise


@cache
def _constants(device: torch.device) -> tuple[Tensor, Tensor, Tensor]:
    """Fixed convolutions: bicubic enlarging; the guide and a bias to each branch; grey to RGB."""
    impulses = torch.eye(25).view(25, 1, 5, 5)
    spread = F.interpolate(impulses, scale_factor=FACTOR, mode="bicubic")
    taps = spread[:, 0, 2 * FACTOR : 3 * FACTOR, 2 * FACTOR : 3 * FACTOR].reshape(5, 5, CELL)
    cubic = torch.einsum("yxk,oi->koiyx", taps, torch.eye(3)).flatten(0, 1)
    shares = torch.zeros(5, components.CHANNELS + 1)
    shares[:4, :4], shares[4, :4], shares[4, -1] = torch.eye(4), -1, 1
    shares, grey = shares.repeat_interleave(BRANCH, 0), torch.eye(CELL).repeat_interleave(3, 0)
    return cubic.to(device), shares[..., None, None].to(device), grey[..., None, None].to(device)
