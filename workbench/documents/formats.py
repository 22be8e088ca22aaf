"""A file's text by page. Its content says what it is, since a saved sign-in page is often named .pdf."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from html.parser import HTMLParser
from xml.etree.ElementTree import Element, ParseError

from defusedxml import ElementTree

from workbench.documents import extraction
from workbench.documents.extraction import Extraction
from workbench.errors import InputError
from workbench.importing.source import Source
from workbench.records import bare_doi

_HTML = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)*<(?:!doctype html|html|head|body)\b", re.I | re.S)
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0e-\x1f\ud800-\udfff]")
_BLOCK = re.compile(r"p|div|br|li|tr|h[1-6]|section|article|header|footer|table|blockquote|pre|d[dt]|(fig)?caption")
_UNSEEN = ("script", "style", "template", "title", "svg")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ParseError, ValueError, NotImplementedError, RuntimeError)


def read(name: str, content: bytes) -> Extraction:
    found = _read(name.lower(), content)
    if len(found.pages) > extraction.MAX_PAGES or sum(map(len, found.pages)) > extraction.MAX_CHARACTERS:
        return Extraction(found.format, [], extraction.TOO_LONG)
    pages = [_CONTROL.sub(" ", page) for page in found.pages]
    blank = not any(page.strip() for page in pages)
    return found._replace(pages=pages, problem=found.problem or (extraction.EMPTY if blank else ""))


def _read(name: str, content: bytes) -> Extraction:
    if not content:
        return Extraction("", [])
    if content.lstrip().startswith(b"%PDF-") or (name.endswith(".pdf") and b"%PDF-" in content[:1024]):
        from workbench.documents import pdf

        return pdf.read(content)
    if content.startswith(b"PK\x03\x04"):
        return _word(content)
    if content.startswith(b"\xd0\xcf\x11\xe0") and "EncryptedPackage".encode("utf-16-le") in content:
        return Extraction("docx", [], extraction.ENCRYPTED)
    try:
        text = Source.from_bytes(name, content).text().read()
    except InputError:
        text = None
    if name.endswith((".pdf", ".docx")):
        page = text and _HTML.match(text[:2000])
        return Extraction("", [], extraction.CORRUPT + (" It holds a web page, not the document." if page else ""))
    if text is None or text.startswith("{\\rtf"):
        return Extraction("", [], extraction.UNKNOWN)
    if name.endswith((".html", ".htm", ".xhtml")) or _HTML.match(text[:2000]):
        return _WebPage().read(text)
    return Extraction("text", text.rstrip().split("\f"))


def _word(content: bytes) -> Extraction:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            parts = [
                entry
                for kind in ("document", "footnotes", "endnotes")
                for entry in archive.infolist()
                if re.fullmatch(rf"word/{kind}\d?\.xml", entry.filename)
            ]
            if not parts:
                return Extraction("", [], extraction.UNKNOWN)
            if sum(entry.file_size for entry in parts) > extraction.MAX_BYTES:
                return Extraction("docx", [], extraction.TOO_LARGE)
            text = "".join("".join(_words(ElementTree.fromstring(archive.read(entry)))) for entry in parts)
            pictures = any(name.startswith("word/media/") for name in archive.namelist())
    except _DAMAGE:
        return Extraction("docx", [], extraction.CORRUPT)
    # Word notes where it last broke each page, also straight after a break that the author put in.
    pages = re.split(r"\f\s*?\v|[\f\v]", text.replace("\n\t", "\t"))
    return Extraction("docx", [page.strip() for page in pages], extraction.SCANNED * (pictures and not text.strip()))


def _words(element: Element) -> Iterator[str]:
    tag = element.tag.rpartition("}")[2]
    if tag in ("del", "moveFrom", "Fallback", "tabs"):  # struck out, a second copy, or no text
        return
    if tag == "t":
        yield element.text or ""
    elif tag == "br":
        yield "\f" if "page" in element.attrib.values() else "\n"
    elif tag == "pageBreakBefore" and not {"0", "false"} & set(element.attrib.values()):
        yield "\f"
    for child in element:
        yield from _words(child)
    yield {"p": "\n", "tr": "\n", "tc": "\t", "tab": "\t", "noBreakHyphen": "-", "lastRenderedPageBreak": "\v"}.get(
        tag, ""
    )


class _WebPage(HTMLParser):
    def read(self, html: str) -> Extraction:
        self._parts: list[str] = []
        self._meta: dict[str, str] = {}
        self._unseen: list[str] = []
        self.feed(html)
        self.close()
        text = "\n".join(filter(None, (line.strip() for line in "".join(self._parts).split("\n"))))
        doi = bare_doi(self._meta.get("citation_doi") or self._meta.get("dc.identifier", ""))
        return Extraction("html", [text], "", self._meta.get("citation_title") or self._meta.get("title", ""), doi)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "meta":
            self._meta.setdefault((dict(attrs).get("name") or "").lower(), dict(attrs).get("content") or "")
        elif tag in _UNSEEN:
            self._unseen.append(tag)
        self._parts.append("\n" if _BLOCK.fullmatch(tag) else {"td": "\t", "th": "\t", "sup": " "}.get(tag, ""))

    def handle_endtag(self, tag: str) -> None:
        if tag in self._unseen:
            del self._unseen[self._unseen.index(tag) :]
        self._parts.append("\n" if _BLOCK.fullmatch(tag) else "")

    def handle_data(self, data: str) -> None:
        if not self._unseen:
            self._parts.append(re.sub(r"\s+", " ", data))
        elif self._unseen == ["title"]:
            self._meta.setdefault("title", data)
