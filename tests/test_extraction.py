import json

import family
import pandas as pd
import pytest
from support import command, protocol, read_csv, studies

from workbench import Gates, Team
from workbench.analysis import field_values
from workbench.components import record_card, record_table
from workbench.errors import InputError
from workbench.project import queries
from workbench.protocol import DataField
from workbench.widgets import Dashboard

SIZE = "round-A_extractor_sample_size"


@pytest.fixture
def extracted(project, server):
    server.script = family.script
    project.set_protocol(protocol(family.extractor(server)))
    project.run()
    return project


def test_values_come_with_types_quotes_and_checks(extracted):
    table = extracted.extraction().set_index("record_id")
    assert [str(table[name].dtype) for name in family.FIELDS] == ["Int64", "str", "str", "boolean", "float64"]
    first = table.loc[1]
    assert (first.sample_size, first.sample_size_quote) == (21, "We randomised 21 adults")
    assert (first.sample_size_check, first.blinded_check) == ("verified", "not stated")
    assert json.loads(first.outcomes) == ["speed", family.HOSTILE]
    assert pd.isna(table.sample_size[2]) and table.sample_size_check[2] == "unverified: the model said 999"
    assert table.review[3] == "failed" and table.loc[3].drop(["title", "review"]).isna().all()
    assert queries.extracted_ids(extracted, queries.board(extracted), "extractor", unverified=True) == [2]

    extracted.set_protocol(extracted.protocol.replace(gates=Gates(unverified_quote=False)))
    assert extracted.extraction().sample_size[1] == 999
    assert queries.extracted_ids(extracted, queries.board(extracted), "extractor", unverified=True) == [2]


def test_a_correction_beats_the_model_everywhere_until_it_is_withdrawn(extracted, tmp_path):
    extracted.correct(1, "sample_size", "1,234", by="first", note="From the table")
    extracted.correct(3, "sample_size", 23, by="first")
    extracted.correct(4, "sample_size", None, by="second")
    rows = read_csv(extracted.export(tmp_path / "all.csv"))
    assert [row[SIZE] for row in rows] == ["1234", "", "23", "", "25", "26"]
    assert (rows[0][f"{SIZE}_quote"], rows[3][f"{SIZE}_check"]) == ("", "corrected by second")
    assert read_csv(extracted.export_extraction(tmp_path / "own.csv"))[2]["sample_size"] == "23"
    board = queries.board(extracted)
    assert "1234" in record_table.render(extracted, board, [board.states[1]])
    assert "corrected by first" in record_card.render(queries.dossier(extracted, 3))
    assert 1234 in queries.distribution(extracted, board, board.panel.seats[0], "sample_size")
    assert "People corrected 3 extracted values" in extracted.report(tmp_path / "r.html").read_text("utf-8")

    extracted.withdraw_correction(1, "sample_size", by="second")
    assert extracted.results()[SIZE][0] == 21
    history = [(entry.person, entry.value, entry.withdraws) for entry in extracted.corrections(1)]
    assert history == [("first", 1234, False), ("second", None, True)]
    with pytest.raises(InputError, match="none to withdraw"):
        extracted.withdraw_correction(1, "sample_size", by="second")


def test_a_correction_holds_for_duplicates_and_new_versions(empty, server):
    server.script = family.script
    empty.import_records(studies(1, doi="10.1000/a", source="one"))
    empty.import_records(studies(1, doi="10.1000/a", source="two"))
    empty.set_protocol(protocol(family.extractor(server)))
    empty.run()
    empty.correct(2, "dose", 2.5, by="first")
    empty.set_protocol(protocol(family.extractor(server, fields=family.FIELDS | {"dose": "int"})))
    empty.run()
    results = empty.results()
    assert len(server.calls) == 2 and results.duplicate_of.notna().sum() == 1
    assert list(results["round-A_extractor_dose"]) == [2.5, 2.5]
    assert len(empty.extraction()) == len(empty.corrections(1)) == 1


