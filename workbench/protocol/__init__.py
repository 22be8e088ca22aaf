"""What a review asks and who answers: frozen models, with TOML in and out."""

from workbench.protocol.criteria import Criteria, Criterion, Stage
from workbench.protocol.protocol import Protocol, Round
from workbench.protocol.reviewer import EMBEDDED_PANEL, Price, Reviewer

__all__ = ["EMBEDDED_PANEL", "Criteria", "Criterion", "Price", "Protocol", "Reviewer", "Round", "Stage"]
