"""EndNote's XML, which Zotero and Mendeley also write."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from workbench.importing import fields, markup
from workbench.importing.source import Reading, Source
from workbench.importing.tagged import Tags
from workbench.records import Record


def read(source: Source, reading: Reading) -> Iterator[Record]:
    return map(_record, markup.elements(source, ("record",)))


def _record(element: Element) -> Record:
    tags = Tags()
    markup.flatten(element, tags, ("style",))
    kind = next((entry.get("name", "") for entry in element.iterfind("ref-type")), "")
    origin = tags.peek("remote-database-provider") + tags.peek("remote-database-name")
    from_pubmed = re.search("nlm|pubmed|medline", origin, re.I) and "embase" not in origin.lower()
    return Record(
        title=tags.one("titles/title", "titles/translated-title", "titles/short-title"),
        abstract=tags.abstract("abstract"),
        doi=tags.one("electronic-resource-num"),
        year=tags.year("dates/year", "dates/pub-dates/date"),
        journal=tags.one("titles/secondary-title", "periodical/full-title", "titles/alt-title", "periodical/abbr-1"),
        volume=tags.one("volume"),
        issue=tags.one("number", "issue"),
        pages=tags.one("pages"),
        pmid=tags.peek("accession-num") if from_pubmed and tags.peek("accession-num").isdecimal() else "",
        language=tags.one("language"),
        publication_type=tags.one("work-type") or ("" if kind == "Generic" else kind),
        url=tags.one("urls/related-urls/url", "urls/web-urls/url"),
        authors=fields.split("\n".join(tags.every("contributors/authors/author"))),
        keywords=fields.split("\n".join(tags.every("keywords/keyword"))),
        fields=tags.rest(),
    )
