import socket
import sqlite3
import threading
from contextlib import closing

import pytest
import streamlit as st
from oidc_provider import CLIENT_SECRET, COOKIE_SECRET, write_sign_in
from support import free_port, until

from workbench import app, library
from workbench.errors import InputError, StorageError
from workbench.pages import access, session, sign_in_file, warm_up

OWNER, SCREENER, GUEST = "owner@example.org", "screener@example.org", "guest@example.org"


@pytest.fixture(autouse=True)
def served(monkeypatch):
    """What the launcher would have served. Nothing is started."""
    seen = {}
    monkeypatch.setattr(st.App, "run", lambda self, config: seen.update(config))
    monkeypatch.setattr(access, "FILE", [])
    monkeypatch.setattr(session, "LAUNCHED", [])
    return seen


@pytest.fixture
def write(tmp_path):
    return lambda **settings: write_sign_in(
        tmp_path / "sign-in.toml", "https://id.example.org", "https://review.example.org", **settings
    )


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "review.example.org", "localhost.example.org"])
def test_a_public_address_needs_sign_in(host, served, monkeypatch, tmp_path):
    monkeypatch.setattr(socket, "socket", lambda *arguments: pytest.fail("a socket was opened"))
    with pytest.raises(InputError, match=r"--sign-in FILE\.toml"):
        app.launch(tmp_path / "new.db", None, False, host)
    assert not served
    assert not (tmp_path / "new.db").exists()


def test_allowed_hosts_follow_the_redirect_address(served, write, capsys):
    app.launch(None, free_port(), False)
    assert (served["server.address"], served["server.allowedHosts"]) == ("127.0.0.1", ["127.0.0.1", "localhost"])
    assert not access.required()
    app.launch(None, free_port(), False, sign_in=write(projects={"Misspelt": {"screeners": []}}))
    assert (served["server.address"], served["server.allowedHosts"]) == ("127.0.0.1", ["review.example.org"])
    assert access.required()
    assert "no project has that name" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"owners": []}, "names no owner"),
        ({"owners": OWNER}, "must be a list"),
        ({"screeners": [SCREENER, CLIENT_SECRET]}, "Entry 2 of screeners"),
        ({"screeners": ["*@example.org"]}, "Entry 1 of screeners"),
        ({"projects": {"Walking": {"screener": []}}}, "may hold only owners, screeners"),
        ({"projects": ["Walking"]}, "a section of its own"),
        ({"provider": {"client_id": ""}}, "needs client_id"),
        ({"provider": {"cookie_secret": CLIENT_SECRET}}, "shorter than 32"),
        ({"provider": {"redirect_uri": "http://review.example.org/oauth2callback"}}, "must be an https"),
        ({"provider": {"redirect_uri": "https://review.example.org:port/oauth2callback"}}, "must be an https"),
        ({"provider": {"redirect_uri": "https://review.example.org"}}, "must have /oauth2callback"),
        (f"client_secret = {CLIENT_SECRET}\n".encode(), "not valid TOML at line 1"),
        (b"\xff\xfe", "not UTF-8"),
        (None, "cannot be read"),
    ],
)
def test_a_broken_file_is_explained_without_its_secrets(settings, cause, write, served, tmp_path):
    path = write(**settings) if isinstance(settings, dict) else tmp_path / "raw.toml"
    if isinstance(settings, bytes):
        path.write_bytes(settings)
    with pytest.raises(InputError, match=cause) as raised:
        app.launch(None, None, False, sign_in=path)
    assert CLIENT_SECRET not in str(raised.value)
    assert COOKIE_SECRET not in str(raised.value)
    assert not served


def test_a_projects_list_replaces_the_general_one(write):
    settings = sign_in_file.read(write(screeners=[SCREENER], projects={"Walking": {"screeners": [GUEST]}}))
    assert [settings.role(who, "Walking") for who in (OWNER, SCREENER, GUEST)] == ["owner", None, "screener"]
    assert [settings.role(who, "Other") for who in (OWNER, SCREENER, GUEST)] == ["owner", "screener", None]
    assert settings.knows(GUEST)
    assert not settings.knows("")


@pytest.mark.parametrize(
    ("claims", "admitted"),
    [({}, True), ({"email_verified": "true"}, True), ({"email_verified": "false"}, False), ({"email": None}, False)],
)
def test_what_the_provider_says_of_an_address(claims, admitted, write, monkeypatch):
    access.FILE.append(write())
    monkeypatch.setattr(st, "user", {"is_logged_in": True, "email": OWNER} | claims)
    assert access.admitted() == admitted


def test_a_screener_gets_no_paths_and_no_owners_actions(write, empty, monkeypatch):
    access.FILE.append(write(screeners=[SCREENER]))
    monkeypatch.setattr(st, "user", {"is_logged_in": True, "email": SCREENER})
    assert str(empty.path) not in access.explain(StorageError(f"{empty.path} is damaged."))
    session.require("adjudicate", empty)
    with pytest.raises(InputError, match="no longer have access"):
        session.require("run", empty)


def test_the_latest_project_is_prepared_but_never_upgraded_unasked(monkeypatch):
    def prepared():
        session._opened.cache_clear()
        app.launch(None, free_port(), False)
        until(lambda: all(thread.name != "workbench-warm-up" for thread in threading.enumerate()))
        return session._opened.cache_info().currsize

    monkeypatch.setattr(warm_up, "_LARGE", 0)
    path = library.sample()
    assert prepared() == 1
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 1")
    before = path.read_bytes()
    assert prepared() == 0 and path.read_bytes() == before
