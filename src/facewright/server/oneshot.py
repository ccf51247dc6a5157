"""Routes for scripts: files in as multipart, a file or JSON out, and nothing kept."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, Response, UploadFile
from pydantic import TypeAdapter, ValidationError

from facewright import editing, projects
from facewright.editing.recoloring import recolor_part
from facewright.errors import FacewrightError
from facewright.face import Photo
from facewright.projects.steps import Moves
from facewright.server.desk import Format, TheDesk, picture_response
from facewright.upscaling import Upscaling

router = APIRouter(prefix="/api", tags=["scripts"])

FormatField = Annotated[Format, Form()]
Flag = Annotated[bool, Form()]
Whole = Annotated[int, Form()]
Amount = Annotated[float, Form()]
PICTURE: dict[str, Any] = {
    "response_class": Response,
    "responses": {200: {"content": {"image/*": {}}}},
}


@router.post("/edit", **PICTURE)
async def edit(
    desk: TheDesk,
    photo: UploadFile,
    mask: UploadFile,
    sketch: UploadFile | None = None,
    color: UploadFile | None = None,
    seed: Whole = 0,
    format: FormatField = "png",
    strip_metadata: Flag = False,
) -> Response:
    """Repaint the masked part of a photo, following a sketch and colour strokes."""

    def work() -> Response:
        lines, paint = (hint.file.read() if hint else None for hint in (sketch, color))
        result = editing.edit(photo.file.read(), mask.file.read(), lines, paint, seed, desk.model)
        return picture_response(result, format, strip_metadata)

    return await desk.run(work)


@router.post("/recolor", **PICTURE)
async def recolor(
    desk: TheDesk,
    photo: UploadFile,
    color: Annotated[str, Form()],
    mask: UploadFile | None = None,
    part: Annotated[str | None, Form()] = None,
    face: Whole = 0,
    format: FormatField = "png",
    strip_metadata: Flag = False,
) -> Response:
    """Change the colour under a mask, or of a named part, and keep the texture."""

    def work() -> Response:
        if mask and not part:
            result = editing.recolor(photo.file.read(), mask.file.read(), color)
        elif part and not mask:
            result = recolor_part(Photo.open(photo.file.read()), face, part, color)
        else:
            raise FacewrightError("give either a mask or a part")
        return picture_response(result, format, strip_metadata)

    return await desk.run(work)


@router.post("/reshape", **PICTURE)
async def reshape(
    desk: TheDesk,
    photo: UploadFile,
    smile: Amount = 0,
    eye_size: Amount = 0,
    nose_width: Amount = 0,
    jaw: Amount = 0,
    moves: Annotated[str, Form(description="JSON: [[[x, y], [x, y]], ...]")] = "[]",
    face: Whole = 0,
    format: FormatField = "png",
    strip_metadata: Flag = False,
) -> Response:
    """Warp a face by amounts from -1 to 1, and by dragging points."""
    try:
        drags = TypeAdapter(Moves).validate_json(moves)
    except ValidationError as error:
        raise FacewrightError(f"moves: {error.errors()[0]['msg']}") from error

    def work() -> Response:
        result = editing.reshape(
            photo.file.read(),
            smile=smile,
            eye_size=eye_size,
            nose_width=nose_width,
            jaw=jaw,
            moves=drags,
            face=face,
        )
        return picture_response(result, format, strip_metadata)

    return await desk.run(work)


@router.post("/upscale", **PICTURE)
async def upscale(
    desk: TheDesk,
    photo: UploadFile,
    reference: list[UploadFile] | None = None,
    scale: Amount = 4,
    detail: Amount = 0.5,
    format: FormatField = "png",
    strip_metadata: Flag = False,
) -> Response:
    """Enlarge a photo. The header `X-Faces` says how many faces were found in it."""

    def work() -> Response:
        upscaling = Upscaling.of(scale, detail, [one.file.read() for one in reference or ()], None)
        opened = upscaling.open(photo.file.read())
        response = picture_response(upscaling.enlarge(opened), format, strip_metadata)
        response.headers["X-Faces"] = str(len(opened.faces))
        return response

    return await desk.run(work)


@router.post("/trace", **PICTURE)
async def trace(desk: TheDesk, photo: UploadFile, mask: UploadFile) -> Response:
    """The lines under the mask, as a PNG sketch: black on white."""

    def work() -> Response:
        lines = editing.trace(photo.file.read(), mask.file.read())
        return picture_response(Photo.open((~lines).view("uint8") * 255), "png")

    return await desk.run(work)


@router.post("/render", **PICTURE)
async def render(
    desk: TheDesk, project: UploadFile, format: FormatField = "png", strip_metadata: Flag = False
) -> Response:
    """The picture that a saved project shows."""
    return await desk.run(
        lambda: picture_response(
            projects.render(project.file.read(), desk.model), format, strip_metadata
        )
    )


@router.post("/faces")
async def faces(desk: TheDesk, photo: UploadFile) -> list[dict[str, Any]]:
    """Each face's box, score and contours, largest first."""
    return await desk.run(lambda: [face.describe() for face in Photo.open(photo.file.read()).faces])
