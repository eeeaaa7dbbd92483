"""How far a sensor can be trusted, estimated from how often it disagrees with itself."""

from collections import Counter
from math import ceil, log
from typing import NamedTuple

# Before any evidence, suppose one error in six readings.
PRIOR_ERRORS, PRIOR_READINGS = 1, 6
MIN_LEAD, MAX_LEAD = 2, 7
TRIED_AFTER = 25  # clean readings; a sensor that errs one time in ten rarely gets so far


class Standard(NamedTuple):
    """What it takes to be sure."""

    lead: int  # readings by which a value is ahead of its rivals
    silence: int  # omissions in a row, after which a thing is taken to be gone
    witnesses: int  # sources that agree


class Reliability:
    """Kept by topic, since a camera may place things well and name them badly."""

    def __init__(self, risk: float) -> None:
        self._risk = risk
        self.comparisons: Counter[str] = Counter()
        self.disagreements: Counter[str] = Counter()
        self.caught_out = False  # it has certainly erred at least once

    def error_rate(self, topic: str) -> float:
        # One bad reading disagrees twice: with the one before it and with the one after.
        errors = self.disagreements[topic] / 2
        return min(0.45, (errors + PRIOR_ERRORS) / (self.comparisons[topic] + PRIOR_READINGS))

    def confidence(self, topic: str, lead: int) -> float:
        """The chance that a value which is ahead by `lead` independent readings is right."""
        return 1 / (1 + self._odds_of_error(topic) ** lead)

    def lead_needed(self, topic: str) -> int:
        lead = ceil(log(self._risk) / log(self._odds_of_error(topic)))
        return max(MIN_LEAD, min(MAX_LEAD, lead))

    def standard(self, topic: str, witnesses: int = 1) -> Standard:
        lead = self.lead_needed(topic)
        # Every look gives every object a chance to be missed, so absence must clear a higher bar.
        return Standard(lead, lead + 2 if self.caught_out else lead, witnesses)

    def is_untried(self, topic: str) -> bool:
        return not self.caught_out and self.comparisons[topic] < TRIED_AFTER

    def could_miss(self, topic: str, looks: int) -> bool:
        """Whether that many looks in a row could plausibly have failed to show something."""
        return looks <= 0 or (self.caught_out and looks <= self.lead_needed(topic))

    def _odds_of_error(self, topic: str) -> float:
        rate = self.error_rate(topic)
        return rate / (1 - rate)
