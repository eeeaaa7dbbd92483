"""Turns the fields of a dataclass, such as the dials, into a command's options."""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from inspect import Parameter, signature
from typing import Annotated, Any

from typer import Option

from deskplan.worlds.dials import Dials

Command = Callable[..., None]


def with_options(group: Any, name: str, panel: str) -> Callable[[Command], Command]:
    """The command's parameter `name` gets a `group`, built from one option for each field."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def gather(**given: Any) -> None:
            values = {field.name: given.pop(field.name) for field in fields(group)}
            command(**given, **{name: group(**values)})

        own = [p for p in signature(command).parameters.values() if p.name != name]
        added = [
            Parameter(
                field.name,
                Parameter.KEYWORD_ONLY,
                default=field.default,
                annotation=Annotated[
                    field.type, Option(help=field.metadata["help"], rich_help_panel=panel)
                ],
            )
            for field in fields(group)
        ]
        gather.__signature__ = signature(command).replace(parameters=own + added)  # type: ignore[attr-defined]
        gather.__annotations__ = {p.name: p.annotation for p in own + added}
        return gather

    return decorate


with_dials = with_options(Dials, "dials", "Simulator dials")
