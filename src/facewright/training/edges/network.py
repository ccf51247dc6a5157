"""A slim HED (Xie and Tu): five stages, a side output from each, and their learned fusion."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from facewright.training.faces.blocks import Residual, conv, to_signed

WIDTHS = (8, 24, 40, 64, 80)  # At full size and each halving.


class Hed(nn.Module):
    """Maps uint8 RGB (B, H, W, 3), sides multiples of 16, to the chance of an edge (B, H, W)."""

    def __init__(self) -> None:
        super().__init__()
        self.stages = nn.ModuleList(
            nn.Sequential(nn.MaxPool2d(2), conv(fine, coarse), Residual(coarse))
            for fine, coarse in pairwise(WIDTHS)
        )
        self.stages.insert(0, nn.Sequential(conv(3, 16), conv(16, WIDTHS[0])))
        self.side_heads = nn.ModuleList(nn.Conv2d(width, 1, 1) for width in WIDTHS)
        self.fusion_head = nn.Conv2d(len(WIDTHS), 1, 1)
        nn.init.constant_(self.fusion_head.weight, 0.3)

    def forward(self, photo: Tensor) -> Tensor:
        return torch.sigmoid(self.logits(photo)[:, -1])

    def logits(self, photo: Tensor) -> Tensor:
        """(B, 6, H, W): the five side outputs, then the fused one."""
        x, sides = to_signed(photo), []
        for level, (stage, head) in enumerate(zip(self.stages, self.side_heads, strict=True)):
            x = stage(x)
            sides.append(F.interpolate(head(x).float(), scale_factor=2.0**level, mode="bilinear"))
        stacked = torch.cat(sides, dim=1)
        return torch.cat([stacked, self.fusion_head(stacked).float()], dim=1)


def balanced_loss(logits: Tensor, agreement: Tensor) -> Tensor:
    """HED's cross-entropy, in which edges and the far more common rest weigh the same in all.

    `agreement` (B, 1, H, W) is the share of people who drew an edge. Where few did, nothing counts.
    """
    edge, rest = (agreement > 0.3).float(), (agreement == 0).float()
    beta = rest.sum() / (edge.sum() + rest.sum())
    weight = beta * edge + (1 - beta) * rest
    errors = F.binary_cross_entropy_with_logits(
        logits, edge.expand_as(logits), weight, reduction="sum"
    )
    return errors / (logits.shape[1] * weight.sum() + 1e-6)
