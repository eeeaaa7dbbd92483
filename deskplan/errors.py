"""Errors meant for the user: each says where, what, and what to do."""

from collections.abc import Collection, Iterable

INTERRUPTED = 130  # the exit status after Ctrl-C


class DeskplanError(Exception):
    """Something that we rely on failed. The command prints the message and exits."""

    exit_status = 3


class InputError(DeskplanError):
    """A file or an option is wrong. Raised before anything moves."""

    exit_status = 2


class BadCall(InputError):
    """An unknown tool or bad arguments: the caller's mistake, so never retried."""


class RigError(DeskplanError):
    """The rig cannot be reached, has died, or does not keep to the protocol."""


class EngineError(DeskplanError):
    """A planning engine failed."""


class ModelError(DeskplanError):
    """The language model gave no usable answer."""


def did_you_mean(word: str, valid: Iterable[str]) -> str:
    """A sentence to append to an error: the nearest valid name, or else a few of them."""
    from difflib import get_close_matches

    names = sorted(valid)
    if nearest := get_close_matches(word[:100], names, n=1):
        return f" Did you mean {nearest[0]!r}?"
    if not names:
        return ""
    return f" Choose from: {', '.join(names[:8])}{', …' if len(names) > 8 else '.'}"


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def listing(names: Iterable[str], last: str = "and") -> str:
    *most, final = names
    return f"{', '.join(most)} {last} {final}" if most else final


def some_of(words: Collection[str]) -> str:
    return ", ".join(map(repr, sorted(words)[:6])) + (", …" if len(words) > 6 else "")
