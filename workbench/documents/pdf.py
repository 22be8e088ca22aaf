"""A PDF's text and pictures of its pages. PDFium is not thread-safe, so only the reading process imports this."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import closing

import pypdfium2 as pdfium
from pypdfium2 import raw

from workbench.documents import extraction
from workbench.documents.extraction import Extraction
from workbench.documents.layout import Piece, in_reading_order
from workbench.records import bare_doi

_PICTURE_WIDTH = 1100
_MARKER = (255, 226, 90)
# PDFium puts a mark of its own in place of a hyphen and the line break after it.
_LINE = re.compile(r"[^\r\n\x02\ufffe]+[\x02\ufffe]?")
_WORD = re.compile(r"\S+")
# One character for one, so that offsets hold. Old TeX fonts keep their ligatures among the control codes.
_CLEAN = str.maketrans(
    dict.fromkeys(map(chr, range(32)), " ")
    | dict.fromkeys("\x02\ufffe", "-")
    | dict(zip("\x0b\x0c\x0e\x1b\x1c\x1d\x1e\x1f", "ﬀﬁﬃﬀﬁﬂﬃﬄ", strict=True))
)


class _Page:
    def __init__(self, page: pdfium.PdfPage) -> None:
        self.layer = page.get_textpage()
        characters = self._characters()
        clean = characters.translate(_CLEAN)
        self._box = raw.FS_RECTF()
        lines = [line for found in _LINE.finditer(characters) if (line := list(self._words(clean, *found.span())))]
        if not page.get_rotation():
            lines = in_reading_order(lines, clean, page.get_width())
        self.lines = [(line[0].start, line[-1].end) for line in lines]
        self.text = "\n".join(clean[start:end] for start, end in self.lines)

    def _characters(self) -> str:
        """One for each of PDFium's, whose numbers lead back to places on the page."""
        count = self.layer.count_chars()
        text: str = self.layer.get_text_range(errors="ignore")
        if len(text) == count:
            return text
        text = "".join(chr(min(raw.FPDFText_GetUnicode(self.layer, index), 0x10FFFF)) for index in range(count))
        paired = re.sub("[\ud800-\udbff][\udc00-\udfff]", _joined, text)
        return re.sub("[\ud800-\udfff]", "\ufffd", paired)

    def _edges(self, index: int) -> tuple[float, float, float]:
        raw.FPDFText_GetLooseCharBox(self.layer.raw, index, self._box)
        return self._box.left, self._box.right, abs(self._box.top - self._box.bottom)

    def _words(self, characters: str, start: int, end: int) -> Iterator[Piece]:
        for word in _WORD.finditer(characters, start, end):
            (left, _, height), (_, right, _) = self._edges(word.start()), self._edges(word.end() - 1)
            yield Piece(*word.span(), left, right, height)

    def boxes(self, spans: Sequence[Sequence[int]]) -> Iterator[tuple[float, float, float, float]]:
        offset = 0
        for start, end in self.lines:
            for first, last in spans:
                low, high = max(first - offset, 0), min(last - offset, end - start)
                if low < high:
                    yield from map(self.layer.get_rect, range(self.layer.count_rects(start + low, high - low)))
            offset += end - start + 1


def _joined(pair: re.Match[str]) -> str:
    return pair[0].encode("utf-16", "surrogatepass").decode("utf-16") + "\u200b"


def _is_picture(page: pdfium.PdfPage, text: str) -> bool:
    """A scan often carries a line of real text, such as a library's stamp."""
    if len(text) > 300:
        return False
    bounds = (image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return bool(covered > (0.5 * page.get_width() * page.get_height() if text else 0))


def read(content: bytes) -> Extraction:
    try:
        with closing(pdfium.PdfDocument(content)) as document:
            # PDFium opens what it can of a download that broke off, and the rest would pass for blank pages.
            if content.rfind(b"%%EOF") < content.rfind(b"endobj"):
                return Extraction("pdf", [], extraction.CORRUPT)
            return _read(document)
    except pdfium.PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        return Extraction("pdf", [], extraction.ENCRYPTED if locked else extraction.CORRUPT)


def _read(document: pdfium.PdfDocument) -> Extraction:
    if len(document) > extraction.MAX_PAGES:
        return Extraction("pdf", [], extraction.TOO_LONG)
    pages, pictures = [], 0
    for page in document:
        with closing(page):
            pages.append(_Page(page).text)
            pictures += _is_picture(page, pages[-1])
    marks = re.sub(r"[\s.]", "", "".join(pages)[:100_000])
    scanned = pictures > len(pages) / 2 and len(marks) < 2000 + 300 * pictures
    garbled = len(marks) > 200 and sum(map(str.isalnum, marks)) < 0.4 * len(marks)
    problem = extraction.SCANNED if scanned else extraction.GARBLED if garbled else ""
    try:
        title, about = document.get_metadata_value("Title"), document.get_metadata_value("Subject")
    except UnicodeDecodeError:
        title = about = ""
    return Extraction("pdf", pages, problem, title, bare_doi(about))


def picture(content: bytes, number: int, text: str, spans: Sequence[Sequence[int]]) -> bytes:
    """A page as a JPEG, with spans of its stored `text` marked."""
    from PIL import Image, ImageChops, ImageDraw

    with closing(pdfium.PdfDocument(content)) as document:
        page = document[number - 1]
        bitmap = page.render(scale=min(_PICTURE_WIDTH / page.get_width(), 3 * _PICTURE_WIDTH / page.get_height()))
        image = bitmap.to_pil().convert("RGB")
        marks = Image.new("RGB", image.size, "white")
        # Another version of PDFium may read the page otherwise, and no mark is better than one in the wrong place.
        if spans and (layout := _Page(page)).text == text:
            place = bitmap.get_posconv(page).to_bitmap
            for left, bottom, right, top in layout.boxes(spans):
                xs, ys = zip(place(left - 1, top + 1), place(right + 1, bottom - 1), strict=True)
                ImageDraw.Draw(marks).rectangle((min(xs), min(ys), max(xs), max(ys)), _MARKER)
        ImageChops.multiply(image, marks).save(saved := io.BytesIO(), "JPEG", quality=80)
    return saved.getvalue()
