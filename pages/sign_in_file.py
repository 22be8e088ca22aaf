"""The sign-in file: the OpenID provider, and who may enter. No message here quotes a value, as any may be a secret."""

import ipaddress
import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from workbench.errors import InputError

Role = Literal["owner", "screener"]
Lists = Mapping[str, frozenset[str]]
_LISTS = ("owners", "screeners")
_PROVIDER = {
    "server_metadata_url": "your provider's address that ends in /.well-known/openid-configuration",
    "client_id": "the client ID that your provider gave this app",
    "client_secret": "the client secret that your provider gave this app",
    "redirect_uri": "the address at which people open this app, followed by /oauth2callback",
    "cookie_secret": 'the output of: python -c "import secrets; print(secrets.token_hex(32))"',
}


@dataclass(frozen=True)
class SignIn:
    provider: Mapping[str, str] = field(repr=False)
    lists: Lists
    projects: Mapping[str, Lists]

    def role(self, address: str, project: str | None = None) -> Role | None:
        """In the named project, or by the general lists if none is named."""
        lists = {**self.lists, **(self.projects.get(project.casefold(), {}) if project else {})}
        if address in lists["owners"]:
            return "owner"
        return "screener" if address in lists.get("screeners", ()) else None

    def knows(self, address: str) -> bool:
        return any(self.role(address, project) for project in (None, *self.projects))


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def tidy(address: str) -> str:
    # Unicode's own lowering would turn lookalikes, such as the Kelvin sign, into somebody else's letters.
    return address.strip().encode(errors="replace").lower().decode()


def read(path: Path) -> SignIn:
    try:
        return _parse(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except OSError as error:
        fault = f"It cannot be read ({error.strerror}). Check the path after --sign-in."
    except UnicodeDecodeError:
        fault = "It is not UTF-8 text. Save it as UTF-8."
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"line \d+(?=, column \d+\)$)", str(error))
        fault = f"It is not valid TOML at {place[0] if place else 'its end'}. Check the quotes and brackets there."
    except InputError as error:
        fault = str(error)
    raise InputError(f"The sign-in file {path} cannot be used. {fault} There is an example in docs/sign-in.md.")


def _parse(content: dict[str, object]) -> SignIn:
    _table(content, "The top of the file", (*_LISTS, "provider", "projects"))
    provider = _provider(content.get("provider", {}))
    lists = _lists(content, "")
    if not lists.get("owners"):
        raise InputError('It names no owner. Put owners = ["owner@example.org"] on its first line.')
    named = content.get("projects", {})
    if not isinstance(named, dict):
        raise InputError('Each project needs a section of its own, headed [projects."Name of the review"].')
    projects: dict[str, Lists] = {}
    for name, section in named.items():
        heading = f'[projects."{name}"]'
        if name.casefold() in projects:
            raise InputError(f"{heading} is there twice. Join the two sections.")
        projects[name.casefold()] = _lists(_table(section, heading, _LISTS), f" under {heading}")
    return SignIn(provider, lists, projects)


def _table(value: object, where: str, known: Collection[str]) -> dict[str, object]:
    # A misspelt list must not pass: the project would fall back to the general one.
    if not isinstance(value, dict) or value.keys() - set(known):
        raise InputError(f"{where} may hold only {', '.join(known)}. Correct, move or remove anything else.")
    return value


def _lists(section: Mapping[str, object], where: str) -> Lists:
    found = {}
    for key in section.keys() & _LISTS:
        entries = section[key]
        if not isinstance(entries, list):
            raise InputError(f'{key}{where} must be a list. Write {key} = ["name@example.org"].')
        for number, entry in enumerate(entries, 1):
            if not isinstance(entry, str) or not re.fullmatch(r"[^@\s,;*<>]+@[^@\s,;*<>]+", entry.strip()):
                raise InputError(f"Entry {number} of {key}{where} is not one e-mail address. Write each one in full.")
        found[key] = frozenset(map(tidy, entries))
    return found


def _provider(section: object) -> dict[str, str]:
    given = _table(section, "[provider]", _PROVIDER)
    provider = {}
    for key, cure in _PROVIDER.items():
        value = given.get(key)
        if not isinstance(value, str) or not value.strip():
            raise InputError(f"[provider] needs {key}, in quotes. Set it to {cure}.")
        provider[key] = value.strip()
    for key in ("server_metadata_url", "redirect_uri"):
        if not _is_private_in_transit(provider[key]):
            raise InputError(f"{key} must be an https:// address, or http:// on loopback. Set it to {_PROVIDER[key]}.")
    if urlsplit(provider["redirect_uri"])[2:] != ("/oauth2callback", "", ""):
        raise InputError("redirect_uri must have /oauth2callback, and nothing else, after the host and port.")
    if len(provider["cookie_secret"]) < 32:
        raise InputError(f"cookie_secret is shorter than 32 characters. Set it to {_PROVIDER['cookie_secret']}.")
    return provider


def _is_private_in_transit(url: str) -> bool:
    try:
        parts = urlsplit(url)
        if not parts.hostname or parts.port == 0:
            return False
    except ValueError:
        return False
    return parts.scheme == "https" or (parts.scheme == "http" and is_loopback(parts.hostname))
