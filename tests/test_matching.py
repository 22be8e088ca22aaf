"""Which records are one publication. All but the last test use invented records."""

import random
from dataclasses import replace

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from support import REAL_DATA, ROOT, needs_real_data

from workbench.importing import matching
from workbench.importing.citation import cite
from workbench.importing.evidence import clash, compare
from workbench.importing.matching import find_pairs
from workbench.records import Record

TITLE = "Treadmill training and walking speed in older men after haemorrhagic stroke"
ABSTRACT = (
    "We randomised 120 adults to treadmill training or usual care at four hospitals. Walking speed was measured "
    "by an assessor who did not know the groups. It rose by 0.2 metres a second, and nobody was harmed by a fall."
)
DOI = "10.1000/walk.1"
PAPER = Record(
    title=TITLE,
    authors=["Müller, Anna", "Okafor, Chidi", "Sato, Ken"],
    year="2019",
    journal="Journal of Stroke Rehabilitation",
    volume="12",
    pages="742-748",
)
BARE = Record(title=TITLE, abstract=ABSTRACT)


def paper(**changes):
    return replace(PAPER, **changes)


def numbered(records):
    return [replace(record, id=number) for number, record in enumerate(records, 1)]


def pairs(*records, new=None):
    return find_pairs(iter(numbered(records)), new or range(1, len(records) + 1), lambda _: None)


def verdict(a, b):
    found = pairs(a, b)
    return "none" if not found else "certain" if found[0].certain else "doubtful"


def groups(found):
    owner = {}
    for pair in found:
        if pair.certain:
            joined = owner.get(pair.first, frozenset([pair.first])) | owner.get(pair.second, {pair.second})
            owner.update(dict.fromkeys(joined, joined))
    return set(owner.values())


@pytest.mark.parametrize(
    "changes",
    [
        {"authors": ["Muller A", "Okafor C"], "journal": "J Stroke Rehabil", "pages": "742-8"},
        {"authors": ["Anna Müller"], "year": "2020"},
        {"authors": []},
        {"title": f"[{TITLE.upper()}]. [German]"},
        {"title": TITLE.replace("haem", "hem").replace("Treadmill", "<i>Treadmil</i>")},
        {"title": f"{TITLE}.[Erratum appears in J Stroke Rehabil. 2019;12(9):901]"},
        {"title": f"{TITLE}: a randomised trial"},
        {"volume": "", "pages": ""},
    ],
)
def test_one_paper_as_databases_cite_it(changes):
    assert verdict(PAPER, paper(**changes)) == "certain"


@pytest.mark.parametrize(
    "title", [TITLE, "Тренировка ходьбы у пожилых людей после инсульта", "脑卒中后老年人步行训练的随机对照研究"]
)
def test_sparse_records_need_an_identifier_or_an_abstract(title):
    alone = Record(title=title)
    assert verdict(replace(alone, doi=DOI), replace(alone, doi=f"https://doi.org/{DOI.upper()}")) == "certain"
    assert verdict(replace(alone, pmid="123"), replace(alone, pmid="PMID: 123")) == "certain"
    with_rights = replace(alone, abstract=f"{ABSTRACT} © 2019 The Authors.")
    assert verdict(replace(alone, abstract=ABSTRACT), with_rights) == "certain"
    assert verdict(alone, alone) == "doubtful"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (f"{TITLE}: Part I", f"{TITLE}: Part II"),
        (f"{TITLE} at 6 months", f"{TITLE} at 12 months"),
        ("脑卒中后老年人步行训练研究(一)", "脑卒中后老年人步行训练研究(二)"),
        (TITLE, f"Erratum: {TITLE}"),
        (TITLE, f"Correction to: {TITLE}"),
        (TITLE, f"{TITLE} (vol 12, pg 742, 2019)"),
        (TITLE, f"{TITLE} - Reply"),
        (TITLE, f"Comment on: {TITLE}"),
        (TITLE, f"{TITLE}: study protocol"),
    ],
)
def test_parts_and_notices_are_apart_though_all_else_agrees(first, second):
    shared = {"doi": DOI, "abstract": ABSTRACT}
    assert verdict(paper(title=first, **shared), paper(title=second, **shared)) == "none"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (PAPER, paper(title=TITLE.replace("men", "women"))),
        (BARE, replace(BARE, title=TITLE.replace("men", "women"))),
        (BARE, replace(BARE, abstract=ABSTRACT.replace("120", "340"))),
        (paper(title=f"Prednisone in {TITLE}", doi=DOI), paper(title=f"Prednisolone in {TITLE}", doi=DOI)),
        (paper(title=f"Microvascular {TITLE}"), paper(title=f"Macrovascular {TITLE}")),
        (PAPER, paper(title=f"{TITLE}: part 2")),
        (PAPER, paper(title="")),
        (paper(doi=DOI), paper(doi="10.1000/walk.2")),
        (paper(title="Editorial", doi=DOI), paper(title="Editorial", doi=DOI)),
        (PAPER, paper(pages="S41")),
        (PAPER, paper(pages="", publication_type="Conference Abstract")),
        (PAPER, paper(pages="", publication_type="Published Erratum")),
        (paper(pages="90-91"), paper(pages="90-91", authors=["Lindqvist, P."])),
        (
            paper(journal="Cochrane Database Syst Rev", pages="CD001876"),
            paper(journal="Cochrane Database Syst Rev", pages="CD001876", year="2020"),
        ),
    ],
)
def test_lookalikes_are_never_certain(first, second):
    assert verdict(first, second) != "certain"


