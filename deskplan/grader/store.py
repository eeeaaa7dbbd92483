"""A study's folder: the settings that made it, and every episode, written as it ends."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from hashlib import sha256
from importlib.metadata import version
from itertools import groupby
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from locket import LockError, lock_file
from pydantic import TypeAdapter

from deskplan.errors import InputError
from deskplan.grader.statistics import Episode, Summary

SETTINGS = "settings.json"
EPISODES = "episodes"
LOCK = "lock"
REMEDY = "Delete the lines from here on to play them again."

_EPISODE = TypeAdapter(Episode)


@contextmanager
def claim(folder: Path, settings: Mapping[str, Any]) -> Iterator[None]:
    """Hold the folder for one study. It is new, or was begun with the same settings."""
    text = json.dumps({**settings, "version": version("deskplan")}, indent=2, default=str)
    lock = lock_file(str(folder / LOCK), timeout=0)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / SETTINGS).exists() and {p.name for p in folder.iterdir()} - {LOCK}:
            raise InputError(f"{folder} holds other files. Give --out a new or empty folder.")
        with lock:
            if not (folder / SETTINGS).exists():
                (folder / SETTINGS).write_text(text + "\n", encoding="utf-8")
            _check_same(folder, json.loads(text))
            try:
                yield
            except BaseException:
                # A false start, such as a mistyped option, must not tie the folder to it.
                if {path.name for path in folder.iterdir()} == {SETTINGS, LOCK}:
                    (folder / SETTINGS).unlink()
                raise
    except LockError:
        raise InputError(f"Another process is running the study in {folder}.") from None
    except OSError as error:
        raise InputError(f"{error.filename or folder}: {error.strerror}.") from None


def read_settings(folder: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((folder / SETTINGS).read_bytes()))
    except (ValueError, TypeError):
        raise InputError(f"{folder / SETTINGS} is damaged. Choose another folder.") from None


def _check_same(folder: Path, now: Mapping[str, Any]) -> None:
    then = read_settings(folder)
    for name in {**then, **now}:
        if then.get(name) != now.get(name):
            raise InputError(
                f"{folder} was made with {name} {then.get(name)}, and this has {now.get(name)}. "
                "Use the same settings to resume it, or choose another folder."
            )


class EpisodeLog:
    """One experiment's file, an episode a line. They are in seed order, so the file always holds
    the first so many, and none can be lost or counted twice."""

    def __init__(self, folder: Path, label: str, recipe: str) -> None:
        """The name holds a digest of the recipe, so one experiment never reads another's file."""
        recipe = re.sub(r"(?<==)(\d+)\.0(?=[,)])", r"\1", recipe)  # p=1 is the same as p=1.0
        words = "-".join(re.findall(r"[a-z0-9.]+", label.lower()))[:60] or "cell"
        self._path = folder / EPISODES / f"{words}-{sha256(recipe.encode()).hexdigest()[:12]}.jsonl"
        self._label = label
        self._end = 0  # of the last whole line

    def recorded(self, seeds: range) -> Iterator[Episode]:
        if not self._path.exists():
            return
        for seed, line in zip(seeds, _read(self._path), strict=False):
            if line.episode.seed != seed:
                raise InputError(f"{line.place}: seed {seed} belongs on this line. {REMEDY}")
            self._end = line.end
            yield line.episode

    def extend(self, episodes: Iterable[Episode]) -> Iterator[Episode]:
        """Pass on each episode once it is written after the recorded ones."""
        with ExitStack() as stack:
            file = None
            for episode in episodes:
                file = file or stack.enter_context(self._open())
                file.write(json.dumps({"cell": self._label, **episode._asdict()}).encode() + b"\n")
                file.flush()
                yield episode

    def _open(self) -> BinaryIO:
        self._path.parent.mkdir(exist_ok=True)
        file = self._path.open("ab")
        file.truncate(self._end)  # a crash can leave half a line
        return file


def summaries(folder: Path) -> Iterator[tuple[str, Summary]]:
    """Each experiment's episodes so far, for a look at a study that has not finished."""
    for path in sorted((folder / EPISODES).glob("*.jsonl")):
        for label, lines in groupby(_read(path), lambda line: line.label):
            yield label, Summary(line.episode for line in lines)


class _Line(NamedTuple):
    label: str
    episode: Episode
    place: str
    end: int


def _read(path: Path) -> Iterator[_Line]:
    with path.open("rb") as file:
        for number, text in enumerate(file, 1):
            if not text.endswith(b"\n"):
                return
            try:
                record = json.loads(text)
                label, episode = record.pop("cell"), _EPISODE.validate_python(record)
            except (ValueError, LookupError, TypeError, AttributeError):
                raise InputError(f"{path}:{number}: this line is damaged. {REMEDY}") from None
            yield _Line(label, episode, f"{path}:{number}", file.tell())
