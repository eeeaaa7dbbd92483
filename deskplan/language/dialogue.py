"""The two parties that can settle what an instruction means: the model, and its author."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from deskplan.errors import listing
from deskplan.language.client import Model

Clarify: TypeAlias = Callable[[str, Sequence[str]], str | None]
"""Put a question and its possible answers to a person. None if nobody answers."""

MAX_OPTIONS_SHOWN = 12


class NoGoal(Exception):
    """The instruction cannot be done, or cannot be until `question` is answered."""

    def __init__(self, reason: str, question: str | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        self.question = question


@dataclass(frozen=True)
class Dialogue:
    instruction: str
    model: Model
    ask: Clarify | None = None
    notes: list[str] = field(default_factory=list)  # what was assumed, for the read-back
    unused: list[str] = field(default_factory=list)  # its words of which the goal makes nothing

    @property
    def one_line(self) -> str:
        """The instruction as the model gets it, so that it cannot pass for a line of ours."""
        lines = (" ".join(line.split()) for line in self.instruction.splitlines())
        return "; ".join(filter(None, lines))

    def choose(self, doubt: str, question: str, options: Sequence[str]) -> str:
        """A doubt is never settled by a guess: with nobody to ask, there is no goal."""
        answer = self.ask(question, options) if self.ask else None
        if answer is not None and answer in options:
            return answer
        shown = options if len(options) <= MAX_OPTIONS_SHOWN else [*options[:8], "another"]
        raise NoGoal(doubt, f"{question} ({listing(shown, 'or')})")

    def confirm(self, doubt: str, question: str) -> None:
        if self.choose(doubt, question, ("yes", "no")) == "no":
            raise NoGoal(doubt, "Could you say it another way?")
