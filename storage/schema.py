"""The project file's tables, as migrations. A released step is never edited: add another."""

import sqlite3
from typing import Any

APPLICATION_ID = 0x52574231  # "RWB1"


def _immutable(*tables: str) -> list[str]:
    return [
        f"CREATE TRIGGER {table}_no_{action} BEFORE {action} ON {table} "
        f"BEGIN SELECT RAISE(ABORT, '{table} are never changed'); END"
        for table in tables
        for action in ("update", "delete")
    ]


_FIRST = [
    "CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
    """CREATE TABLE imports (
        id INTEGER PRIMARY KEY, file_name TEXT NOT NULL, format TEXT NOT NULL, search TEXT NOT NULL,
        checksum TEXT NOT NULL,
        columns TEXT NOT NULL, records_read INTEGER NOT NULL DEFAULT 0, with_abstract INTEGER NOT NULL DEFAULT 0,
        skipped TEXT NOT NULL DEFAULT '[]', warnings TEXT NOT NULL DEFAULT '[]', created_at TEXT NOT NULL,
        undone_at TEXT)""",
    """CREATE TABLE records (
        id INTEGER PRIMARY KEY, title TEXT NOT NULL, doi TEXT NOT NULL, year TEXT NOT NULL, journal TEXT NOT NULL,
        volume TEXT NOT NULL, issue TEXT NOT NULL, pages TEXT NOT NULL, pmid TEXT NOT NULL, language TEXT NOT NULL,
        publication_type TEXT NOT NULL, authors TEXT NOT NULL, url TEXT NOT NULL, keywords TEXT NOT NULL,
        abstract TEXT NOT NULL, fields TEXT NOT NULL, fingerprint TEXT NOT NULL UNIQUE)""",
    """CREATE TABLE sightings (
        record_id INTEGER NOT NULL REFERENCES records, import_id INTEGER NOT NULL REFERENCES imports,
        PRIMARY KEY (record_id, import_id)) WITHOUT ROWID""",
    """CREATE VIRTUAL TABLE record_search USING fts5(
        title, abstract, authors, doi, content=records, content_rowid=id, tokenize='porter unicode61')""",
    "INSERT INTO record_search (record_search, rank) VALUES ('hashsize', 33554432)",  # fewer merges in a large import
    # Derived from records, imports and links; narrow, so that verdicts never load an abstract.
    """CREATE TABLE members (
        record_id INTEGER PRIMARY KEY REFERENCES records, kept_id INTEGER NOT NULL, import_id INTEGER,
        content_hash TEXT NOT NULL, fields_hash TEXT NOT NULL, has_abstract INTEGER NOT NULL,
        flagged INTEGER NOT NULL DEFAULT 0)""",
    "CREATE INDEX members_by_group ON members (kept_id)",
    "CREATE TABLE merged (record_id INTEGER PRIMARY KEY REFERENCES records, record TEXT NOT NULL)",
    """CREATE TABLE links (
        first INTEGER NOT NULL REFERENCES records, second INTEGER NOT NULL REFERENCES records, state TEXT NOT NULL,
        reason TEXT NOT NULL, created_at TEXT NOT NULL, PRIMARY KEY (first, second)) WITHOUT ROWID""",
    "CREATE TABLE prompts (name TEXT PRIMARY KEY, text TEXT NOT NULL)",
    """CREATE TABLE versions (
        id INTEGER PRIMARY KEY, hash TEXT NOT NULL UNIQUE, name TEXT NOT NULL, spec TEXT NOT NULL)""",
    """CREATE TABLE protocols (
        id INTEGER PRIMARY KEY, spec TEXT NOT NULL, versions TEXT NOT NULL, created_at TEXT NOT NULL)""",
    """CREATE TABLE runs (
        id INTEGER PRIMARY KEY, protocol_id INTEGER NOT NULL REFERENCES protocols, budget REAL, state TEXT NOT NULL,
        activity TEXT NOT NULL DEFAULT '', done INTEGER NOT NULL DEFAULT 0, failed INTEGER NOT NULL DEFAULT 0,
        total INTEGER NOT NULL DEFAULT 0, rate REAL NOT NULL DEFAULT 0, cost_usd REAL NOT NULL DEFAULT 0,
        unpriced_calls INTEGER NOT NULL DEFAULT 0, messages TEXT NOT NULL DEFAULT '[]',
        stop_requested INTEGER NOT NULL DEFAULT 0, started_at TEXT NOT NULL, ended_at TEXT,
        host TEXT NOT NULL, pid INTEGER NOT NULL, process_started REAL NOT NULL, heartbeat REAL NOT NULL)""",
    """CREATE TABLE calls (
        id INTEGER PRIMARY KEY, run_id INTEGER REFERENCES runs, record_id INTEGER REFERENCES records,
        version_id INTEGER NOT NULL REFERENCES versions, request_hash TEXT NOT NULL, outcome TEXT NOT NULL,
        message TEXT, served_model TEXT, input_tokens INTEGER, output_tokens INTEGER, cached_tokens INTEGER,
        reasoning_tokens INTEGER, cost REAL, sent_at TEXT NOT NULL)""",
    "CREATE INDEX calls_by_record ON calls (record_id, version_id)",
    "CREATE TABLE replies (call_id INTEGER PRIMARY KEY REFERENCES calls, body TEXT NOT NULL)",
    """CREATE TABLE failures (
        id INTEGER PRIMARY KEY, run_id INTEGER NOT NULL REFERENCES runs, record_id INTEGER NOT NULL REFERENCES records,
        version_id INTEGER NOT NULL REFERENCES versions, shown TEXT NOT NULL, cause TEXT NOT NULL,
        message TEXT NOT NULL)""",
    "CREATE INDEX failures_by_record ON failures (record_id)",
    """CREATE TABLE reviews (
        id INTEGER PRIMARY KEY, record_id INTEGER NOT NULL REFERENCES records,
        version_id INTEGER NOT NULL REFERENCES versions, shown TEXT NOT NULL, score REAL, priority REAL,
        evidence TEXT, run_id INTEGER NOT NULL REFERENCES runs, UNIQUE (record_id, version_id, shown))""",
    "CREATE TABLE answers (review_id INTEGER PRIMARY KEY REFERENCES reviews, body TEXT NOT NULL)",
    """CREATE TABLE embeddings (
        model TEXT NOT NULL, text_hash TEXT NOT NULL, vector BLOB NOT NULL, PRIMARY KEY (model, text_hash))""",
    """CREATE TABLE decisions (
        id INTEGER PRIMARY KEY, record_id INTEGER NOT NULL REFERENCES records, stage TEXT NOT NULL,
        person TEXT NOT NULL, verdict TEXT, reason TEXT NOT NULL, note TEXT NOT NULL, origin TEXT NOT NULL,
        action_id INTEGER NOT NULL, undoes INTEGER, covers TEXT NOT NULL, protocol_id INTEGER REFERENCES protocols,
        saw_models INTEGER NOT NULL, panel_verdict TEXT NOT NULL, queue TEXT NOT NULL,
        created_at TEXT NOT NULL)""",
    "CREATE INDEX decisions_by_record ON decisions (record_id)",
    "CREATE INDEX decisions_by_action ON decisions (action_id)",
    """CREATE TABLE annotations (
        id INTEGER PRIMARY KEY, record_id INTEGER NOT NULL REFERENCES records, person TEXT NOT NULL,
        note TEXT NOT NULL, tags TEXT, created_at TEXT NOT NULL)""",
    "CREATE INDEX annotations_by_record ON annotations (record_id)",
    """CREATE TABLE audits (
        id INTEGER PRIMARY KEY, search_round INTEGER NOT NULL, seed INTEGER NOT NULL, pool TEXT NOT NULL,
        scope_hash TEXT NOT NULL, criteria_hash TEXT NOT NULL, target REAL NOT NULL, confidence REAL NOT NULL,
        draws INTEGER NOT NULL)""",
    """CREATE TABLE audit_draws (
        id INTEGER PRIMARY KEY, audit_id INTEGER NOT NULL REFERENCES audits, size INTEGER NOT NULL,
        created_at TEXT NOT NULL)""",
    "CREATE TABLE reports (id INTEGER PRIMARY KEY, title TEXT NOT NULL, created_at TEXT NOT NULL, html TEXT NOT NULL)",
    *_immutable("audits", "audit_draws", "reports"),
    *_immutable("versions", "protocols", "reviews", "answers", "decisions"),
]

