"""A run's folder and its journal: one JSON event a line, on disk before each physical call."""

import json
import os
import re
import shlex
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from mmap import ACCESS_READ, mmap
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple, Self, get_args

from locket import LockError, lock_file
from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json

from deskplan.errors import DeskplanError, InputError
from deskplan.executor.album import Album
from deskplan.executor.events import (
    Calling,
    Checkpoint,
    Clocked,
    Event,
    Failure,
    GoalSet,
    Outcome,
    Paused,
    Reopened,
    Replied,
    Settled,
    Started,
    Truth,
)
from deskplan.executor.series import SeriesReader, SeriesWriter

JOURNAL = "journal.jsonl"
VERSION = 3

_LASTING = (Started, Reopened, Clocked, GoalSet, Paused, Truth)  # the last of each is in force
_EVENT_TYPES = {event_type.__name__: event_type for event_type in get_args(Event)}
# The fields that list a whole scene, and so are stored as a series.
_SCENES: Mapping[str, tuple[str, ...]] = {"Replied": ("data",), "Truth": ("state", "rest")}
_PATCH = re.compile(rb'{"event":"\w+","series":"[^"]*","patch":')


class Entry(NamedTuple):
    event: Event
    time: float | None  # when it was written, in seconds since the epoch; None before version 3


class Journal:
    """The writer. It holds a lock that dies with the process, so two cannot drive one run."""

    def __init__(self, folder: Path, *, resume: bool = False) -> None:
        self.folder, path = folder, folder / JOURNAL
        self.syncs_motions = True  # needless for a simulator, which ends with the process
        self._has_failed, self._writing = False, Lock()
        self._series = SeriesWriter()
        self._series_of: dict[str, str] = {}  # for each open call, that of its reply
        if resume and not path.is_file():
            raise InputError(f"{folder} is not a run's folder: it has no {JOURNAL}.")
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._lock = lock_file(str(folder / "lock"), timeout=0)
            self._lock.acquire()
            self._file = path.open("r+b" if resume else "xb", buffering=0)
        except LockError:
            raise InputError(f"Another process is driving the run in {folder}.") from None
        except OSError as error:
            taken = f"{folder} already holds a run. Resume it, or choose another folder."
            raise InputError(taken if path.exists() else f"{folder}: {error.strerror}.") from None
        self.album = Album(folder)
        # A crash can leave half a line, which must not be joined to the next.
        end = _mapped(path).rfind(b"\n") + 1 if resume else 0
        self._file.truncate(self._file.seek(end))
        if not end:
            self._write(_header(VERSION))

    def __call__(self, event: Event) -> None:
        is_motion = isinstance(event, Calling) and bool(event.step)
        is_milestone = isinstance(event, Outcome | GoalSet | Paused)
        durable = is_milestone or (is_motion and self.syncs_motions)
        with self._writing:
            if isinstance(event, Reopened):
                self._raise_version()
            elif isinstance(event, Failure):
                self.album.note_failure()
            record = {"event": type(event).__name__, **self._fields(event)}
            record["time"] = round(time.time(), 3)
            try:
                self._write(to_json(record, inf_nan_mode="null") + b"\n", durable)
            except BaseException:  # a patch that was not written must not be built upon
                self._series.start_afresh()
                raise

    def _fields(self, event: Event) -> Mapping[str, Any]:
        match event:
            case Calling():
                view = () if event.step else event.arguments.values()
                self._series_of[event.id] = " ".join(map(str, (event.tool, *view)))
            case Replied():
                try:
                    return self._in_series(event, self._series_of.pop(event.id, "(recall)"))
                except (TypeError, ValueError):  # a rig may reply anything, and has moved by then
                    return vars(replace(event, data={}))
            case Truth():
                return self._in_series(event, "(truth)")
            case Settled():  # each failure has its own line already
                return vars(Settled(replace(event.account, failures=())))
            case Checkpoint():  # a resumed run reads on from here
                self._series.start_afresh()
        return vars(event)

    def _in_series(self, event: Event, series: str) -> Mapping[str, Any]:
        fields = dict(vars(event))
        if fields.get("picture") is None:  # as in most runs, whose lines should stay short
            fields.pop("picture", None)
        scene = {name: fields.pop(name) for name in _SCENES[type(event).__name__]}
        return fields | self._series.fields(series, scene)

    def _raise_version(self) -> None:
        """So that the release which began the journal says that it can no longer read it."""
        header = _header(VERSION)
        self._file.seek(0)
        if self._file.read(len(header)) in map(_header, range(1, VERSION)):
            self._file.seek(0)
            self._file.write(header)
        self._file.seek(0, os.SEEK_END)

    def _write(self, line: bytes, durable: bool = False) -> None:
        """The first failure stops the run. Its outcome is then written if there is room."""
        end = self._file.tell()
        try:
            while line:
                line = line[self._file.write(line) :]
            if durable:
                os.fsync(self._file.fileno())
        except OSError as error:
            with suppress(OSError):
                self._file.truncate(self._file.seek(end))
            if not self._has_failed:
                self._has_failed = True
                raise DeskplanError(
                    f"{self.folder / JOURNAL}: {error.strerror}. Make room, and then carry on "
                    f"with: deskplan resume {shlex.quote(str(self.folder))}"
                ) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._file.close()
        self._lock.release()


