"""Which column of a table holds which field, under the names that databases give them."""

import re
from collections.abc import Sequence

# In order of preference, in lower case without spaces or signs.
_NAMES = {
    "title": "title articletitle primarytitle documenttitle itemtitle papertitle studytitle recordtitle ti t1 "
    "publictitle brieftitle scientifictitle titles titel titre titulo título titolo",
    "abstract": "abstract abstractnote abstracttext ab n2 notesabstract abstracts briefsummary summary "
    "resumen résumé resume resumo zusammenfassung",
    "doi": "doi di do itemdoi digitalobjectidentifier doilink doiurl",
    "authors": "authors author authornames au a1 authorfullnames creators contributors",
    "year": "year publicationyear publishedyear pubyear py y1 yearpublished publicationdate dateofpublication "
    "datepublished pubdate issued date",
    "journal": "journal journaltitle sourcetitle publicationtitle journalbook journalname secondarytitle so jo jf t2 "
    "pubtitle containertitle",
    "volume": "volume vl vol",
    "issue": "issue is number",
    "pages": "pages pagination page pagestart firstpage startpage bp sp",
    "last_page": "pageend lastpage endpage ep",
    "pmid": "pmid pubmedid medlinepmid pm",
    "language": "language articlelanguage languageoforiginaldocument la",
    "publication_type": "publicationtype documenttype doctype itemtype dt typeofwork",
    "keywords": "keywords authorkeywords manualtags de kw",
    "url": "url link plink ur studyurl documenturl",
}


def _plain(name: str) -> str:
    return re.sub(r"[^\w,;\t|]|_", "", name).lower()


def guess(header: Sequence[str]) -> dict[str, str]:
    """The column for each field that has an evident one."""
    by_plain = {_plain(name): name for name in reversed(header)}
    found = {}
    for field, names in _NAMES.items():
        if column := next((by_plain[name] for name in names.split() if name in by_plain), None):
            found[field] = column
    # "Source" is the journal in Cochrane's and EBSCO's tables, and the database in many others.
    if "journal" not in found and {"source", "issn"} <= by_plain.keys() and "recordid" not in by_plain:
        found["journal"] = by_plain["source"]
    for field in ("title", "abstract"):
        # "Title of paper" will do, if it is the only such column and not a journal's title or a screening stage.
        near = [name for name in header if field in name.lower() and len(name) < 40 and name not in found.values()]
        near = [name for name in near if not re.search("screen|label|includ|short|series|book|has|url", name, re.I)]
        if field not in found and len(near) == 1:
            found[field] = near[0]
    return found


def unique(header: Sequence[str]) -> list[str]:
    """A name of its own for every column, so that none is lost."""
    names: dict[str, None] = {}
    for position, cell in enumerate(header, 1):
        name = base = cell.strip().lstrip("\ufeff") or f"column {position}"
        copies = 1
        while name in names:
            copies += 1
            name = f"{base} ({copies})"
        names[name] = None
    return list(names)


def is_known(name: str) -> bool:
    return any(_plain(name) in names.split() for names in _NAMES.values())
