"""Instruction in, goal out, for any kind of brief."""

from functools import singledispatch

from deskplan.errors import InputError
from deskplan.language.desk import translate_desk
from deskplan.language.dialogue import Dialogue, NoGoal
from deskplan.language.house import translate_house
from deskplan.language.pddl import translate_pddl
from deskplan.perception.belief import Belief
from deskplan.perception.brief import Brief, Declined, Understood


@singledispatch
def translate(brief: Brief, belief: Belief, dialogue: Dialogue) -> Understood:
    """Raises `NoGoal`. Another kind of brief joins with `translate.register`."""
    raise InputError(f"The {brief.domain.name} domain takes no instructions.")


translate.register(translate_desk)
translate.register(translate_house)
translate.register(translate_pddl)


def understand(brief: Brief, belief: Belief, dialogue: Dialogue) -> Understood | Declined:
    try:
        return translate(brief, belief, dialogue)
    except NoGoal as no_goal:
        return Declined(no_goal.reason, no_goal.question)
