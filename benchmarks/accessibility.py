"""Run axe-core on every page and main view, filled, light and dark. Any serious finding in our own markup fails it.

npm pack axe-core && tar xzf axe-core-*.tgz
python benchmarks/accessibility.py package/axe.min.js
"""

import argparse
import os
import sys
import tempfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import common  # noqa: F401
import pandas as pd
from driving import App, choose, chromium, expand, new_page, on_screen, press, see, settle, shoot, visit
from papers import pdf
from playwright.sync_api import Page
from scripted import Call, ScriptedServer, agreeable, screening
from support import llm

from workbench import Project, Protocol, Team, sample_data
from workbench.project import queries

OURS, OWNERS = "ours", ("ours", "Streamlit", "Plotly")
# axe descends into open shadow roots by itself. Finding a node's owner has to climb out of them again.
CHECK = """async () => {
  const ours = '[data-testid="stHtml"], .rw-desk';
  const within = (node, selector) =>
    Boolean(node && (node.closest(selector) || within(node.getRootNode().host, selector)));
  const inApp = document.querySelector('[data-testid="stApp"]');
  const owner = (node) =>
    !inApp || within(node, ours) ? "ours" : within(node, ".js-plotly-plot") ? "Plotly" : "Streamlit";
  for (const panel of document.querySelectorAll("details")) if (owner(panel) === "ours") panel.open = true;
  const result = await axe.run(document, { elementRef: true });
  const listed = (rules) => rules.flatMap((rule) => rule.nodes.map((node) =>
    ({ owner: owner(node.element), rule: rule.id, impact: node.impact, html: node.html,
       why: (node.any[0] ?? node.all[0] ?? node.none[0]).message })));
  return {
    found: listed(result.violations),
    undecided: listed(result.incomplete).filter((node) => node.owner === "ours"),
    passed: listed(result.passes).filter((node) => node.owner === "ours").length,
  };
}"""


def script(call: Call) -> object:
    if (
        call.model not in ("alice", "bob")
        or call.tools
        or "evaluation" not in (call.schema or {}).get("properties", ())
    ):
        return agreeable(call)
    drawn = zlib.crc32((call.model + call.title).encode()) % 10
    return screening(call, 3 if drawn == 0 else 5 if ("trial" in call.title.lower()) != (drawn == 1) else 1)


def build(path: Path, server: ScriptedServer) -> None:
    """The sample, reviewed twice over, with a conflict, an audit and both kinds of full-text reviewer."""
    project = Project(path)
    frame = pd.read_csv(sample_data.RECORDS, dtype=str)
    project.import_records(frame)
    project.import_records(frame[:2].assign(year=["1999", frame["year"][1]], journal="Another journal"))
    project.set_team(Team(keywords=["random*"], full_text_blind=False))
    size = {"sample_size": {"type": "int", "description": "How many took part"}}
    panel = [
        *(llm(server, name) for name in ("alice", "bob")),
        llm(server, "extractor", kind="abstraction", fields=size),
        llm(server, "agent", kind="evidence", agent={"search": {"semantic": False}}),
    ]
    protocol = Protocol.from_toml(sample_data.PROTOCOL).replace(reviewers=panel)
    project.run(protocol.replace(criteria=protocol.criteria.replace(exclude=[])), show_progress=False)
    project.decide(1, "include", by="one", note="Worth a look", queue="likely")
    project.run(protocol, show_progress=False)
    project.decide(1, "exclude", by="two")
    for state in list(queries.board(project).states.values()):
        if state.verdict == "include":
            project.decide(state.id, "include", by="one", queue="likely")
    sought = list(queries.board(project, stage="full_text").states)
    methods = "\n".join(f"We randomised {count} adults after a stroke to treadmill training." for count in range(40))
    for record_id in sought[:3]:
        project.attach(record_id, [("paper.pdf", pdf([f"Report {record_id}.", methods]))])
    project.run(show_progress=False)
    for person in ("one", "two"):
        project.decide(sought[0], "exclude", by=person, stage="full_text", reason="inclusion_1")
    project.start_audit(3)
    for record_id, verdict in zip(project.audit_sample(), ("include", "exclude", "exclude"), strict=True):
        project.decide(record_id, verdict, by="one", origin="audit")
    project.report(path.with_suffix(".html"))


def _choose_view(page: Page, name: str) -> None:
    page.get_by_role("radiogroup").get_by_text(name, exact=True).first.click()
    settle(page)


