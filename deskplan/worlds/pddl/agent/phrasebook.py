"""The orders that a PDDL task takes: a verb for each predicate and function that can change."""

import re

from deskplan.domain.task import Task
from deskplan.language.vocabulary import Form, Vocabulary


def vocabulary(task: Task) -> Vocabulary:
    predicates, functions = task.domain.predicates, task.domain.functions
    facts = [_form(name, len(predicates[name])) for name in predicates if not task.is_static(name)]
    numbers = [_form(name, len(functions[name])) for name in sorted(task.domain.numeric_fluents)]
    forms = [*facts, *(form._replace(is_number=True) for form in numbers)]
    return Vocabulary(forms, task.objects)


def has_subject(symbol: str, arity: int) -> bool:
    """The first argument is the subject. But `(robot-at hall)` says nothing about the hall."""
    return arity > 1 or (arity == 1 and not re.fullmatch(r"(.+[-_])?at", symbol))


def _form(symbol: str, arity: int) -> Form:
    subject = has_subject(symbol, arity)
    return Form(symbol, arity - subject, subject)
