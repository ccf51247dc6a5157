"""The application: routes, the page's files, and errors as one line of JSON."""

import mimetypes
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from facewright.errors import FacewrightError
from facewright.models import ModelFile
from facewright.server import oneshot, studio
from facewright.server.desk import Desk
from facewright.server.guard import Guard

HERE = Path(__file__).parent


def create_app(start: tuple[str, bytes] | None = None, model: ModelFile | None = None) -> FastAPI:
    """`start` is the name and bytes of a file for the page to open."""
    # FastAPI's own documentation pages load scripts from the internet, so they are off.
    app = FastAPI(title="Facewright", version=version("facewright"), docs_url=None, redoc_url=None)
    app.state.desk = Desk(start, model)
    app.add_middleware(Guard)

    @app.exception_handler(FacewrightError)
    async def refuse(_request: Request, error: FacewrightError) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, 422)

    @app.exception_handler(RequestValidationError)
    async def refuse_field(_request: Request, error: RequestValidationError) -> JSONResponse:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"][1:])) or "the request"
        return JSONResponse({"detail": f"{place}: {first['msg']}"}, 422)

    app.include_router(oneshot.router)
    app.include_router(studio.router)
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say text/plain.
    app.mount("/sample", StaticFiles(directory=HERE.with_name("sample")))
    app.mount("/", StaticFiles(directory=HERE / "page", html=True))
    return app
