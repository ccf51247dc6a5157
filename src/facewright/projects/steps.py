"""The steps of a project, as the page sends them and a project file stores them.

Positions are in the upright photo's pixels, with pixel centres at whole numbers. Steps hold shapes
and never name a face or part alone, so that they mean the same under any later face model.
"""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from facewright.face.contours import POINT_COUNT

MAX_STEPS = 500

Coordinate = Annotated[float, Field(ge=-1e6, le=1e6)]
Point = tuple[Coordinate, Coordinate]
Path = Annotated[list[Point], Field(min_length=1)]
Color = Annotated[str, Field(pattern="^#[0-9a-fA-F]{6}$")]
Amount = Annotated[float, Field(ge=-1, le=1)]
Moves = Annotated[list[tuple[Point, Point]], Field(max_length=200)]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Stroke(Strict):
    """Paths drawn `size` wide. "erase" clears every layer; "erase-hints" leaves the mask."""

    tool: Literal["mask", "sketch", "color", "erase", "erase-hints"]
    size: Annotated[float, Field(ge=0, le=30_000)]
    paths: list[Path]
    filled: bool = False  # The paths are outlines, filled by the even-odd rule.
    color: Color = "#000000"


class Paint(Strict):
    """One `edit`, with its three layers drawn by `strokes`."""

    kind: Literal["paint"]
    strokes: Annotated[list[Stroke], Field(max_length=5000)]
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0


class Recolor(Strict):
    """One `recolor` of what `outlines` enclose."""

    kind: Literal["recolor"]
    outlines: list[Path]
    color: Color


class Amounts(Strict):
    smile: Amount = 0
    eye_size: Amount = 0
    nose_width: Amount = 0
    jaw: Amount = 0


class Reshape(Strict):
    """One `reshape` of the face that had these contour `points`."""

    kind: Literal["reshape"]
    points: Annotated[list[Point], Field(min_length=POINT_COUNT, max_length=POINT_COUNT)]
    amounts: Amounts = Amounts()
    moves: Moves = Field(default_factory=list)


Step = Annotated[Paint | Recolor | Reshape, Field(discriminator="kind")]
Steps = Annotated[list[Step], Field(max_length=MAX_STEPS)]