def _each_view(page: Page, title: str, certain: str) -> Iterator[str]:
    """The view `certain` shows that the page has been drawn."""
    page.get_by_role("radio", name=certain).wait_for()
    settle(page)
    for name in page.get_by_role("radiogroup").last.get_by_role("radio").all_inner_texts():
        _choose_view(page, name)
        if name == "Records":
            page.get_by_text("Show its transcript").click()
        yield f"{title}: {name}"


def views(page: Page, url: str, report: Path) -> Iterator[str]:
    """Bring up each view in turn, and give its name."""
    page.goto(f"{url}/?name=me")
    see(page, "Your projects")
    yield "Home"
    visit(page, "1. Data")
    yield from _each_view(page, "Data", "Duplicates")
    visit(page, "2. Criteria")
    yield "Criteria"
    press(page, "Edit")
    expand(page, "More options")
    yield "Criteria: a reviewer"
    press(page, "Try on one record")
    see(page, "The exact prompt")
    yield "Criteria: a trial"
    page.keyboard.press("Escape")
    choose(page, "What it does", "Extract data")
    yield "Criteria: a form with rows"
    press(page, "Cancel")
    visit(page, "3. Run")
    yield "Run"
    visit(page, "4. Results")
    yield from _each_view(page, "Results", "Evidence")
    _choose_view(page, "Full text")
    yield from _each_view(page, "Full-text results", "Advice")
    visit(page, "5. Adjudicate")
    for queue in ("disagreements", "conflicts", "likely"):
        page.get_by_label("Queue").select_option(queue)
        page.wait_for_selector(f"option[value={queue}][selected]", state="attached")
        on_screen(page)
        yield f"Desk: {queue}"
    visit(page, "6. Full text")
    page.wait_for_selector(".rw-sheet img[src]")
    yield "Full-text desk"
    for name in ("Get the texts", "Documents of a record", "Studies"):
        _choose_view(page, name)
        yield f"Full text: {name}"
    for name in ("7. Report", "Stopping and audit", "Reviewer accuracy", "Team", "Backup"):
        visit(page, name)
        yield name
    visit(page, "Ask")
    page.get_by_placeholder("Your question").fill("Who was randomised?")
    page.keyboard.press("Enter")
    see(page, "Start again")
    yield "Ask"
    page.goto(report.as_uri())
    yield "The HTML report"


def check(page: Page, axe: str) -> dict:
    if page.url.startswith("http"):
        settle(page)
        page.wait_for_function(
            "[...document.querySelectorAll('[data-testid=stPlotlyChart]')].every(each => each.querySelector('svg'))"
        )
    page.mouse.move(0, 0)
    page.wait_for_timeout(500)  # colours fade in
    if not page.evaluate("'axe' in window"):
        page.evaluate(axe)
    return page.evaluate(CHECK)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("axe", type=Path, help="the path of axe.min.js")
    parser.add_argument("--details", action="store_true", help="list other people's nodes too, and ours of less impact")
    options = parser.parse_args()
    axe = options.axe.read_text(encoding="utf-8")
    found, passed, screens = defaultdict(list), 0, 0
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        os.environ["WORKBENCH_HOME"] = folder
        path, server = Path(folder, "review.db"), ScriptedServer(script)
        build(path, server)
        with App(path) as app:
            for scheme in ("light", "dark"):
                page = new_page(browser, color_scheme=scheme)
                for view in views(page, app.url, path.with_suffix(".html")):
                    result = check(page, axe)
                    shoot(page, f"{scheme} {view}")
                    screens, passed = screens + 1, passed + result["passed"]
                    for node in result["found"]:
                        found[node["owner"], node["impact"], node["rule"]].append((f"{view}, {scheme}", node))
                    for node in result["undecided"]:
                        found[OURS, "undecided", node["rule"]].append((f"{view}, {scheme}", node))
                version = page.evaluate("axe.version")
                page.close()
        server.stop()
    print(f"axe-core {version}, {screens} screens. Checks that our own markup passed: {passed:,}.")
    serious = dict.fromkeys(OWNERS, 0)
    for (owner, impact, rule), nodes in sorted(found.items()):
        grave = impact in ("serious", "critical")
        serious[owner] += grave * len(nodes)
        print(f"{owner:10} {impact:9} {rule:32} {len(nodes):4} nodes on {len({view for view, _ in nodes})} screens")
        if options.details or (grave and owner == OURS):
            for view, node in list({node["html"][:80]: (view, node) for view, node in nodes}.values())[:10]:
                print(f"    {view}: {node['html'][:200]}\n      {' '.join(node['why'].split())[:240]}")
    print("Serious or critical: " + ", ".join(f"{owner} {count}" for owner, count in serious.items()))
    sys.exit(1 if serious[OURS] or not passed else 0)


if __name__ == "__main__":
    main()
