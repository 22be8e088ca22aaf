"""A record's images, as a model takes them."""

import base64
import io
import re
from pathlib import Path

from workbench.models.exchange import CallFailed

_LARGEST = 20_000_000
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")


def names(cell: str) -> list[str]:
    return [name.strip() for name in re.split(r";(?!base64,)|\n", cell) if name.strip()]


def load(cell: str) -> list[str]:
    """Each path or address in the cell as a URL. A file is sent only if it really is an image."""
    return [name if name.startswith(("https://", "http://", "data:image/")) else _inline(name) for name in names(cell)]


def _inline(name: str) -> str:
    from PIL import Image

    path = Path(name).expanduser()
    try:
        if not path.is_file() or path.stat().st_size > _LARGEST:
            raise CallFailed("bad_image", f"{name} is missing, or larger than 20 MB.")
        content = path.read_bytes()
        with Image.open(io.BytesIO(content), formats=_FORMATS) as image:
            kind = image.get_format_mimetype()
    except (OSError, Image.DecompressionBombError):
        raise CallFailed("bad_image", f"{name} cannot be read as a PNG, JPEG, GIF or WebP image.") from None
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
