"""Edits of a protocol. Each gives a valid protocol, or says why it cannot."""

import re
from collections.abc import Mapping, Sequence
from itertools import chain, count
from string import ascii_uppercase

from workbench.errors import ProtocolError
from workbench.protocol import Criteria, Protocol, Reviewer, Role, Round, Stage

# A filter's texts, which a rename leaves alone, and its names.
_WORD = re.compile(r""""[^"]*"|'[^']*'|“[^”]*”|`([^`]+)`|(\w[\w.-]*)""")


def numbered_lines(texts: Sequence[str]) -> str:
    return "\n".join(f"{number}. {' '.join(text.split())}" for number, text in enumerate(texts, 1))


def criteria_of(include: str, exclude: str, saved: Criteria) -> Criteria:
    """One criterion a line, without the numbers or bullets that it was typed with."""

    def read(typed: str, before: tuple[str, ...]) -> tuple[str, ...]:
        if typed == numbered_lines(before):  # untouched, so its reviews must stay current to the letter
            return before
        return tuple(re.sub(r"^\s*(\d+[.)]|[-*•])(\s+|$)", "", line) for line in typed.splitlines())

    return Criteria(include=read(include, saved.include), exclude=read(exclude, saved.exclude))


def with_reviewer(protocol: Protocol, reviewer: Reviewer, replacing: str | None) -> Protocol:
    """A new reviewer joins its stage's first round. The first to read abstracts replaces the default panel."""
    if replacing and any(entry.name == replacing for entry in protocol.declared):
        reviewers = [reviewer if entry.name == replacing else entry for entry in protocol.declared]
        rounds = list(protocol.rounds)
        if rounds and replacing != reviewer.name:
            rounds = _renamed(spelled_out(protocol), {replacing: reviewer.name}, {})
        return protocol.replace(reviewers=reviewers, rounds=rounds)
    staying = protocol.declared if reviewer.reads_documents else protocol.reviewers
    rounds = list(protocol.rounds if staying else ())
    stage: Stage = "full_text" if reviewer.reads_documents else "abstract"
    first = next((number for number, round_ in enumerate(rounds) if round_.stage == stage), None)
    if first is not None:
        rounds[first] = rounds[first].replace(reviewers=[*rounds[first].reviewers, reviewer.name])
    elif rounds:
        own = Round(name=free_name(protocol), reviewers=(reviewer.name,), stage=stage)
        rounds.insert(len(rounds) if reviewer.reads_documents else 0, own)
    return protocol.replace(reviewers=[*staying, reviewer], rounds=rounds)


def free_name(protocol: Protocol) -> str:
    taken = [round_.name for round_ in protocol.schedule]
    return next(name for name in chain(ascii_uppercase, map("R{}".format, count())) if name not in taken)


def spelled_out(protocol: Protocol) -> Protocol:
    """A round that spans both stages becomes two, each with a name of its own, so that either can be edited."""
    first = {round_.name for round_ in protocol.schedule if round_.stage == "abstract"}
    later = [round_ for round_ in protocol.schedule if round_.stage == "full_text"]
    names = {round_.name: f"{round_.name[:20]} full text" for round_ in later if round_.name in first}
    rounds = [
        round_.replace(name=names.get(round_.name, round_.name), sees=[names.get(each, each) for each in round_.sees])
        if round_ in later
        else round_
        for round_ in protocol.schedule
    ]
    return protocol.replace(rounds=rounds) if names else protocol


def without_reviewer(protocol: Protocol, name: str) -> Protocol:
    """A round that is left empty goes too."""
    rounds = _mended([round_ for round_ in (_unseated(each, [name]) for each in protocol.rounds) if round_])
    reviewers = [entry for entry in protocol.declared if entry.name != name]
    return _still_read(protocol, protocol.replace(reviewers=reviewers, rounds=rounds))


def with_round(protocol: Protocol, round_: Round, replacing: str | None, move: bool = False) -> Protocol:
    """A new round comes last. With `move`, its reviewers leave the earlier rounds."""
    protocol = spelled_out(protocol)
    if replacing and any(each.name == replacing for each in protocol.schedule):
        renamed = _renamed(protocol, {}, {replacing: round_.name})
        rounds = [round_ if old.name == replacing else new for old, new in zip(protocol.schedule, renamed, strict=True)]
        return _still_read(protocol.replace(rounds=renamed), protocol.replace(rounds=rounds), round_.name)
    rounds = []
    for earlier in protocol.schedule:
        staying = _unseated(earlier, round_.reviewers) if move and earlier.stage == round_.stage else earlier
        if not staying:
            raise ProtocolError(
                f'That would leave round "{earlier.name}" with no reviewer. Choose fewer, or let them stay in it too.'
            )
        rounds.append(staying)
    return _still_read(protocol, protocol.replace(rounds=[*rounds, round_]))


