"""Routes for the page: a photo is uploaded once, then steps go in and changed pixels come back."""

import io
import json
from typing import Any
from urllib.parse import quote

import cv2
import numpy as np
from fastapi import APIRouter, Response, UploadFile
from fastapi.responses import JSONResponse
from PIL import Image

from facewright.arrays import Array
from facewright.editing.repainting import Draft
from facewright.editing.reshaping import HANDLES
from facewright.editing.tracing import trace_paths
from facewright.errors import FacewrightError
from facewright.face import PARTS, Photo, align
from facewright.face.boxes import Patch, corner
from facewright.photo import profiles
from facewright.projects.archive import Project, zipped_layers
from facewright.projects.steps import Paint, Reshape, Step, Steps, Strict
from facewright.projects.strokes import draw_layers, outlines_of
from facewright.projects.workspace import pushes_of
from facewright.server.desk import Format, OpenPhoto, TheDesk, picture_response

router = APIRouter(prefix="/page", tags=["page"])

LOSSLESS_PREVIEW = 4_000_000  # Pixels. A larger photo is shown as a JPEG, and still exported whole.


class State(Strict):
    steps: Steps


class Update(State):
    since: str = ""  # The X-Key of the picture that the page shows.
    draft: bool = False  # Whether a draft will do for now.


@router.get("/start")
async def start(desk: TheDesk) -> Response:
    """The file given to `facewright serve`, or 204."""
    if desk.start is None:
        return Response(status_code=204)
    name, data = desk.start
    headers = {"X-Name": quote(name, errors="replace")}
    return Response(data, headers=headers, media_type="application/octet-stream")


@router.post("/photos")
async def open_photo(desk: TheDesk, file: UploadFile, project: bool = False) -> dict[str, Any]:
    """Open a photo, or a project with its steps."""

    def work() -> tuple[Project, Photo]:
        opened = Project.read(file.file.read()) if project else Project(file.file.read(), [])
        return opened, Photo.open(opened.photo)

    opened, photo = await desk.run(work)
    width, height = photo.size
    return {
        "id": desk.keep(opened.photo, photo),
        "width": width,
        "height": height,
        "steps": opened.steps,
    }


@router.delete("/photos/{photo_id}", status_code=204)
async def close_photo(desk: TheDesk, photo_id: str) -> None:
    desk.close(photo_id)


@router.get("/photos/{photo_id}/preview")
async def preview(desk: TheDesk, photo_id: str) -> Response:
    """The original photo, upright and in sRGB."""

    def work(opened: OpenPhoto) -> Response:
        photo, data = opened.workspace.original, io.BytesIO()
        image = Image.fromarray(profiles.to_srgb(photo.rgb, photo.metadata.icc_profile))
        if photo.alpha is not None:
            image.putalpha(Image.fromarray(photo.alpha))
        elif image.width * image.height > LOSSLESS_PREVIEW and max(image.size) < 65_000:
            image.save(data, "JPEG", quality=95, subsampling="4:4:4")
            return Response(data.getvalue(), media_type="image/jpeg")
        image.save(data, "PNG", compress_level=1)
        return Response(data.getvalue(), media_type="image/png")

    return await desk.run_on(photo_id, work)


@router.post("/photos/{photo_id}/changes")
async def changes(desk: TheDesk, photo_id: str, update: Update) -> Response:
    """Raw RGBA for the rectangle `X-Box` (x, y, w, h), transparent where the original shows.

    If `X-Afresh` is true, the rectangle goes over the original rather than the picture `since`.
    A draft has `X-Draft` instead: its width and height, then the CSS matrix that places it.
    """

    def work(opened: OpenPhoto) -> Response:
        original = opened.workspace.original
        if (
            update.draft
            and original.alpha is None
            and (draft := opened.workspace.draft(update.steps))
        ):
            return _draft_response(original, draft)
        afresh = update.since != opened.workspace.shown
        patch = opened.workspace.changes(update.steps, afresh)
        headers = {"X-Key": opened.workspace.shown, "X-Afresh": json.dumps(afresh)}
        if update.steps and isinstance(last := update.steps[-1], Reshape):
            headers["X-Points"] = json.dumps(pushes_of(last)[1].round(1).tolist())
        if patch is None:
            return Response(status_code=204, headers=headers)
        headers["X-Box"] = json.dumps([*corner(patch.box).tolist(), *patch.rgb.shape[1::-1]])
        pixels = _overlay(original, patch)
        return Response(pixels, headers=headers, media_type="application/octet-stream")

    return await desk.run_on(photo_id, work)


