from driving import App, choose, press, see, shoot
from playwright.sync_api import expect
from support import column, protocol, studies

from workbench import Team


def test_missed_includes_are_named_and_a_cut_off_is_applied_and_removed(page, empty):
    scores = {"a": [2] * 3 + [5, 4, 3] * 33 + [1, 1, 1, 2, 4] * 20, "b": [2] * 3 + [4] * 99 + [1, 2, 1, 1] * 25}
    records = studies(202, label=[1] * 102 + [0] * 100, **scores)
    records.loc[0, "title"] = "HLA-B*57 <b>bold</b> costs $5 to $10"
    empty.import_records(records, keep_duplicates=True)
    empty.run(protocol(column("a"), column("b")))
    page.set_viewport_size({"width": 1366, "height": 2200})
    with App(empty.path) as app:
        page.goto(f"{app.url}/accuracy?name=me")
        see(page, "The panel kept 99 of 102 includes and missed 3.")
        see(page, "HLA-B*57 <b>bold</b> costs $5 to $10")
        press(page, "Apply the recommended cut-off")
        see(page, "The panel kept 102 of 102 includes")
        see(page, "If it was chosen on these same labels")
        assert empty.protocol.priority_cutoff == 0.25
        shoot(page, "accuracy")
        press(page, "Remove the cut-off")
        see(page, "The panel decides by its vote again.")
        assert empty.protocol.priority_cutoff is None
        choose(page, "Take the right answers from", "People's decisions")
        see(page, "There is nothing to compare the reviewers with yet.")
        empty.decide(2, "include", by="me")
        empty.set_team(Team(blind=True))
        page.reload()
        see(page, "The panel kept 0 of 1 include and missed 1.")
        expect(page.get_by_text("HLA-B*57")).to_have_count(0)