_REVIEWER_FAMILY = [
    "ALTER TABLE reviews ADD COLUMN outputs TEXT",
    "ALTER TABLE calls ADD COLUMN shown TEXT",
    """CREATE TABLE corrections (
        id INTEGER PRIMARY KEY, record_id INTEGER NOT NULL REFERENCES records, reviewer TEXT NOT NULL,
        field TEXT NOT NULL, value TEXT, person TEXT NOT NULL, note TEXT NOT NULL, created_at TEXT NOT NULL)""",
    "CREATE INDEX corrections_by_record ON corrections (record_id)",
    *_immutable("corrections"),
]

_FULL_TEXT = [
    """CREATE TABLE documents (
        id INTEGER PRIMARY KEY, record_id INTEGER NOT NULL REFERENCES records, name TEXT NOT NULL,
        format TEXT NOT NULL, checksum TEXT NOT NULL, pages INTEGER NOT NULL, characters INTEGER NOT NULL,
        date TEXT NOT NULL, signatures TEXT NOT NULL, problem TEXT NOT NULL, flagged INTEGER NOT NULL,
        created_at TEXT NOT NULL, removed_at TEXT)""",
    "CREATE INDEX documents_by_record ON documents (record_id)",
    "CREATE TABLE document_files (checksum TEXT PRIMARY KEY, content BLOB NOT NULL)",
    """CREATE TABLE document_pages (
        document_id INTEGER NOT NULL REFERENCES documents, number INTEGER NOT NULL, text TEXT NOT NULL,
        PRIMARY KEY (document_id, number))""",
    # Documents are edited in place, so this is how a reader learns which records to look at again.
    "CREATE TABLE document_changes (id INTEGER PRIMARY KEY, record_id INTEGER NOT NULL REFERENCES records)",
    *(
        f"CREATE TRIGGER documents_{action} AFTER {action} ON documents "
        "BEGIN INSERT INTO document_changes (record_id) VALUES (new.record_id); END"
        for action in ("insert", "update")
    ),
    """CREATE TABLE passages (
        id INTEGER PRIMARY KEY, document_id INTEGER NOT NULL REFERENCES documents, size INTEGER NOT NULL,
        page INTEGER NOT NULL, start INTEGER NOT NULL, end INTEGER NOT NULL)""",
    "CREATE INDEX passages_by_document ON passages (document_id, size)",
    "CREATE VIRTUAL TABLE passage_search USING fts5(text, content='', tokenize='porter unicode61')",
    """CREATE TABLE tool_results (
        call_id INTEGER NOT NULL REFERENCES calls, position INTEGER NOT NULL, body TEXT NOT NULL,
        PRIMARY KEY (call_id, position))""",
    """CREATE TABLE retrievals (
        id INTEGER PRIMARY KEY, record_id INTEGER NOT NULL REFERENCES records, state TEXT NOT NULL,
        person TEXT NOT NULL, note TEXT NOT NULL, created_at TEXT NOT NULL)""",
    "CREATE INDEX retrievals_by_record ON retrievals (record_id)",
    """CREATE TABLE study_reports (
        id INTEGER PRIMARY KEY, record_id INTEGER NOT NULL REFERENCES records, study INTEGER,
        person TEXT NOT NULL, created_at TEXT NOT NULL)""",
    *_immutable("retrievals", "study_reports"),
]

_STEPS = {"001_first": _FIRST, "002_reviewer_family": _REVIEWER_FAMILY, "003_full_text": _FULL_TEXT}
FORMAT_VERSION = len(_STEPS)


def migrate(connection: sqlite3.Connection) -> None:
    """Bring the file up to date. The caller holds a write transaction, so two openers cannot both migrate."""
    import sqlite_utils  # it imports pandas: too slow for every open

    migrations = sqlite_utils.Migrations("workbench")
    for name, statements in _STEPS.items():
        migrations(name=name)(lambda database, statements=statements: _execute(statements, database))
    migrations.apply(sqlite_utils.Database(connection, execute_plugins=False))
    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def _execute(statements: list[str], database: Any) -> None:
    for statement in statements:
        database.execute(statement)
