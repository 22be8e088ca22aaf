"""The forms for what reviewers share: named model roles, and a prompt folder."""

from workbench.components import model_fields, protocol_edits
from workbench.components.forms import Field, Form, Values
from workbench.errors import ProtocolError
from workbench.protocol import Protocol, Reviewer, Role

TITLE = "Shared by reviewers: model roles and a prompt folder"
PURPOSE = "A role is a model with its limits, under a name. Reviewers that use it all follow when you change it."
_FIELDS = (
    Field("name", "Name of the role", example="fast"),
    Field("provider", "Provider", "choice", options=tuple(model_fields.PROVIDERS)),
    *model_fields.ESSENTIALS,
    *model_fields.OPTIONS,
)


def describe(role: Role) -> str:
    return role.model + (f" at {role.api_base}" if role.api_base else "")


def role_form(protocol: Protocol, name: str | None) -> Form:
    original = protocol.roles[name] if name is not None else None
    start = model_fields.values_of(original or Role(model="openai/")) | {"name": name or ""}

    def role_of(values: Values) -> Role:
        model_fields.check(values, start if original else None)
        settings = model_fields.settings_of(values)
        return original if original and settings == model_fields.settings_of(start) else Role(**settings)

    def applied(current: Protocol, values: Values) -> Protocol:
        if not values["name"].strip():
            raise ProtocolError("Give the role a name.")
        return protocol_edits.with_role(current, values["name"].strip(), role_of(values), name)

    def caller(current: Protocol, values: Values) -> Reviewer:
        return Reviewer(name="role", **role_of(values).settings())

    title = "Edit the role" if original else "Add a role"
    return Form(title, "role", _FIELDS, dict(start), applied, (model_fields.LIMITS,), caller=caller)


def folder_form(protocol: Protocol) -> Form:
    hint = "For the reviewers that name none. Each file is named after its step, as in user.txt."
    return Form(
        "The shared prompt folder",
        "folder",
        (Field("folder", "Folder with your own prompt files", help=hint),),
        {"folder": protocol.prompt_folder or ""},
        lambda current, values: current.replace(prompt_folder=values["folder"].strip()),
    )
