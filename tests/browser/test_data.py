import zipfile

from driving import App, download, expand, press, see, shoot, type_in, visit

TITLE = "Treadmill training with body weight support after stroke"
RIS = f"TY  - JOUR\nTI  - {TITLE}\nAU  - Trial Group\nPY  - 2020\nDO  - 10.5555/a1\nAB  - An abstract.\nER  - \n"
CSV = f"Title,DOI,Year,Authors\n{TITLE.upper()},10.5555/A1,2020,Trial Group\n{TITLE} in adults,,2020,Trial Group\n"


def test_several_files_duplicates_and_undo(page, empty, tmp_path):
    with zipfile.ZipFile(tmp_path / "searches.zip", "w") as archive:
        archive.writestr("embase.ris", RIS)
        archive.writestr("scopus.csv", CSV)
    (tmp_path / "login.ris").write_text("<!DOCTYPE html><html><body>Please sign in</body></html>")
    with App(empty.path) as app:
        page.goto(f"{app.url}/data")
        page.locator("input[type=file]").set_input_files(tmp_path / "login.ris")
        see(page, "Correct or remove the files")
        shoot(page, "data-bad")
        page.reload()
        page.locator("input[type=file]").set_input_files(tmp_path / "searches.zip")
        press(page, "Import 2 files")
        see(page, "No record has an abstract")
        shoot(page, "data-imports")
        assert empty.duplicate_groups() == [[1, 2]]

        page.get_by_role("radio", name="Duplicates").click()
        see(page, "Are these the same report?")
        shoot(page, "data-duplicates")
        press(page, "Same: link them")
        press(page, "Unlink record 2")
        assert empty.duplicate_groups() == [[1, 3]]

        page.get_by_role("radio", name="Add by hand").click()
        type_in(page, "Title", "A study from a reference list")
        press(page, "Add the record")
        see(page, "The record is added.")
        page.get_by_role("radio", name="Earlier decisions").click()
        (tmp_path / "known.csv").write_text("title\nA study from a reference list\nOne that the search missed\n")
        see(page, "Bring in decisions made elsewhere")
        page.locator("input[type=file]").set_input_files(tmp_path / "known.csv")
        press(page, "Bring them in")
        see(page, "One that the search missed")
        shoot(page, "data-earlier")

        page.get_by_role("radio", name="Files").click()
        expand(page, "Describe or undo an import")
        press(page, "Undo this import")
        see(page, "is undone")
        visit(page, "Report")
        assert download(page, "Download RIS", tmp_path / "out.ris").read_text().count("ER  -") == 3
