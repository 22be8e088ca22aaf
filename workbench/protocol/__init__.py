"""What a review asks and who answers: frozen models, with TOML in and out."""

from workbench.protocol.criteria import Criteria, Criterion, Stage
from workbench.protocol.protocol import Gates, Protocol, Round
from workbench.protocol.reviewer import EMBEDDED_PANEL, Price, Reviewer
from workbench.protocol.team import Team

__all__ = [
    "EMBEDDED_PANEL",
    "Criteria",
    "Criterion",
    "Gates",
    "Price",
    "Protocol",
    "Reviewer",
    "Round",
    "Stage",
    "Team",
]
