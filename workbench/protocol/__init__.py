"""What a review asks and who answers: frozen models, with TOML in and out."""

from workbench.protocol.agent import Agent, PassageSearch
from workbench.protocol.criteria import Criteria, Criterion, Stage
from workbench.protocol.parts import DataField, Example, Question, Score, Survey, Voting
from workbench.protocol.protocol import Gates, Protocol
from workbench.protocol.reviewer import EMBEDDED_PANEL, Reviewer
from workbench.protocol.roles import Price, Role
from workbench.protocol.rounds import Round
from workbench.protocol.team import Team

__all__ = [
    "EMBEDDED_PANEL",
    "Agent",
    "Criteria",
    "Criterion",
    "DataField",
    "Example",
    "Gates",
    "PassageSearch",
    "Price",
    "Protocol",
    "Question",
    "Reviewer",
    "Role",
    "Round",
    "Score",
    "Stage",
    "Survey",
    "Team",
    "Voting",
]
