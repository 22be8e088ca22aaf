"""What must be settled before any call: the protocol is stored, and each reviewer can work."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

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


def _prompts(connection: Connection, protocol: Protocol) -> dict[str, str]:
    """Ours as the project first had them, and each survey's persona as it was first drawn."""
    consent.require(protocol)  # every way to a protocol's files or endpoints passes here first
    prompts = prompting.our_prompts() | protocols.prompts(connection)
    for reviewer in protocol.panel:
        if (survey := reviewer.survey) and (name := prompting.draw_name(reviewer)) not in prompts:
            try:
                pool = surveys.Pool(survey)
            except ProtocolError as error:
                raise ProtocolError(f'Reviewer "{reviewer.name}": {error}') from None
            prompts[name] = pool.persona(pool.draw(reviewer.name if survey.seed is None else survey.seed))
    return prompts


def version_specs(connection: Connection, protocol: Protocol) -> Specs:
    prompts = _prompts(connection, protocol)
    return {
        round_.name: {
            name: prompting.version_spec(
                protocol.seated(round_, name), round_, protocol.criteria_for(round_.stage), prompts
            )
            for name in round_.reviewers
        }
        for round_ in protocol.schedule
    }


def store_versions(connection: Connection, protocol: Protocol) -> dict[str, dict[str, int]]:
    protocols.keep_prompts(connection, _prompts(connection, protocol))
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
    if any(round_.stage != "abstract" for round_ in protocol.rounds):
        raise ProtocolError('Reviewers read titles and abstracts only. Remove the rounds with stage = "full_text".')
    consent.require(protocol)
    check_columns(connection, protocol)
    criteria = protocol.criteria
    for reviewer in protocol.panel:
        if reviewer.kind == "column":
            local.column_answers(connection, reviewer)
        elif reviewer.reads_criteria and not (criteria.include or (criteria.exclude and reviewer.is_llm)):
            raise ProtocolError("There are no criteria yet. Write at least one inclusion criterion in the protocol.")


def connect_models(protocol: Protocol, keys: Mapping[str, str], budget: float | None) -> dict[str, Model]:
    """Each LLM reviewer's model, by reviewer name, with its key found and its price known if it must be."""
    models = {reviewer.name: model_for(reviewer) for reviewer in protocol.panel if reviewer.is_llm}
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
