"""PubMed's XML: journal articles, books and chapters."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from workbench.importing import fields, markup
from workbench.importing.source import Reading, Source
from workbench.importing.tagged import Tags
from workbench.records import Record

_INLINE = ("i", "b", "u", "sub", "sup")


def read(source: Source, reading: Reading) -> Iterator[Record]:
    for element in markup.elements(source, ("PubmedArticle", "PubmedBookArticle", "MedlineCitation", "DeleteCitation")):
        if element.tag == "DeleteCitation":
            reading.warnings.append(f"The file lists {len(element):,} PMIDs as deleted. They are not records.")
        else:
            yield _record(element)


def _words(element: Element | None) -> str:
    return " ".join(markup.text(element).split())


def _take(parent: Element, *paths: str) -> str:
    """The text at the first path that has any. It is emptied, so that only the rest is kept as other fields."""
    for path in paths:
        if (element := parent.find(path)) is not None and (value := _words(element)):
            element.clear()
            return value
    return ""


def _take_all(parent: Element, path: str) -> list[str]:
    return [value for element in parent.findall(path) if (value := _take(element, "."))]


def _abstract(element: Element | None) -> str:
    sections = []
    for part in [] if element is None else element.findall("AbstractText"):
        label = part.get("Label", "")
        if words := _take(part, "."):
            sections.append(f"{label}: {words}" if label and label.upper() != "UNLABELLED" else words)
    return fields.abstract("\n".join(sections))


def _authors(article: Element) -> list[str]:
    lists = article.findall("AuthorList") or article.findall("Book/AuthorList")
    lists = [entry for entry in lists if entry.get("Type") != "editors"]
    names = (
        _take(author, "CollectiveName")
        or ", ".join(filter(None, (_take(author, "LastName"), _take(author, "ForeName", "Initials"))))
        for entry in lists
        for author in entry
    )
    return [name for name in names if name]


def _record(root: Element) -> Record:
    citation = next((child for child in root if child.tag in ("MedlineCitation", "BookDocument")), root)
    article = next(citation.iterfind("Article"), citation)
    dates = ("Journal/JournalIssue/PubDate", "Book/PubDate", "ArticleDate")
    pmid = _take(citation, "PMID")
    record = Record(
        title=_take(article, "ArticleTitle", "VernacularTitle", "Book/BookTitle"),
        abstract=_abstract(article.find("Abstract")) or _abstract(citation.find("OtherAbstract")),
        # Never from any depth: the reference list holds other papers' DOIs.
        doi=_take(root, "*/ArticleIdList/ArticleId[@IdType='doi']") or _take(article, "ELocationID[@EIdType='doi']"),
        year=fields.year(" ".join(part.text or "" for path in dates for part in article.findall(f"{path}/*"))),
        journal=_take(article, "Journal/Title", "Journal/ISOAbbreviation", "Book/BookTitle"),
        volume=_take(article, "Journal/JournalIssue/Volume", "Book/Volume"),
        issue=_take(article, "Journal/JournalIssue/Issue"),
        pages=_take(article, "Pagination/MedlinePgn")
        or fields.pages(_take(article, "Pagination/StartPage"), _take(article, "Pagination/EndPage")),
        pmid=pmid,
        language="; ".join(_take_all(article, "Language")),
        publication_type="; ".join(_take_all(article, ".//PublicationType")),
        url=fields.pubmed_url(pmid),
        authors=_authors(article),
        keywords=_take_all(citation, "KeywordList/Keyword") + _take_all(citation, ".//MeshHeading/DescriptorName"),
    )
    tags = Tags()
    for part in [root] if citation is root else root:
        markup.flatten(part, tags, _INLINE)
    record.fields = tags.rest()
    return record
