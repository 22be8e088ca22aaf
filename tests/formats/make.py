"""Write this version's sample of the file format, with rows in every table: python tests/formats/make.py

Run it after adding a step to the schema. The folders of released formats stay as they are, for good.
"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

sys.path.append(str(Path(__file__).resolve().parent.parent))

import family
from scripted import ScriptedServer
from support import column, llm, studies
from test_formats import FORMATS, observed

from workbench import Criteria, Project, Reviewer, Round, Search, Team
from workbench.storage.schema import FORMAT_VERSION

PAPER = b"Background\nWalking matters to many people.\fMethods\nWe randomised 21 adults after a stroke in two towns."


class Server(ScriptedServer):
    """At the address that the manual uses, since a protocol keeps its reviewers' addresses."""

    def server_bind(self):
        self.server_address = ("127.0.0.1", 8000)
        super().server_bind()


def panel(server):
    everyone = family.everyone(server)
    free = [column("earlier"), *(Reviewer(name=name, model=f"local/{name}") for name in ("semantic", "keywords"))]
    agent = llm(server, "agent", kind="evidence", agent={"search": {"semantic": False}})
    return everyone.replace(
        title="Walking after a stroke",
        full_text_criteria=Criteria(include=["Adults", "Walking is measured"], exclude=["A crossover trial"]),
        reviewers=[*free, *everyone.reviewers, agent],
        rounds=[
            Round(name="Free", reviewers=free),
            *everyone.rounds,
            Round(name="Papers", reviewers=[agent], stage="full_text"),
        ],
    )


def review(project, server):
    found = studies(8, earlier=[5, 4, 1, 3, 3, 1, 2, 2], doi=[f"10.5555/invented.{n}" for n in range(8)])
    project.import_records(found, search=Search("Invented Index", date="2020-01-31"), keep_duplicates=True)
    project.add_record("Study 1 of walking practice (réédition)", authors="Doe, J", year="2019")
    project.link(1, 9)
    project.undo_import(project.add_record("Study 99, added by mistake").id)
    project.set_team(Team(adjudicators=["first"], keywords=["walk*"]))
    project.set_protocol(panel(server))
    for record_id in (1, 2, 4):
        project.decide(record_id, "include", by="first")
    project.decide(3, "exclude", by="first", reason="inclusion_1", note="Children only")
    project.decide(3, "include", by="second")
    project.decide(5, "exclude", by="second")
    project.undo(by="second")
    project.annotate(1, by="first", note="Ask the authors", tags=["follow up"])
    project.attach(1, [("paper.txt", PAPER)])
    project.detach(project.attach(2, [("wrong.txt", b"The minutes of a meeting about parking.")])[0].id)
    project.run(show_progress=False)
    project.correct(2, "sample_size", 22, by="first", note="From the abstract")
    for person in ("first", "second"):
        for record_id in (1, 2):
            project.decide(record_id, "include", by=person, stage="full_text")
    project.group_reports([1, 2], by="first")
    project.set_retrieval(4, "not_retrieved", by="first", note="Asked the library")
    project.start_audit(2)
    project.decide(project.audit_sample()[0], "exclude", by="first", origin="audit")
    project.run(show_progress=False)
    project.freeze_report()


def readable(value, indent=""):
    """JSON with each list on one line."""
    if not isinstance(value, dict) or not value:
        return json.dumps(value)
    entries = (f"{indent} {json.dumps(key)}: {readable(inner, indent + ' ')}" for key, inner in value.items())
    return "{\n" + ",\n".join(entries) + f"\n{indent}}}"


if __name__ == "__main__":
    folder = FORMATS / str(FORMAT_VERSION)
    with tempfile.TemporaryDirectory() as scratch, patch("socket.gethostname", return_value="invented"):
        os.environ["WORKBENCH_HOME"] = scratch
        made = Project(Path(scratch, "project.db"))
        review(made, Server(family.script))
        folder.mkdir(exist_ok=True)
        made.protocol.to_toml(folder / "protocol.toml")
        (folder / "expected.json").write_text(readable(observed(made)) + "\n", "utf-8")
        shutil.copyfile(Project.restore(made.path, Path(scratch, "whole.db")).path, folder / "project.db")
    print(f"Wrote {folder}")
