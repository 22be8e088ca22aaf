"""Calls outside any run, such as a trial or a chat. They go through the same limits, budget and ledger."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, closing

from workbench.models import Model
from workbench.models.exchange import CallFailed
from workbench.running import setup
from workbench.running.budget import Budget
from workbench.running.caller import RecordLine, Session
from workbench.running.control import Control, Deferred
from workbench.running.journal import Journal
from workbench.storage.calls import Subject
from workbench.storage.database import Database
from workbench.storage.runs import Progress


@asynccontextmanager
async def line_to(
    database: Database, models: Mapping[str, Model], name: str, subject: Subject, spent: Progress, budget: Budget
) -> AsyncIterator[RecordLine]:
    """Costs are added to `spent`. What would pause a run raises CallFailed."""
    with closing(Journal(database)) as journal:
        callers = setup.make_callers(Session(journal, Control(), budget, spent), models)
        for caller in callers.values():
            caller.rate_limit_patience = 10  # someone is waiting
        try:
            yield RecordLine(callers, name, subject)
        except Deferred:
            causes = (caller.pause_cause for caller in callers.values() if caller.pause_cause)
            raise next(causes, CallFailed("budget", f"${budget.cap or 0:g} has no room for another call.")) from None
