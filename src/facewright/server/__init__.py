"""The HTTP API and the editor page."""

from facewright.server.app import create_app
from facewright.server.running import serve

__all__ = ["create_app", "serve"]
