"""What a protocol from someone else asks for, in the words of both the app and the notebook."""

from collections.abc import Sequence

from workbench.components import markup

AGREE = "I trust this protocol, and agree"


def requests(asked: Sequence[str]) -> str:
    listing = "".join(f"\n• {request}" for request in asked)
    message = f"This protocol came from a file, and asks to:{listing}\nAgree only if you trust whoever wrote it."
    return markup.notice(message, "warning") if asked else ""
