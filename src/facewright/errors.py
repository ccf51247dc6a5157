"""The exception raised for anything the user can put right."""


class FacewrightError(ValueError):
    """Bad input or a failed write. The message is one line and names the cause."""
