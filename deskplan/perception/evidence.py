"""The readings of one state variable."""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from deskplan.domain.facts import State, Step
from deskplan.perception.observation import NOTHING
from deskplan.perception.reliability import Record
from deskplan.perception.weighing import EVEN, Estimate, Reading, weigh_changeable, weigh_fixed

PRESUMED = "presumed"  # the source of what was told, remembered or predicted
PERSON = "a person"
WINDOW = 32  # readings
CLEARLY_ABSENT = 4  # readings


class Standing(NamedTuple):
    """How well a belief is supported."""

    confidence: float | None  # None: no look has been able to test it
    source: str
    age: int  # in looks


class Evidence:
    """Everything read about a variable since it was last presumed to have a value."""

    __slots__ = (
        "believed",
        "born",
        "changeable",
        "conclusive",
        "estimate",
        "last_read",
        "latest",
        "odds",
        "presumed",
        "rank",
        "readings",
        "record",
        "remembered",
        "set_by",
        "streak",
        "vouched",
        "was_disturbed",
        "was_sure",
    )

    def __init__(self, changeable: bool, born: int, rank: int) -> None:
        self.changeable, self.born = changeable, born
        self.rank = rank  # its variable's place in the order in which they became known
        self.set_by: Step | None = None
        self.believed = NOTHING
        self.presumed = False  # it began with a value, and not unknown
        self.readings: deque[Reading] = deque(maxlen=WINDOW)
        self.odds: float | None = EVEN  # for the next reading, where they are not the usual ones
        self.latest: dict[str, State | None] = {}  # by view
        self.last_read = 0  # the number of a look
        self.streak = 0  # readings in a row that agree with the belief
        self.record = Record()  # its share of the sensor's
        self.conclusive = False  # the last reading settles it
        self.remembered = False  # each view has one reading to give, however often it looks
        self.was_sure = False  # at some time since it could last have been changed
        self.was_disturbed = False  # by one of our steps
        self.vouched = False  # a person confirmed what is believed
        # Kept until the next reading, so that what goes out of sight stays as sure as it was.
        self.estimate: Estimate | None = None

    def weigh(self, noise: Record, risk: float, witnesses: int) -> Estimate:
        """`witnesses` views must agree, since one may repeat its own error.

        Of a remembered name, the agreement of all the views is the most that looks can give.
        """
        if not self.readings:
            return Estimate(self.believed, 0.0, sure=False)
        if self.conclusive:
            return Estimate(self.readings[-1].value or NOTHING, 0.0, True, self.readings[-1].look)
        weigh = weigh_changeable if self.changeable else weigh_fixed
        estimate = weigh(tuple(self.readings), self.believed, noise.counts, witnesses)
        if self.vouched and (not self.changeable or estimate.value == self.believed):
            return Estimate(self.believed, 0.0, sure=True)
        is_unanimous = self.remembered and witnesses > 1 and len({*self.latest.values()}) == 1
        return estimate if estimate.doubt <= risk or is_unanimous else estimate._replace(sure=False)

    @property
    def is_challenged(self) -> bool:
        """Of the views that have ever agreed, the last to look does not."""
        agrees = [((r.value or NOTHING) == self.believed, r.source) for r in self.readings]
        allies = {source for agreed, source in agrees if agreed}
        opinions = [agreed for agreed, source in agrees if source in allies or not allies]
        return self.changeable and bool(opinions) and not opinions[-1]

    @property
    def is_barely_absent(self) -> bool:
        """It is believed absent only because a few looks did not show it."""
        absences = sum(reading.value is None for reading in self.readings)
        return not (self.believed or self.set_by) and 0 < absences < CLEARLY_ABSENT

    @property
    def candidates(self) -> list[State]:
        seen = [reading.value or NOTHING for reading in self.readings]
        return list(dict.fromkeys([self.believed] * self.presumed + seen))

    def standing(self, estimate: Estimate, looks: int) -> Standing:
        if not self.readings:
            return Standing(None, PRESUMED, looks - self.born)
        agreeing = [r for r in self.readings if (r.value or NOTHING) == self.believed]
        source, look = (agreeing[-1].source, agreeing[-1].look) if agreeing else (PRESUMED, 0)
        look = self.last_read if self.streak else look
        chance = 1 - estimate.doubt if estimate.value == self.believed else estimate.doubt
        return Standing(round(chance, 6), source, looks - look)

    def disturb(self, odds: float) -> None:
        self.odds, self.streak, self.was_sure = max(odds, self.odds or 0), 0, False
        self.was_disturbed = True
        self.latest.clear()

    def retract(self, looks: int, odds: float) -> None:
        while self.readings and self.readings[-1].look > looks:
            self.readings.pop()
        self.odds, self.estimate, self.conclusive = odds, None, False
        self.streak = 0  # or it could fall asleep on readings that it no longer has
        self.last_read = self.readings[-1].look if self.readings else 0
        self.latest.clear()

    def recast(self, recast: Callable[[State], State]) -> None:
        readings = (r._replace(value=r.value and recast(r.value)) for r in self.readings)
        self.readings = deque(readings, maxlen=WINDOW)
        self.latest = {view: value and recast(value) for view, value in self.latest.items()}
        self.estimate = self.estimate and self.estimate._replace(value=recast(self.estimate.value))

    def change_to(self, estimate: Estimate) -> None:
        """Drop the readings of the old value. The odds against the change become odds for it."""
        self.set_by, self.vouched, self.estimate, self.streak = None, False, None, 0
        if self.changeable:
            kept = [reading for reading in self.readings if reading.look >= estimate.since]
            kept[0] = kept[0]._replace(odds=1 / kept[0].odds, opening=True)
            self.readings = deque(kept, maxlen=WINDOW)