def _overlay(original: Photo, patch: Patch) -> bytes:
    same = cv2.inRange(cv2.absdiff(patch.rgb, original.rgb[patch.box]), np.zeros(3), np.zeros(3))
    changed = cv2.bitwise_not(same)
    alpha = changed if original.alpha is None else cv2.min(changed, original.alpha[patch.box])
    return _rgba(original, patch.rgb, alpha)


def _draft_response(original: Photo, draft: Draft) -> Response:
    # CSS counts from a pixel's corner, not its centre.
    matrix = align.shift(0.5, 0.5) @ draft.to_photo @ align.shift(-0.5, -0.5)
    place = json.dumps([*draft.hole.shape[::-1], *matrix[:2].T.ravel().tolist()])
    pixels = _rgba(original, draft.rgb, draft.hole)
    return Response(pixels, headers={"X-Draft": place}, media_type="application/octet-stream")


def _rgba(original: Photo, rgb: Array, alpha: Array) -> bytes:
    shown = profiles.to_srgb(rgb, original.metadata.icc_profile)
    return cv2.insertChannel(alpha, cv2.cvtColor(shown, cv2.COLOR_RGB2RGBA), 3).tobytes()


@router.post("/photos/{photo_id}/faces")
async def faces(desk: TheDesk, photo_id: str, state: State) -> Response:
    """The faces after these steps, and which of their points can be dragged."""

    def work(opened: OpenPhoto) -> Response:
        found = [
            {
                "box": face.box,
                "points": face.points.round(2).tolist(),
                "frame": align.FRAME / align.scale_of(face.to_frame),
            }
            for face in opened.workspace.photo(state.steps).faces
        ]
        return JSONResponse({"faces": found, "handles": HANDLES})

    return await desk.run_on(photo_id, work)


@router.post("/photos/{photo_id}/parts")
async def parts(desk: TheDesk, photo_id: str, state: State, face: int = 0) -> Response:
    """The outlines of each part of one face after these steps."""

    def work(opened: OpenPhoto) -> Response:
        chosen = opened.workspace.photo(state.steps).face(face)
        return JSONResponse(
            {part: [x.tolist() for x in outlines_of(chosen.mask(part))] for part in PARTS}
        )

    return await desk.run_on(photo_id, work)


@router.post("/photos/{photo_id}/trace")
async def trace(desk: TheDesk, photo_id: str, state: State) -> Response:
    """Paths along the lines that lie under the last step's mask."""

    def work(opened: OpenPhoto) -> Response:
        last: Step | None = state.steps[-1] if state.steps else None
        photo = opened.workspace.photo(state.steps[:-1])
        hole = draw_layers(last.strokes if isinstance(last, Paint) else [], photo.size).hole
        if not hole.any():
            raise FacewrightError("paint a mask first; Trace finds the lines under it")
        return JSONResponse([path.round(1).tolist() for path in trace_paths(photo, hole)])

    return await desk.run_on(photo_id, work)


@router.post("/photos/{photo_id}/export")
async def export(
    desk: TheDesk, photo_id: str, state: State, format: Format = "png", strip_metadata: bool = False
) -> Response:
    """The picture at full size."""
    return await desk.run_on(
        photo_id,
        lambda opened: picture_response(
            opened.workspace.photo(state.steps), format, strip_metadata
        ),
    )


@router.post("/photos/{photo_id}/project")
async def project(desk: TheDesk, photo_id: str, state: State) -> Response:
    """The photo and its steps as one file."""
    data = await desk.run_on(photo_id, lambda opened: Project(opened.file, state.steps).to_bytes())
    return Response(data, media_type="application/octet-stream")


@router.post("/photos/{photo_id}/layers")
async def layers(desk: TheDesk, photo_id: str, state: State) -> Response:
    """A ZIP of the files for `facewright edit`."""
    data = await desk.run_on(photo_id, lambda opened: zipped_layers(opened.workspace, state.steps))
    return Response(data, media_type="application/zip")
