"""Starting the server on this machine's loopback address, and the browser with it."""

import errno
import socket
import threading
import webbrowser
from collections.abc import Callable
from pathlib import Path

import numpy as np
import uvicorn

from facewright import models
from facewright.editing import inputs
from facewright.errors import FacewrightError
from facewright.photo import Picture
from facewright.projects.archive import MAX_PHOTO_BYTES, Project
from facewright.server.app import create_app

HOST = "127.0.0.1"


def serve(
    file: Path | None, port: int, browser: bool, model: Path | None, report: Callable[[str], None]
) -> None:
    """Serve until interrupted. `file` is a photo or project to open; port 0 takes any free one."""
    start = None if file is None else (file.name, _read(file))
    # A bad model is reported now, and the first stroke does not wait for a good one to load.
    blank = np.zeros((1, 128, 128, inputs.CHANNELS), np.uint8)
    models.run("editor", model, layers=blank, grid=inputs.position_grid(None, (128, 128))[None])
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise FacewrightError(f"cannot listen on port {port}: {error.strerror}") from error
        raise FacewrightError(
            f"port {port} is in use. If Facewright is running there, open http://{HOST}:{port}/; "
            "otherwise choose another port with --port"
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or small replies wait 40 ms.
    address = f"http://{HOST}:{listener.getsockname()[1]}/"
    report(f"Facewright is at {address} (Ctrl+C stops it)")
    if browser:
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    config = uvicorn.Config(create_app(start, model), log_level="warning", proxy_headers=False)
    uvicorn.Server(config).run(sockets=[listener])


def _read(file: Path) -> bytes:
    """The file's bytes, once it is known to open."""
    (Project.read if file.suffix.lower() == ".facewright" else Picture.open)(file)
    if file.stat().st_size > MAX_PHOTO_BYTES:
        raise FacewrightError(f"{file} is over the editor's limit of {MAX_PHOTO_BYTES:,} bytes")
    return file.read_bytes()
