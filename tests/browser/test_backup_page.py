import pytest
from driving import App, download, expand, press, see, settle, shoot, visit
from playwright.sync_api import expect
from support import studies

from workbench import Project, library
from workbench.storage import runs


def row_button(page, action, name):
    page.locator(f".st-key-{action}_{name} button:visible").click()


@pytest.mark.filterwarnings("ignore::workbench.errors.DriveWarning")
def test_back_up_restore_and_delete(page, tmp_path):
    (tmp_path / "Dropbox").mkdir()
    project = Project(tmp_path / "Dropbox" / "Walking.db")
    project.import_records(studies(6), keep_duplicates=True)
    project.decide(1, "include", by="first")
    project.set_protocol(project.protocol)
    broken = library.create("Broken")
    broken.write_bytes(half := broken.read_bytes()[:20_000])
    with App(project.path) as app:
        page.goto(f"{app.url}/backup")
        see(page, "restore the backup to a folder on this computer's own disk")
        press(page, "Make a backup")
        saved = download(page, "Download the backup", tmp_path / "Saved.backup")
        shoot(page, "backup")

        visit(page, "Home")
        row_button(page, "open", "Broken")
        see(page, "Broken.db is damaged")
        assert broken.read_bytes() == half
        shoot(page, "home-damaged")
        expand(page, "Restore a backup")
        restore = page.get_by_role("button", name="Restore", exact=True)
        page.locator("input[type=file]").set_input_files({"name": "list.csv", "mimeType": "", "buffer": b"a,b\n"})
        restore.click()
        see(page, "list.csv is not a Review Workbench project or backup")
        shoot(page, "restore-refused")
        page.locator("input[type=file]").set_input_files(saved)
        expect(page.get_by_label("Name of the restored project")).to_have_value("Saved")
        settle(page)
        restore.click()
        see(page, 'The backup is restored as "Saved"')
        shoot(page, "restored")
        restored = Project(library.folder() / "Saved.db")
        assert restored.people() == ["first"]

        visit(page, "Home")
        with restored._database.write() as connection:
            live = runs.acquire(connection, 1, None)
        row_button(page, "delete", "Saved")
        press(page, "Delete for good")
        see(page, "while it is being run")
        shoot(page, "delete-refused")
        live.state = "done"
        with restored._database.write() as connection:
            runs.update(connection, live)
        press(page, "Delete for good")
        see(page, '"Saved" is deleted.')
        settle(page)
        row_button(page, "delete", "Walking")
        press(page, "Delete for good")
        see(page, '"Walking" is deleted.')
        shoot(page, "deleted")
        visit(page, "Backup")
        see(page, "No project is open yet.")
    assert [*library.folder().iterdir(), *project.path.parent.iterdir()] == [broken]
