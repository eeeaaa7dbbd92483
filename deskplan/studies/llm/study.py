"""`study llm`: four arms in the same worlds, with the same seeds, tools, budgets and grader."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from math import sqrt
from typing import Any

from deskplan.errors import InputError
from deskplan.grader.statistics import Episode, Summary, wilson
from deskplan.grader.table import Table
from deskplan.language.client import Model
from deskplan.studies.llm.arms import ARMS, OURS, play
from deskplan.studies.llm.household import Household
from deskplan.studies.llm.settings import DESKS, HOUSEHOLD, household_stage
from deskplan.studies.parts import choose

Progress = Callable[[str, int, int], None]

COLUMNS = (
    *("setting", "loop", "success", "behind", "invalid_plans", "wrong_bin", "false_done"),
    *("calls", "prompt_tokens", "reply_tokens", "latency", "idle_fraction"),
)
NOTES = (
    "behind: points of success below deskplan on the same seeds, with the paired 95% interval.",
    "invalid plans, wrong bin (which cannot be undone) and false done count episodes.",
    "calls, tokens and latency (seconds spent deciding) are means for one episode.",
)


def llm_study(
    model: Model,
    seeds: range,
    settings: Sequence[str] = (),
    loops: Sequence[str] = (),
    progress: Progress | None = None,
    household: Household | None = None,
) -> Table:
    """By default, every setting and loop. Ours always plays, since the others are set beside it."""
    arms = [OURS, *(arm for arm in choose(loops, ARMS, "loop") if arm != OURS)]
    if HOUSEHOLD in settings and not household:
        raise InputError("The household setting needs its instructions: give --household DIR.")
    available = DESKS | ({HOUSEHOLD: partial(household_stage, household)} if household else {})
    rows = []
    for name in choose(settings, available, "setting"):
        played: dict[str, list[Episode]] = {arm: [] for arm in arms}
        for arm, episodes in played.items():  # arm by arm, so that the server keeps its prefix
            for seed in seeds:
                episodes.append(play(arm, model, available[name], seed))
                if progress:
                    progress(f"{name}, {arm}", len(episodes), len(seeds))
        rows += [{"setting": name, "loop": arm, **_measures(arm, played)} for arm in arms]
    return Table(f"Who plans? {model.name}, {len(seeds)} episodes a cell", rows, COLUMNS, NOTES)


def _measures(arm: str, played: Mapping[str, Sequence[Episode]]) -> dict[str, Any]:
    episodes = played[arm]
    summary, count = Summary(episodes), len(episodes)
    row = summary.as_json() | {
        "invalid_plans": summary.counts["invalid_plans"],
        "latency": round(sum(episode.thinking_seconds for episode in episodes) / count, 3),
        **{
            cost: round(summary.counts[cost] / count, 1)
            for cost in ("requests", "prompt_tokens", "reply_tokens")
        },
    }
    if arm != OURS:
        pairs = [(a.passed, b.passed) for a, b in zip(played[OURS], episodes, strict=True)]
        lead, low, high = (round(share, 4) for share in paired_difference(pairs))
        row["paired_difference"] = {"deskplan_leads_by": lead, "interval": [low, high]}
        row["behind"] = f"{100 * lead:.0f} ({100 * low:.0f} to {100 * high:.0f})"
    return row


def paired_difference(pairs: Sequence[tuple[bool, bool]]) -> tuple[float, float, float]:
    """The first rate less the second, with Newcombe's 95% score interval for paired data."""
    n = len(pairs)
    both, neither = pairs.count((True, True)), pairs.count((False, False))
    only_first, only_second = pairs.count((True, False)), pairs.count((False, True))
    first, second = both + only_first, both + only_second
    agreement: float = both * neither - only_first * only_second
    if agreement > 0:
        agreement = max(0, agreement - n / 2)  # the continuity correction
    spread = sqrt(first * (n - first) * second * (n - second))
    correlation = agreement / spread if spread else 0

    def reach(one: float, other: float) -> float:
        return sqrt(max(0, one**2 - 2 * correlation * one * other + other**2))

    (low_1, high_1), (low_2, high_2) = wilson(first, n), wilson(second, n)
    rate_1, rate_2 = first / n, second / n
    lead = rate_1 - rate_2
    low, high = reach(rate_1 - low_1, high_2 - rate_2), reach(high_1 - rate_1, rate_2 - low_2)
    return lead, lead - low, lead + high