def _header(version: int) -> bytes:
    return to_json({"journal": "deskplan", "version": version}) + b"\n"


def read_journal(folder: Path, *, recent: bool = False) -> list[Event]:
    """If `recent`, it has only what resuming needs.

    That leaves out what a checkpoint sums up, what looks showed, and each truth but the last.
    """
    events = (entry.event for entry in entries(folder, recent=recent))
    return list(_without_past_scenes(events) if recent else events)


def entries(folder: str | Path, *, recent: bool = False) -> Iterator[Entry]:
    """One at a time, since each holds a whole scene where the file has a patch."""
    path, series = Path(folder, JOURNAL), SeriesReader()
    try:
        text = _mapped(path)
    except OSError:
        raise InputError(f"{folder} is not a run's folder: it has no {JOURNAL}.") from None
    end = text.rfind(b"\n") + 1  # whatever follows was cut short by a crash
    for start in _line_starts(text, _last(text, Checkpoint, end) if recent else 0, end):
        try:
            record = json.loads(_line(text, start))
            if start:
                whole = series.whole(record, _SCENES.get(record["event"], ()))
                yield Entry(_reader(record["event"]).validate_python(whole), _time_of(record))
            elif record["version"] > VERSION:
                raise InputError(f"{path} was written by a later deskplan. Upgrade to read it.")
        except (ValueError, LookupError, TypeError, AttributeError, ValidationError):
            number = text[:start].count(b"\n") + 1
            raise InputError(f"{path}:{number}: this line of the journal is damaged.") from None


def _time_of(record: Mapping[str, Any]) -> float | None:
    return float(record["time"]) if "time" in record else None


def _without_past_scenes(events: Iterable[Event]) -> Iterator[Event]:
    looks, truth = set(), None
    for event in events:
        if isinstance(event, Calling) and not event.step:
            looks.add(event.id)
        if isinstance(event, Truth):
            truth = event
        elif isinstance(event, Replied) and event.id in looks:
            yield replace(event, data={})
        else:
            yield event
    if truth:
        yield truth


def _mapped(path: Path) -> bytes | mmap:
    """A long duty's journal is large, and little of it is needed."""
    with path.open("rb") as file:
        return mmap(file.fileno(), 0, access=ACCESS_READ) if path.stat().st_size else b""


def _line_starts(text: bytes | mmap, start: int, end: int) -> Iterator[int]:
    """Of each line from `start` on, and of the earlier ones that are still in force."""
    if start:
        yield from sorted({0, *(at for kind in _LASTING for at in _in_force(text, kind, start))})
    while start < end:
        yield start
        start = text.find(b"\n", start) + 1


def _in_force(text: bytes | mmap, kind: type, before: int) -> Iterator[int]:
    """Where the last event of a kind starts and, if it is a patch, those back to its snapshot."""
    while before := _last(text, kind, before):
        yield before
        if not _PATCH.match(_line(text, before)):
            return


def _line(text: bytes | mmap, start: int) -> bytes:
    return text[start : text.find(b"\n", start)]


def _last(text: bytes | mmap, kind: type, before: int) -> int:
    """Where the last event of a kind starts; 0 if there is none."""
    return text.rfind(b'\n{"event":"%s"' % kind.__name__.encode(), 0, before) + 1


@cache
def _reader(name: str) -> TypeAdapter[Event]:
    return TypeAdapter(_EVENT_TYPES[name])
