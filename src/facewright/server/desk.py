"""What the server holds: its settings, the open photos, and the threads that do the heavy work."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Literal

import anyio
from anyio import to_thread
from fastapi import Depends, HTTPException, Request, Response

from facewright.face import Photo
from facewright.models import ModelFile
from facewright.photo.writing import SUFFIXES
from facewright.projects.recent import Recent
from facewright.projects.workspace import Workspace

MAX_OPEN_PHOTOS = 16
MAX_OPEN_PIXELS = 200_000_000
WORKERS = 3

Format = Literal["png", "jpeg", "webp", "avif", "tiff", "heic"]


@dataclass
class OpenPhoto:
    file: bytes
    workspace: Workspace
    lock: anyio.Lock = field(default_factory=anyio.Lock)


class Desk:
    """`start` is the name and bytes of the file given on the command line, if any."""

    def __init__(self, start: tuple[str, bytes] | None, model: ModelFile | None) -> None:
        self.start, self.model = start, model
        self._open = Recent[OpenPhoto](MAX_OPEN_PHOTOS, MAX_OPEN_PIXELS, _pixels)
        self._workers = anyio.CapacityLimiter(WORKERS)

    async def run[Result](self, work: Callable[[], Result]) -> Result:
        """Do `work` on a thread, so that other requests go on."""
        return await to_thread.run_sync(work, limiter=self._workers)

    async def run_on[Result](self, photo_id: str, work: Callable[[OpenPhoto], Result]) -> Result:
        """The same for an open photo, whose requests take turns."""
        opened = self._open.get(photo_id)
        if opened is None:
            limits = f"the last {MAX_OPEN_PHOTOS} photos, of {MAX_OPEN_PIXELS:,} pixels in all"
            raise HTTPException(404, f"that photo is not open; the server keeps {limits}")
        async with opened.lock:
            return await self.run(lambda: work(opened))

    def keep(self, file: bytes, photo: Photo) -> str:
        """Hold a photo open, closing the least recently used to make room. Returns its id."""
        photo_id = secrets.token_urlsafe(16)
        self._open.put(photo_id, OpenPhoto(file, Workspace(photo, self.model)))
        return photo_id

    def close(self, photo_id: str) -> None:
        self._open.drop(photo_id)


def _pixels(opened: OpenPhoto) -> int:
    """A small picture in a huge file counts by the file."""
    return max(opened.workspace.original.rgb.size, len(opened.file)) // 3


async def _desk(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    return desk


TheDesk = Annotated[Desk, Depends(_desk)]


def picture_response(photo: Photo, file_format: Format, strip_metadata: bool = False) -> Response:
    """The photo as a file."""
    data = photo.encoded(SUFFIXES[f".{file_format}"], strip_metadata)
    return Response(data, media_type=f"image/{file_format}")
