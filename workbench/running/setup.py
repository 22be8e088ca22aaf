"""What must be settled before any call: the protocol is stored, and each reviewer can work."""

import math
from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from workbench.errors import InputError, ProtocolError
from workbench.models import Model, model_for
from workbench.protocol import Protocol
from workbench.records import LIST_FIELDS, TEXT_FIELDS
from workbench.reviewing import prompting, surveys
from workbench.running import consent, local
from workbench.running.caller import Caller, Session
from workbench.running.endpoint import Endpoint
from workbench.storage import calls, imports, protocols, records
from workbench.storage.database import Connection

Specs = dict[str, dict[str, dict[str, Any]]]  # what shapes each reviewer's requests, by round and then by reviewer


def prompts(connection: Connection, protocol: Protocol) -> dict[str, str]:
    """What a project keeps as it first was: our prompts, each survey's persona, and the "today" of its questions."""
    consent.require(protocol)  # every way to a protocol's files or endpoints passes here first
    texts = prompting.our_prompts() | protocols.prompts(connection)
    for reviewer in protocol.panel:
        if reviewer.kind == "evidence":
            texts.setdefault("today", datetime.now(ZoneInfo(protocol.time_zone)).date().isoformat())
        if (survey := reviewer.survey) and (name := prompting.draw_name(reviewer)) not in texts:
            try:
                pool = surveys.Pool(survey)
            except ProtocolError as error:
                raise ProtocolError(f'Reviewer "{reviewer.name}": {error}') from None
            texts[name] = pool.persona(pool.draw(reviewer.name if survey.seed is None else survey.seed))
    return texts


def version_specs(connection: Connection, protocol: Protocol) -> Specs:
    texts = prompts(connection, protocol)
    specs: Specs = defaultdict(dict)
    for round_ in protocol.schedule:
        for name in round_.reviewers:
            reviewer = protocol.seated(round_, name)
            spec = prompting.version_spec(reviewer, round_, protocol.criteria_for(round_.stage), texts)
            if reviewer.kind == "evidence":
                spec["calendar"] = {"time_zone": protocol.time_zone, "as_of": str(protocol.as_of or texts["today"])}
            if others := protocol.stand_ins(reviewer):
                spec["stand_ins"] = {
                    step: [each.model, each.model_args, each.thinking] for step, each in others.items()
                }
            specs[round_.name][name] = spec
    return specs


def store_versions(connection: Connection, protocol: Protocol) -> dict[str, dict[str, int]]:
    protocols.keep_prompts(connection, prompts(connection, protocol))
    return {
        round_name: {name: protocols.keep_version(connection, spec) for name, spec in specs.items()}
        for round_name, specs in version_specs(connection, protocol).items()
    }


def store_protocol(connection: Connection, protocol: Protocol) -> None:
    protocols.save(connection, protocol, store_versions(connection, protocol))
    consent.give(protocol)  # what the user set up themselves needs no asking when it is read back
    for reviewer in protocol.panel:
        if reviewer.price:
            calls.apply_price(connection, reviewer.name, reviewer.model, reviewer.price)


def check_budget(budget: float | None) -> None:
    if budget is not None and not (math.isfinite(budget) and budget >= 0):
        raise InputError("The budget must be an amount of US dollars, 0 or more.")


def check_columns(connection: Connection, protocol: Protocol) -> None:
    known = imports.columns(connection)
    wanted = {
        column: f'"{setting}" of reviewer "{reviewer.name}"'
        for reviewer in protocol.panel
        for column, setting in reviewer.chosen_columns.items()
    }
    for round_ in protocol.rounds:
        wanted |= dict.fromkeys(protocol.filter_columns(round_), f'"when" of round "{round_.name}"')
    for column, where in wanted.items():
        if column not in (*known, *TEXT_FIELDS, *LIST_FIELDS):
            cure = f"Choose one of: {', '.join(known[:30])}." if known else "Import a table that has it."
            quoting = ' If it is meant as text, put it in "quotes".' if where.startswith('"when"') else ""
            raise ProtocolError(f'{where} names the column "{column}", which is missing. {cure}{quoting}')


def check_inputs(connection: Connection, protocol: Protocol) -> None:
    if not records.counts(connection)[0]:
        raise InputError("The project has no records yet. Import a file first.")
    consent.require(protocol)
    check_columns(connection, protocol)
    for stage, name in ((round_.stage, name) for round_ in protocol.schedule for name in round_.reviewers):
        reviewer, criteria = protocol.reviewer(name), protocol.criteria_for(stage)
        if reviewer.kind == "column":
            local.column_answers(connection, reviewer)
        elif reviewer.reads_criteria and not (criteria.include or (criteria.exclude and reviewer.is_llm)):
            raise ProtocolError("There are no criteria yet. Write at least one inclusion criterion in the protocol.")


def connect_models(protocol: Protocol, keys: Mapping[str, str], budget: float | None) -> dict[str, Model]:
    """Each LLM reviewer's model, by reviewer name, with its key found and its price known if it must be."""
    models = {name: model_for(reviewer) for name, reviewer in protocol.callers().items()}
    for name, model in models.items():
        model.unlock(keys.get(name))
        if budget is not None and model.price is None:
            raise ProtocolError(
                f'A budget cannot be kept: the price of {model.reviewer.model} (reviewer "{name}") is unknown. Give '
                "the reviewer a price in USD per million tokens, or declare it free: price = { input = 0, output = 0 }."
            )
    return models


def make_callers(session: Session, models: Mapping[str, Model]) -> dict[str, Caller]:
    sharing = defaultdict(list)
    for model in models.values():
        sharing[model.endpoint].append(model.reviewer)
    endpoints = {address: Endpoint(reviewers, session.control) for address, reviewers in sharing.items()}
    return {name: Caller(session, model, endpoints[model.endpoint]) for name, model in models.items()}
