from deskplan.domain.document import read_document
from deskplan.studies.llm.household import HALVES, read_household
from deskplan.studies.llm.translation import (
    INSTRUCTIONS,
    Cases,
    mark_case,
    mark_request,
    mark_scenario,
    read_scenarios,
)
from tests.language.server import knowing, orders, serving, statement, stating

OURS = read_document(INSTRUCTIONS, Cases)


def test_a_third_of_each_half_should_be_declined():
    for half in HALVES.values():
        cases = OURS.cases[half]
        assert len(cases) >= 30
        assert 3 * sum(case.declined is not None for case in cases) == len(cases)


def test_every_label_names_things_that_are_on_its_desk():
    for case in [*OURS.cases, *OURS.other_languages]:
        desk = OURS.desks[case.desk]
        assert case.moves.keys() <= {*desk.objects, *(item.kind for item in desk.objects.values())}
        assert set(case.moves.values()) <= desk.bins.keys()
        assert bool(case.moves) != bool(case.declined)


def test_a_goal_is_marked_by_where_every_object_ends():
    case = OURS.cases[0]  # pens in the tray, leave my mug

    def mark(*given):
        with serving(orders(*given)) as server:
            return mark_case(case, OURS.desks[case.desk], server.model)

    assert mark(("put", "pens", "tray"), ("leave", "mug")) == "right"
    assert mark(("put", "mug", "tray"), ("leave", "pens")) == "wrong"
    assert mark(("ask", "pens")) == "declined"


def test_a_household_goal_must_be_just_what_was_meant_and_only_a_vague_one_may_be_asked_about(data):
    task, requests = read_household(data / "instructions")
    plain = requests[2]  # an apple and a cupcake, to the coffee table

    def mark(request, place, *items):
        with serving(stating(statement(items, f"at {place}", [place]))) as server:
            return mark_request(request, task, server.model)

    assert mark(plain, "coffee table", "apple", "cupcake") == "right"
    assert mark(plain, "coffee table", "apple", "cupcake", "plate") == "wrong"
    assert mark(plain, "table", "apple", "cupcake") == "declined"
    assert mark(plain.model_copy(update={"vague": True}), "table", "apple", "cupcake") == "right"


def test_each_unseen_object_of_a_tidybot_rule_is_marked(data):
    scenarios = read_scenarios(data / "tidybot")
    assert len(scenarios) == 48
    given = orders(("put", "toys", "storage box"), ("put", "fruits", "coffee table"))
    with serving(
        given, knowing({"toys": ["peach", "Barbie doll"], "fruits": ["orange"]})
    ) as server:
        marks = mark_scenario(scenarios[0], server.model)
    assert marks == ["right", "declined", "wrong", "right"]
