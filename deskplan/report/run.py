"""A run's page, made from its journal alone."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from deskplan.executor.events import Event, Started
from deskplan.executor.ladder import RUNGS
from deskplan.report import PAGE
from deskplan.report.desk import DeskScenery
from deskplan.report.headline import headline
from deskplan.report.house import HouseScenery
from deskplan.report.page import render, write
from deskplan.report.replay import Replay
from deskplan.report.scenery import Scenery, listed
from deskplan.worlds.dials import Dials, option_name

SCENERIES: Mapping[str, type[Scenery]] = {"desk": DeskScenery, "house": HouseScenery}
NOT_STARTED = Started("", {}, {}, {})
MOST_GLIMPSED = 12


def write_run_page(journal: Sequence[Event], folder: Path) -> Path:
    started = next((event for event in journal if isinstance(event, Started)), NOT_STARTED)
    # A user's own PDDL domain may be called "desk" too.
    is_pddl = any(name.endswith(".pddl") for name in started.files)
    scenery = Scenery() if is_pddl else SCENERIES.get(started.domain, Scenery)()
    replay = Replay(journal, scenery)
    page = render(
        "run",
        ["dom.js", *filter(None, [scenery.script]), "plan.js", "run.js"],
        name=folder.resolve().name,
        started=started,
        setting=list(_setting(started)),
        replay=replay,
        headline=headline(replay),
        rungs=RUNGS,
        glimpse=_glimpse,
    )
    return write(folder / PAGE, page)


def _setting(started: Started) -> Iterator[str]:
    """A server's command or URL may hold a secret, and pages get passed round: it is left out."""
    if started is NOT_STARTED:
        return
    rig = started.rig
    yield f"domain {started.domain}"
    if rig.get("mcp"):
        yield "over MCP"
    elif rig.get("from_python"):
        yield "a rig from Python"
    else:
        yield f"rig {Path(rig['rig']).name}" if rig.get("rig") else "simulated"
        yield f"seed {rig.get('seed')}"
    for dial in fields(Dials):
        if (value := rig.get("dials", {}).get(dial.name, dial.default)) != dial.default:
            yield f"{option_name(dial.name)} {value:g}"


def _glimpse(data: Mapping[str, Any]) -> str:
    """A reply in a line: the objects that it lists, or else its fields."""
    if objects := [seen for seen in listed(data, "objects") if "id" in seen]:
        named = [f"{seen['id']} ({seen.get('kind')})" for seen in objects[:MOST_GLIMPSED]]
        more = len(objects) - len(named)
        return ", ".join(named) + (f" and {more} more" if more else "")
    return ", ".join(
        f"{len(value)} {key}"
        if isinstance(value, list)
        else f"{key}: {json.dumps(value, ensure_ascii=False):.80}"
        for key, value in data.items()
        if not isinstance(value, dict)
    )
