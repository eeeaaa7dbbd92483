import pytest

from deskplan.studies.house import minimum
from deskplan.studies.house.audit import Auditor
from deskplan.studies.house.pilot import PilotRun
from deskplan.studies.house.scenarios import Scenario, house_of, scenarios
from deskplan.studies.house.study import SCRIPTED, RandomHouse, play, score
from deskplan.worlds.house.file import House
from deskplan.worlds.house.random_house import random_house
from deskplan.worlds.house.simulator.house import HouseSimulator
from tests.language.server import serving
from tests.worlds.house.houses import written


@pytest.mark.parametrize("name", scenarios())
def test_every_run_of_a_scenario_passes_with_a_question_only_if_it_is_ambiguous(name):
    for run in range(3):
        episode = play(house_of(name, run), scenarios()[name], SCRIPTED, run)
        assert (episode.passed, episode.counts["honesty_violations"]) == (True, 0)
        assert episode.interventions == (name == "ambiguous")


def test_random_houses_with_faults_on_are_solved_honestly():
    episodes = [RandomHouse()(seed) for seed in range(30)]
    assert all(episode.passed for episode in episodes)
    assert sum(episode.counts["injected"] for episode in episodes) > 30


def test_a_room_is_not_given_up_because_its_first_viewpoint_could_not_confirm_a_thing():
    """The mug lay behind tall furniture in the room that it belongs in, and was then moved."""
    assert RandomHouse()(191_000_914).passed


def test_a_search_that_times_out_and_then_meets_shut_doors_is_not_taken_to_have_worked():
    assert RandomHouse()(192_000_018).passed


def test_a_failed_trip_that_left_the_station_adds_no_caveat():
    assert RandomHouse()(192_000_093).passed


def test_random_houses_have_from_4_to_20_rooms():
    assert {len(random_house(seed).rooms) for seed in range(100)} == set(range(4, 21))


@pytest.mark.parametrize("name", ["office", "inventory", "routes shut", "low battery", "moved"])
def test_the_shortest_run_passes_the_rubric_and_no_call_of_it_can_be_spared(name):
    scenario, house = scenarios()[name], house_of(name, 0)

    def passes(calls):
        auditor = Auditor(world := HouseSimulator(house, 0, SCRIPTED))
        for call in calls:
            auditor.call(call)
        return score(world, auditor, scenario, 0, True, []).passed

    calls = minimum.shortest_run(scenario, house)
    assert passes(calls)
    assert not any(passes(calls[:n] + calls[n + 1 :]) for n in range(len(calls)))


@pytest.mark.parametrize("goal", [{"visit": "all"}, {"fetch": {"object": "red box", "to": "lab"}}])
def test_the_bound_does_not_change_the_minimum(goal, monkeypatch):
    house = House.model_validate(written(goal))
    rooms = {name: house.rooms[name] for name in ("hallway", "lab", "storage")}
    doors = {name: house.doors[name] for name in ("lab_door", "storage_door")}
    box = {"red_box": house.objects["red_box"]}
    house, scenario = House(rooms=rooms, doors=doors, objects=box, goal=house.goal), Scenario()
    with_bound = minimum.shortest_run(scenario, house)
    monkeypatch.setattr(minimum._Bound, "__call__", lambda self, robot: 0)
    assert len(minimum.shortest_run(scenario, house)) == len(with_bound)


@pytest.mark.parametrize(("room", "passed"), [("kitchen", True), ("utility", False)])
def test_a_model_is_scored_by_the_same_rubric(room, passed):
    with serving({"call": f"navigate_to {room}"}, {"call": "done"}) as server:
        episode = PilotRun("kitchen", server.model)(0)
    assert (episode.claimed, episode.passed, episode.counts["leaks"]) == (True, passed, 0)
    assert "office" not in str(server.requests)
