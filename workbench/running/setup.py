"""What must be settled before any call: the protocol is stored, and each reviewer can work."""

from collections import defaultdict
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from workbench.errors import InputError, ProtocolError
from workbench.protocol import Protocol
from workbench.reviewing import prompting
from workbench.running import local
from workbench.running.caller import Caller, Session
from workbench.running.endpoint import Endpoint
from workbench.storage import calls, protocols, records
from workbench.storage.database import Connection

if TYPE_CHECKING:
    from workbench.models.chat import ChatModel


def version_specs(connection: Connection, protocol: Protocol) -> dict[str, dict[str, dict[str, Any]]]:
    """What shapes each reviewer's requests, by round and then by reviewer."""
    prompts = prompting.our_prompts() | protocols.prompts(connection)
    return {
        round_.name: {
            name: prompting.version_spec(protocol.reviewer(name), round_, protocol.criteria_for(round_.stage), prompts)
            for name in round_.reviewers
        }
        for round_ in protocol.schedule
    }


def store_versions(connection: Connection, protocol: Protocol) -> dict[str, dict[str, int]]:
    protocols.keep_prompts(connection, prompting.our_prompts())
    return {
        round_name: {name: protocols.keep_version(connection, spec) for name, spec in specs.items()}
        for round_name, specs in version_specs(connection, protocol).items()
    }


def store_protocol(connection: Connection, protocol: Protocol) -> None:
    protocols.save(connection, protocol, store_versions(connection, protocol))
    for reviewer in protocol.reviewers:
        if reviewer.price:
            calls.apply_price(connection, reviewer.name, reviewer.model, reviewer.price)


def check_inputs(connection: Connection, protocol: Protocol) -> None:
    if not records.counts(connection)[0]:
        raise InputError("The project has no records yet. Import a file first.")
    if any(round_.stage != "abstract" for round_ in protocol.rounds):
        raise ProtocolError('Reviewers read titles and abstracts only. Remove the rounds with stage = "full_text".')
    for reviewer in protocol.panel:
        if reviewer.kind == "column":
            local.column_answers(connection, reviewer)
        elif not protocol.criteria.include and (reviewer.is_embedded or not protocol.criteria.exclude):
            raise ProtocolError("There are no criteria yet. Write at least one inclusion criterion in the protocol.")


def connect_models(protocol: Protocol, keys: Mapping[str, str], budget: float | None) -> dict[str, "ChatModel"]:
    """Each LLM reviewer's model, by reviewer name, with its key found and its price known if it must be."""
    reviewers = [reviewer for reviewer in protocol.panel if reviewer.is_llm]
    if not reviewers:
        return {}
    from workbench.models.chat import ChatModel

    models = {reviewer.name: ChatModel(reviewer) for reviewer in reviewers}
    for name, model in models.items():
        model.unlock(keys.get(name))
        if budget is not None and model.price is None:
            raise ProtocolError(
                f'A budget cannot be kept: the price of {model.reviewer.model} (reviewer "{name}") is unknown. Give '
                "the reviewer a price in USD per million tokens, or declare it free: price = { input = 0, output = 0 }."
            )
    return models


def make_callers(session: Session, models: Mapping[str, "ChatModel"]) -> dict[str, Caller]:
    sharing = defaultdict(list)
    for model in models.values():
        sharing[model.endpoint].append(model.reviewer)
    endpoints = {address: Endpoint(reviewers, session.control) for address, reviewers in sharing.items()}
    return {name: Caller(session, model, endpoints[model.endpoint]) for name, model in models.items()}
