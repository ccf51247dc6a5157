"""Who may talk to the server and how much they may send. Any website can reach 127.0.0.1."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from facewright.projects.archive import MAX_PHOTO_BYTES, MAX_STEPS_BYTES

_LOCAL_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' blob:; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    """Refuses a foreign Host (DNS rebinding), a foreign Origin, and a body past its limit."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        headers, received = Headers(scope=scope), 0
        host = headers.get("host", "")
        upload = headers.get("content-type", "").startswith("multipart/")
        limit = MAX_PHOTO_BYTES if upload else MAX_STEPS_BYTES
        too_large = f"the request is over the limit of {limit:,} bytes"

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise HTTPException(413, too_large)
            return message

        async def labelled(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        answer = self.app
        if not _LOCAL_HOST.fullmatch(host):
            answer = JSONResponse({"detail": "the Host must be 127.0.0.1 or localhost"}, 403)
        elif headers.get("origin", f"http://{host}") != f"http://{host}":
            answer = JSONResponse({"detail": "requests from other sites are refused"}, 403)
        elif int(headers.get("content-length", 0)) > limit:
            answer = JSONResponse({"detail": too_large}, 413)
        await answer(scope, counted, labelled)
