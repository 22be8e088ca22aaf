"""The only importers of LiteLLM and onnxruntime. Both take seconds to load, so they are imported late."""

from typing import TYPE_CHECKING, TypeAlias

from workbench.protocol import Reviewer

if TYPE_CHECKING:
    from workbench.models.chat import ChatModel
    from workbench.models.decision import DecisionModel

Model: TypeAlias = "ChatModel | DecisionModel"


def model_for(reviewer: Reviewer) -> Model:
    if reviewer.api == "decision":
        from workbench.models.decision import DecisionModel

        return DecisionModel(reviewer)
    from workbench.models.chat import ChatModel

    return ChatModel(reviewer)