def without_round(protocol: Protocol, name: str) -> Protocol:
    protocol = spelled_out(protocol)
    rounds = _mended([round_ for round_ in protocol.schedule if round_.name != name])
    seated = {each for round_ in rounds for each in round_.reviewers}
    if stranded := [entry.name for entry in protocol.declared if entry.name not in seated]:
        raise ProtocolError(
            f'Round "{name}" is the only round of {", ".join(stranded)}. Add them to another round first, '
            "or remove them from the reviewers, which removes an empty round too."
        )
    return _still_read(protocol, protocol.replace(rounds=rounds))


def with_role(protocol: Protocol, name: str, role: Role, replacing: str | None) -> Protocol:
    if name != replacing and name in protocol.roles:
        raise ProtocolError(f'There is a role "{name}" already. Give this one another name.')
    roles = {name if key == replacing else key: value for key, value in protocol.roles.items()} | {name: role}

    def following(entry: Reviewer) -> Reviewer:
        steps = {step: name if used == replacing else used for step, used in entry.agent.roles.items()}
        return entry.replace(
            role=name if entry.role == replacing else entry.role, agent=entry.agent.replace(roles=steps)
        )

    return protocol.replace(roles=roles, reviewers=[following(entry) for entry in protocol.reviewers])


def without_role(protocol: Protocol, name: str) -> Protocol:
    if users := [entry.name for entry in protocol.declared if name in (entry.role, *entry.agent.roles.values())]:
        raise ProtocolError(f'The role "{name}" is used by {", ".join(users)}. Give them another model first.')
    return protocol.replace(roles={key: role for key, role in protocol.roles.items() if key != name})


def in_filter(name: str) -> str:
    return name if re.fullmatch(r"[^\W\d][\w.-]*", name) else f"`{name}`"


def _unseated(round_: Round, names: Sequence[str]) -> Round | None:
    staying = [name for name in round_.reviewers if name not in names]
    return round_.replace(reviewers=staying) if staying else None


def _mended(rounds: Sequence[Round]) -> list[Round]:
    """Without what pointed at rounds that are gone."""
    mended: list[Round] = []
    for round_ in rounds:
        earlier = [kept.name for kept in mended if kept.stage == round_.stage]
        sees = [seen for seen in round_.sees if seen in earlier]
        when = "always" if not earlier and round_.when in ("disagreement", "unsure") else round_.when
        mended.append(round_.replace(sees=sees, when=when, combination=round_.combination if sees else ""))
    return mended


def _still_read(before: Protocol, after: Protocol, rewritten: str = "") -> Protocol:
    """A filter that has lost the output it reads would take that name for a column."""
    earlier = {round_.name: before.outputs_before(round_) for round_ in before.schedule if round_.name != rewritten}
    for round_ in after.schedule:
        for name in after.filter_columns(round_):
            if name in earlier.get(round_.name, ()):
                raise ProtocolError(f'The filter of round "{round_.name}" reads {name}. Change that filter first.')
    return after


def _renamed(protocol: Protocol, reviewers: Mapping[str, str], rounds: Mapping[str, str]) -> list[Round]:
    def when(round_: Round) -> str:
        known = protocol.outputs_before(round_)

        def rename(found: re.Match[str]) -> str:
            output = known.get(name := found[1] or found[2] or "")
            if not output:
                return found[0]
            who, where = reviewers.get(output.reviewer, output.reviewer), rounds.get(output.round, output.round)
            if (who, where) == (output.reviewer, output.round):
                return found[0]
            short = name == f"{output.reviewer}.{output.key}"
            return in_filter(f"{who}.{output.key}" if short else f"{where}.{who}.{output.key}")

        return _WORD.sub(rename, round_.when)

    return [
        round_.replace(
            name=rounds.get(round_.name, round_.name),
            reviewers=[reviewers.get(name, name) for name in round_.reviewers],
            sees=[rounds.get(name, name) for name in round_.sees],
            when=when(round_),
        )
        for round_ in protocol.schedule
    ]
