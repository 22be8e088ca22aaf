"""Following a run from a terminal or a notebook cell."""

from workbench.running.run import Run
from workbench.storage.runs import Progress
from workbench.wording import duration, money


def follow(run: Run, shown: bool = True) -> Progress:
    """Wait for the run. One interrupt lets the calls in flight finish; a second gives them up."""
    from rich import progress as rich
    from rich.console import Console

    console = Console(stderr=True, markup=False, highlight=False)
    columns = (rich.TextColumn("{task.description}", markup=False), rich.BarColumn(20), rich.MofNCompleteColumn())
    facts = rich.TextColumn("{task.fields[facts]}", markup=False)
    with rich.Progress(
        *columns, facts, console=console, disable=not shown, redirect_stdout=False, auto_refresh=False
    ) as bar:
        task = bar.add_task("Starting", total=None, facts="")

        def watch() -> Progress:
            while True:
                finished = not run.running
                now = run.wait(0.2)
                left = f", {duration(now.seconds_left)} left" if now.seconds_left else ""
                bar.update(
                    task,
                    description=now.activity or now.state.capitalize(),
                    completed=now.done + now.failed,
                    total=now.total,
                    refresh=True,
                    facts=f"{now.failed} failed, {money(now.cost_usd, now.unpriced_calls)}{left}",
                )
                if finished:
                    for message in now.messages if shown else ():
                        console.print(message, soft_wrap=True)
                    return now

        try:
            return watch()
        except KeyboardInterrupt:
            run.stop()
            try:
                watch()
            except KeyboardInterrupt:
                run.stop(at_once=True)
                run.wait(5)
            raise