def test_a_bad_correction_is_refused_and_nothing_is_stored(project, server):
    with pytest.raises(InputError, match="No reviewer extracts"):
        project.extraction()
    project.set_protocol(protocol(family.extractor(server), family.extractor(server, "other", fields={"dose": "int"})))
    project.set_team(Team(removed=["gone"]))
    for record_id, field, value, more, message in [
        (99, "design", "trial", {}, "no record 99"),
        (1, "size", 1, {}, "Use one of: sample_size"),
        (1, "design", "case", {}, "one of: trial; cohort"),
        (1, "dose", 1, {}, "Name the reviewer: extractor, other"),
        (1, "dose", 1, {"reviewer": "nobody"}, "not a reviewer that extracts"),
        (1, "design", "trial", {"by": " "}, "needs the name"),
        (1, "design", "trial", {"by": "gone"}, "left the team"),
    ]:
        with pytest.raises(InputError, match=message):
            project.correct(record_id, field, value, **{"by": "first"} | more)
    assert project.corrections() == []


@pytest.mark.parametrize(
    "field, good, bad",
    [
        ({"type": "int"}, [(" 12 ", 12), (3.0, 3), ("1,200", 1200)], [True, 2.5, "1,2", "many", 10**400, ""]),
        ({"type": "number"}, [("-2.5", -2.5), (0, 0.0)], ["nan", "inf", "1,200", [1]]),
        ({"type": "yes_no"}, [("No", False), (True, True)], ["perhaps", 2]),
        ({"type": "text"}, [(" a ", "a"), (None, None)], [" ", ["a"], float("nan")]),
        ({"type": "list"}, [("a; b;", ["a", "b"]), (("a", "a"), ["a"])], [[], 3, {"a": 1}]),
        ({"type": "list", "options": ["Gait", "a;b"]}, [("gait", ["Gait"]), ("a;b", ["a;b"])], ["gait; other"]),
    ],
)
def test_a_value_must_fit_its_field(field, good, bad):
    for given, wanted in good:
        value = field_values.read("x", DataField(**field), given)
        assert (value, type(value)) == (wanted, type(wanted))
    for given in bad:
        with pytest.raises(InputError, match="Give "):
            field_values.read("x", DataField(**field), given)


def test_the_command_corrects_and_withdraws(extracted):
    command("correct", extracted.path, 2, "outcomes", "falls; speed", "--by", "first")
    assert extracted.extraction().outcomes[1] == '["falls", "speed"]'
    assert "--not-stated" in command("correct", extracted.path, 2, "outcomes", "--by", "first", status=2).stderr
    command("correct", extracted.path, 2, "outcomes", "--withdraw", "--by", "first")
    assert extracted.extraction().outcomes_check[1] == "verified"


def test_the_dashboard_corrects_and_keeps_to_blind_mode(extracted):
    dashboard = Dashboard(extracted, by="me")
    view = dashboard.extracted
    assert "Study 1" in view.table.value and "<img" not in view.table.value
    view.unverified.value = True
    assert view.record.options == (2,) and "999" in view.table.value
    view.value.value = "many"
    view.save.click()
    assert "a whole number" in view.outcome.value
    view.value.value = "22"
    view.save.click()
    assert "No unverified value is left" in view.table.value and extracted.extraction().sample_size[1] == 22
    view.unverified.value = False
    view.record.value = 2
    assert "Set to: 22" in view.history.value
    view.withdraw.click()
    assert "999" in view.table.value

    extracted.set_team(Team(blind=True))
    extracted.decide(4, "include", by="me")
    dashboard.poll()
    assert view.record.options == (4,) and "Study 1" not in view.table.value
    dashboard.open_section("Transcript of a record")
    assert "Blind mode" in dashboard.transcript.value
    dashboard.record.value = 4
    assert "We randomised 24 adults" in dashboard.transcript.value and not dashboard.message.value
    dashboard.close()
