"""Reading plans as planners and language models write them. `validate` resolves the names."""

import json
import re
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any

from deskplan.domain.facts import Plan, Step
from deskplan.domain.files import read_text
from deskplan.errors import InputError

_QUOTED = r'"(?:[^"\\\n]|\\.)*+"'
_INSIDE = rf'(?:{_QUOTED}|[^()";])*+'
_WORD = re.compile(rf'{_QUOTED}|[^\s,"]+')
_CODE = re.compile(rf'(?:{_QUOTED}|[^;"])*+')
_FENCE = re.compile(r"\s*(?:```|~~~)[\w-]*\s*$")

# What may stand before a step: a bullet, `3:`, `3.`, `3)`, `0.002:` or `Step 3:`.
_LABEL = re.compile(
    r"[\s>*`•+-]*+(?:step\s*+\d++\s*+[:.)-]?|\d++(?:\.\d++)?\s*+[:.)]|\d++\s)?[\s*`]*+", re.I
)
_LISP = re.compile(rf"\(({_INSIDE})\)(?:\s*+\[[\d.]++\])?[\s,.*`]*+(?:->|→)?")
_CALL = re.compile(rf"([\w-]++)\(({_INSIDE})\)[\s,.*`]*+")
_BARE = re.compile(rf'((?:{_QUOTED}|[^()"#`])++)(?:\(\d++\))?[\s`]*+')
_REMARK = re.compile(r"#|//|[-–—:]\s")
_NOT_A_STEP = re.compile(
    r"#|//|\[?plan(?: end)?\]?$|[^()]*:\**$|[-=*_]*$"
    r"|(?:\((?=[\w -]+[:=]\s))?(?:total[ -]|plan )?(?:cost|length|steps|makespan)\s*+[:=]?\s*+\d",
    re.IGNORECASE,
)
_SENTENCE = re.compile(r"[A-Z][^()]* [^()]*[.!]$")


def read_plan(path: Path) -> Plan:
    return parse_plan(read_text(path), str(path))


def parse_plan(text: str, source: str = "plan") -> Plan:
    """Steps may be `(pick a)`, `pick(a)` or `pick a`. `deskplan plan --json` is read too.

    A garbled line is a fault of the plan, not of the file: it becomes a step that no domain has.
    """
    lines = _unfenced(re.split(r"\r\n?|\n", text.removeprefix("\ufeff")))
    if re.match(r'\s*(?:\{|\[\s*["\]])', text := "\n".join(lines)):
        lines = _from_json(text, source)
    steps: list[Step] = []
    for line in _statements(lines):
        try:
            steps += list(_steps(line))
        except ValueError:
            steps.append(Step(line[:200]))
    return tuple(steps)


def _unfenced(lines: list[str]) -> list[str]:
    """Where there are code fences, only what is inside them."""
    inside = not any(map(_FENCE.match, lines))
    kept = []
    for line in lines:
        if _FENCE.match(line):
            inside = not inside
        elif inside:
            kept.append(line)
    return kept


def _from_json(text: str, source: str) -> list[str]:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source}: this starts as JSON, but is not: {error}.") from None
    steps = value.get("plan") if isinstance(value, dict) else value
    if not isinstance(steps, list) or not all(isinstance(step, str) for step in steps):
        raise InputError(f'{source}: a JSON plan is a list of steps, such as ["(pick pen)"].')
    return steps


def _statements(lines: list[str]) -> list[str]:
    """The lines that should hold steps."""
    kept: list[str] = []
    for code in map(_without_comment, lines):
        if _NOT_A_STEP.match(code):
            continue
        if kept and _runs_on(kept[-1], code):
            kept[-1] += f" {code}"
        else:
            kept.append(code)
    # Talk before and after a plan is passed over. Within it, it could be a step, so it is kept.
    plain = [at for at, code in enumerate(kept) if not _SENTENCE.match(code[:1000])]
    return kept[plain[0] : plain[-1] + 1] if plain else kept


def _without_comment(line: str) -> str:
    end = found.end() if (found := _CODE.match(line)) else 0
    return (line[:end] if line[end : end + 1] == ";" else line).strip()


def _runs_on(previous: str, line: str) -> bool:
    return "(" not in line and len(previous) < 1000 and previous.rfind("(") > previous.rfind(")")


def _steps(line: str) -> Iterator[Step]:
    at = 0
    while at < len(line) and not (at and _REMARK.match(line, at)):
        start = label.end() if (label := _LABEL.match(line, at)) else at
        found = _LISP.match(line, start) or _CALL.match(line, start)
        if not found and not at:
            found = _BARE.fullmatch(line, start)
        if not found:
            raise ValueError(line)
        words = _WORD.findall(" ".join(found.groups()))
        action, *args = [json.loads(w) if w.startswith('"') else w for w in words] or [""]
        yield Step(action, tuple(args))
        at = found.end()


def as_plan(plan: Any) -> Plan:
    """From the path of its file, its steps or lines, or a unified-planning plan."""
    if isinstance(plan, str | PathLike):
        return read_plan(Path(plan))
    if hasattr(plan, "actions"):
        return tuple(
            Step(s.action.name, tuple(map(str, s.actual_parameters))) for s in plan.actions
        )
    return parse_plan("\n".join(map(str, plan)))
