"""Sorting the keyword arguments of the Python API into dials and settings."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from deskplan.errors import InputError, did_you_mean
from deskplan.executor.settings import Settings
from deskplan.worlds.dials import Dials


def dials_and_settings(keywords: Mapping[str, Any]) -> tuple[Dials, Settings]:
    dials, settings = ({field.name for field in fields(group)} for group in (Dials, Settings))
    for name in keywords.keys() - dials - settings:
        raise InputError(f"There is no option {name!r}.{did_you_mean(name, dials | settings)}")
    return (
        Dials(**{name: keywords[name] for name in keywords.keys() & dials}),
        Settings(**{name: keywords[name] for name in keywords.keys() & settings}),
    )