def test_chapters_sharing_a_doi_and_generic_titles_raise_no_doubt():
    titles = ["Gait after stroke", "Speech and swallowing", "Editorial", "Letter to the editor"]
    assert pairs(*(Record(title=title, doi=DOI) for title in titles)) == []
    assert pairs(Record(title="Editorial", year="2019"), Record(title="Editorial", year="2019")) == []


def test_a_sparse_record_does_not_bridge_two_papers():
    first, second = replace(BARE, doi=DOI), replace(BARE, doi="10.1000/walk.2")
    assert groups(pairs(first, BARE, second, second)) == {frozenset({3, 4})}
    assert [pair[:3] for pair in pairs(first, BARE, second, new=[3])] == [(2, 3, False)]


def test_only_pairs_with_a_new_record_are_returned():
    assert [pair[:3] for pair in pairs(PAPER, PAPER, paper(pages="742-8", year="2020"), new=[3])] == [(1, 3, True)]


@pytest.mark.parametrize(
    "make",
    [
        lambda n: PAPER,
        lambda n: Record(title=TITLE),
        lambda n: paper(title=f"Study {n} of walking practice", doi=DOI),
        lambda n: paper(doi=f"10.1000/{n}"),
    ],
)
def test_work_stays_linear_when_thousands_look_alike(make, monkeypatch):
    calls = []
    monkeypatch.setattr(matching, "compare", lambda a, b: calls.append(1) or compare(a, b))
    assert len(pairs(*map(make, range(2000)))) <= 5 * 2000
    assert len(calls) <= 20 * 2000


variants = st.builds(
    paper,
    title=st.sampled_from([TITLE, TITLE.upper(), f"{TITLE}: a trial", f"Erratum: {TITLE}", "Editorial", ""]),
    abstract=st.sampled_from(["", ABSTRACT]),
    doi=st.sampled_from(["", "", DOI, "10.1000/walk.2"]),
    authors=st.sampled_from([[], PAPER.authors, ["Muller A"], ["Lindqvist, P."]]),
    year=st.sampled_from(["", "2019", "2020"]),
    volume=st.sampled_from(["", "12"]),
    pages=st.sampled_from(["", "742-8", "741-748", "742", "S41"]),
)


@seed(3)
@settings(max_examples=200, deadline=None, database=None)
@given(st.lists(variants, min_size=2, max_size=8), st.integers())
def test_order_does_not_matter(records, shuffle):
    a, b = map(cite, records[:2])
    assert compare(a, b) == compare(b, a)
    assert clash(a, b) == clash(b, a)
    order = random.Random(shuffle).sample(range(len(records)), len(records))
    shuffled = groups(pairs(*(records[place] for place in order)))
    assert {frozenset(order[id_ - 1] + 1 for id_ in group) for group in shuffled} == groups(pairs(*records))
    one_at_a_time = [pair for count in range(1, len(records) + 1) for pair in pairs(*records[:count], new=[count])]
    for group in groups(one_at_a_time) | groups(pairs(*records)):
        assert len({records[id_ - 1].doi for id_ in group} - {""}) <= 1


@needs_real_data
@pytest.mark.parametrize(
    ("name", "records", "linked", "offered"), [("haematology", 1415, 0.88, 0.92), ("respiratory", 1988, 0.93, 0.95)]
)
def test_real_sets(name, records, linked, offered, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    from duplicates import ours, score

    folder = REAL_DATA / "duplicates" / name
    result = score(folder, ours(folder)[0])
    assert result["false"] == 0
    assert result["linked"] >= linked
    assert result["offered"] >= offered
    assert result["doubtful"] <= records / 20
