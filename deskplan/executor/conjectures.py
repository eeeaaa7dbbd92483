"""What steps may have done where no look can show it, kept for the final account."""

from collections.abc import Iterator, Set

from deskplan.domain.facts import Fact, State, Step
from deskplan.domain.formula import Literal
from deskplan.perception.adapter import DomainAdapter
from deskplan.perception.belief import Belief
from deskplan.perception.observation import StateVariable


class Conjectures:
    def __init__(self) -> None:
        self._inferred: list[Step] = []
        self._unproven: dict[Step, Set[Fact]] = {}  # each with the facts that it should have made
        self._vanished: dict[StateVariable, tuple[Step, State]] = {}

    def infer(self, step: Step) -> None:
        """A call of it went unanswered, and is taken to have worked."""
        self._inferred.append(step)

    def await_proof(self, step: Step, added: Set[Fact]) -> None:
        """A jammed skill would have failed in the same way, so the run may not rest on it yet."""
        self._unproven[step] = added

    def corroborate(self, needs: Set[Literal]) -> None:
        """A step with these needs was seen to work, as a pick shows that the gripper was empty."""
        facts = {need.fact for need in needs if need.positive}
        self._unproven = {s: added for s, added in self._unproven.items() if not facts & added}

    def note_vanished(self, variable: StateVariable, step: Step, value: State) -> None:
        """A failed step took it out of sight, perhaps to where it was meant to go."""
        self._vanished[variable] = step, value

    @property
    def awaits_proof(self) -> bool:
        return bool(self._unproven)

    def doubts(self) -> Iterator[str]:
        for step in self._unproven:
            yield f"{step} went unanswered and then failed twice. It either worked or is jammed."

    def caveats(self, adapter: DomainAdapter, belief: Belief) -> Iterator[str]:
        for step in self._inferred:
            yield f"that {step} worked: it went unanswered, and then could not be repeated"
        for variable, (step, value) in self._vanished.items():
            if not belief.value(variable):
                claim = adapter.describe(variable, value)
                yield f"whether {claim}: {step} reported failure, and no look can show it"
