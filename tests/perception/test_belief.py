from random import Random

import pytest

from deskplan.perception.belief import Belief
from deskplan.perception.field_of_view import Amended, FieldOfView
from deskplan.perception.observation import NOTHING, Observation
from deskplan.perception.store import STEADY

WHERE, KIND = ("where", "o"), ("kind", "o")
HERE, MUG, PEN = (frozenset({(word, "o")}) for word in ("here", "mug", "pen"))


def belief_after(*looks, views=("top",)):
    belief = Belief(lambda variable: variable[0] == "where", views)
    for number, readings in enumerate(looks):
        observation = Observation(readings, would_show=lambda variable, _: variable[0] == "where")
        belief.observe(observation, views[number % len(views)])
        if not number:
            belief.accept(belief.suspects)
    return belief


def test_one_look_is_never_sure_and_a_sensor_that_agrees_with_itself_earns_trust():
    assert not belief_after({KIND: MUG}).estimate(KIND).sure
    belief = belief_after(*[{KIND: MUG}] * 12)
    assert belief.estimate(KIND).sure
    assert belief.reliability.error_rate("kind") < belief_after({}).reliability.error_rate("kind")


def test_one_omission_is_a_doubt_and_several_are_an_absence():
    seen = [{WHERE: HERE}] * 12
    assert belief_after(*seen, {}).estimate(WHERE).value == HERE
    assert belief_after(*seen, {}).is_challenged(WHERE)
    gone = belief_after(*seen, *[{}] * 6).estimate(WHERE)
    assert (gone.value, gone.sure, gone.since) == (NOTHING, True, 13)


def test_an_object_that_is_not_seen_keeps_its_kind():
    assert belief_after(*[{KIND: MUG}] * 4, {}, {}, {}).estimate(KIND).sure


def test_a_view_that_has_never_shown_an_object_says_nothing_by_omitting_it():
    belief = belief_after(*[{WHERE: HERE}, {WHERE: HERE}, {}] * 4, views="abc")
    assert belief.estimate(WHERE).sure and not belief.is_challenged(WHERE)


def test_with_several_views_repetition_is_no_substitute_for_agreement():
    assert belief_after(*[{KIND: MUG}, {}, {}] * 8, views="abc").is_unsure(KIND)
    assert belief_after(*[{KIND: MUG}, {KIND: PEN}, {}] * 8, views="abc").is_unsure(KIND)
    outvoted = belief_after(*[{KIND: PEN}, {KIND: MUG}, {KIND: MUG}] * 3, views="abc")
    assert outvoted.estimate(KIND).value == MUG and outvoted.estimate(KIND).sure


def test_readings_that_were_taken_back_do_not_make_later_ones_needless():
    """As after a long watch, by quick looks, for the effects of a step that failed."""
    belief = belief_after({WHERE: HERE}, views="ab")
    for _ in range(STEADY):
        belief.observe(Observation({WHERE: HERE}), "a")
        belief.retract([WHERE], 1, odds=0.05)
    for view in "abab":
        belief.observe(Observation({WHERE: HERE}), view)
    assert belief.estimate(WHERE).sure


def test_a_belief_has_a_confidence_a_source_and_an_age():
    confidence, source, age = belief_after(*[{KIND: MUG}] * 3, {}, {}).standing(KIND)
    assert 0.99 < confidence < 1 and (source, age) == ("top", 2)


@pytest.mark.parametrize("rate", [0.05, 0.2])
def test_the_error_rate_is_estimated_from_disagreements_alone(rate):
    random = Random(0)
    looks = [{KIND: PEN if random.random() < rate else MUG} for _ in range(2000)]
    assert belief_after(*looks).reliability.error_rate("kind") == pytest.approx(rate, rel=0.25)


class Everything(FieldOfView):
    asked = 0

    def __call__(self, variable, value):
        self.asked += 1
        return variable[0] == "where"


def test_a_look_that_repeats_the_last_asks_nothing_about_what_it_omits():
    belief, field = Belief(lambda variable: True), Everything()
    absent = [(topic, str(number)) for topic in ("where", "colour") for number in range(100)]
    belief.presume(dict.fromkeys(absent, NOTHING))
    for _ in range(STEADY + 1):
        belief.observe(Observation({WHERE: HERE}, would_show=field), "top")
        belief.accept(belief.suspects)
    field.asked = 0
    belief.observe(Observation({WHERE: HERE}, would_show=field), "top")
    assert field.asked == 0
    assert [belief.last_read(v) for v in (absent[0], absent[-1])] == [belief.looks, 0]


@pytest.mark.parametrize("seed", range(10))
def test_a_belief_is_the_same_whether_or_not_its_variables_are_left_to_sleep(seed):
    random, variables = Random(seed), [(t, str(n)) for t in ("where", "kind") for n in range(6)]
    asleep, awake = beliefs = [Belief(lambda v: v[0] == "where", "ab") for _ in range(2)]
    usual, world, field = Everything(), {}, 0
    fields = [usual, Everything(), lambda variable, value: variable[1] < "3"]
    fields += (Amended(usual, {*variables[n + 6 :]}, {*variables[:n]}) for n in (2, 4))
    for look in range(400):
        variable, chance = random.choice(variables), random.random()
        if chance < 0.1:
            world[variable] = random.choice([HERE, MUG, NOTHING])
        field = random.randrange(5) if chance > 0.95 else field
        seen = {v: value for v, value in world.items() if value and random.random() > 0.003}
        for known in awake.variables:
            awake.last_read(known)
        for belief in beliefs:
            if chance < 0.03:
                belief.presume({variable: world[variable]})
            belief.observe(Observation(seen, would_show=fields[field]), "ab"[look % 2])
        assert list(asleep.suspects) == list(awake.suspects)
        if look % 5 == 0:
            assert asleep.accept(asleep.suspects) == awake.accept(awake.suspects)
    assert asleep.reliability.records == awake.reliability.records
    assert [*map(asleep.standing, variables)] == [*map(awake.standing, variables)]
