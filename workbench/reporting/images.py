"""A drawing as SVG or PNG."""

import io
from contextlib import suppress
from functools import lru_cache
from html import escape
from typing import TYPE_CHECKING

from workbench.reporting.diagram import FONT_SIZE, Drawing, Point

if TYPE_CHECKING:
    from PIL.ImageFont import FreeTypeFont, ImageFont

_INK = "#1a1a1a"
_SCALE = 3  # about 300 dpi at the width of a page
_FONTS = {
    False: ("arial.ttf", "Arial.ttf", "LiberationSans-Regular.ttf", "DejaVuSans.ttf"),
    True: ("arialbd.ttf", "Arial Bold.ttf", "LiberationSans-Bold.ttf", "DejaVuSans-Bold.ttf"),
}


def _head(arrow: list[Point]) -> list[Point]:
    (from_x, from_y), (x, y) = arrow[-2:]
    across, down = (x > from_x) - (x < from_x), (y > from_y) - (y < from_y)
    return [(x, y), *((x - 8 * across + side * down, y - 8 * down + side * across) for side in (4, -4))]


def svg(drawing: Drawing) -> str:
    def points(corners: list[Point]) -> str:
        return " ".join(f"{x:g},{y:g}" for x, y in corners)

    width, height = f"{drawing.width:g}", f"{drawing.height:g}"
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        f'font-family="Arial, Helvetica, sans-serif" font-size="{FONT_SIZE}" fill="{_INK}">',
        '<title>PRISMA 2020 flow diagram</title><rect width="100%" height="100%" fill="#ffffff"/>',
    ]
    parts += [
        f'<rect x="{box.x:g}" y="{box.y:g}" width="{box.width:g}" height="{box.height:g}" fill="{box.fill}" '
        f'stroke="{_INK if box.outlined else "none"}"/>'
        for box in drawing.boxes
    ]
    parts += [
        f'<polyline points="{points(arrow)}" fill="none" stroke="{_INK}"/><polygon points="{points(_head(arrow))}"/>'
        for arrow in drawing.arrows
    ]
    for text in drawing.texts:
        style = ' font-weight="bold"' * text.bold
        style += f' text-anchor="middle" transform="rotate(-90 {text.x:g} {text.y:g})"' * text.upright
        parts.append(f'<text x="{text.x:g}" y="{text.y:g}"{style}>{escape(text.words)}</text>')
    return "\n".join([*parts, "</svg>"])


@lru_cache(maxsize=32)
def _font(size: int, bold: bool) -> "FreeTypeFont | ImageFont":
    from PIL import ImageFont

    for name in _FONTS[bold]:
        with suppress(OSError):
            return ImageFont.truetype(name, size)
    return ImageFont.load_default(size)


def png(drawing: Drawing) -> bytes:
    from PIL import Image, ImageDraw

    def scaled(*corners: Point) -> list[tuple[int, int]]:
        return [(round(x * _SCALE), round(y * _SCALE)) for x, y in corners]

    image = Image.new("RGB", scaled((drawing.width, drawing.height))[0], "white")
    pen = ImageDraw.Draw(image)
    for box in drawing.boxes:
        corners = scaled((box.x, box.y), (box.x + box.width, box.y + box.height))
        pen.rectangle(corners, box.fill, _INK if box.outlined else None, _SCALE)
    for arrow in drawing.arrows:
        pen.line(scaled(*arrow), _INK, _SCALE)
        pen.polygon(scaled(*_head(arrow)), _INK)
    for text in drawing.texts:
        words, size, room = text.words.replace("\xa0", " "), FONT_SIZE * _SCALE, round(text.room * _SCALE)
        # The font at hand may be wider than the one that the lines were broken for.
        while size > FONT_SIZE and pen.textlength(words, _font(size, text.bold)) > room:
            size -= 1
        [(x, y)] = scaled((text.x, text.y))
        if text.upright:
            strip = Image.new("L", (room, 2 * size))
            ImageDraw.Draw(strip).text((room / 2, size), words, 255, _font(size, text.bold), "ms")
            image.paste(_INK, (x - size, y - room // 2), strip.rotate(90, expand=True))
        else:
            pen.text((x, y), words, _INK, _font(size, text.bold), "ls")
    content = io.BytesIO()
    image.save(content, "PNG", dpi=(300, 300))
    return content.getvalue()
