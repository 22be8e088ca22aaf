from driving import App, decide_by_key, on_screen, press, see, shoot, type_in, visit

from workbench import Protocol, Reviewer, sample_data


def test_read_the_likeliest_then_audit_the_rest(page, empty, model_folder):
    empty.import_records(sample_data.RECORDS)
    empty.run(
        Protocol.from_toml(sample_data.PROTOCOL).replace(reviewers=[Reviewer(name="words", model="local/keywords")])
    )
    results = empty.results().set_index("record_id")

    def read(count):
        for _ in range(count):
            decide_by_key(page, results["model_label"][on_screen(page)][0])

    with App(empty.path) as app:
        page.goto(f"{app.url}/adjudicate?name=me")
        page.get_by_label("Queue").select_option("likely")
        see(page, "0 found in 0 read")
        read(12)
        see(page, "found in 12 read")
        shoot(page, "desk-likely")
        for record_id, row in (
            empty.results().set_index("record_id").query("decided_by == 'panel' and verdict == 'include'").iterrows()
        ):
            empty.decide(record_id, row["model_label"], by="me")
        visit(page, "Stopping and audit")
        see(page, "records read in order")
        type_in(page, "Sample size", "4")
        shoot(page, "recall-before")
        press(page, "Draw the sample")
        page.get_by_text('Screen the queue "Audit sample"').click()
        see(page, "Drawn at random")
        read(4)
        visit(page, "Stopping and audit")
        see(page, "so recall is at least")
        shoot(page, "recall-after")
    assert empty.recall()[0].audits[0].seen_with_models == 0
