"""A study's folder: the settings that made it, and every episode, written as it ends."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any, BinaryIO

from locket import LockError, lock_file
from pydantic import TypeAdapter, ValidationError

from deskplan.errors import InputError
from deskplan.grader.statistics import Episode

SETTINGS = "settings.json"
EPISODES = "episodes"

_EPISODE = TypeAdapter(Episode)


@contextmanager
def claim(folder: Path, settings: Mapping[str, Any]) -> Iterator[None]:
    """Hold the folder for one study. It is new, or was begun with the same settings."""
    text = json.dumps({**settings, "version": version("deskplan")}, indent=2, default=str)
    lock = lock_file(str(folder / "lock"), timeout=0)
    try:
        if (folder / SETTINGS).exists():
            _check_same(folder, json.loads(text))
        elif folder.exists() and any(path.name != "lock" for path in folder.iterdir()):
            raise InputError(f"{folder} holds other files. Give --out a new or empty folder.")
        folder.mkdir(parents=True, exist_ok=True)
        with lock:
            if not (folder / SETTINGS).exists():
                (folder / SETTINGS).write_text(text + "\n", encoding="utf-8")
            yield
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
    """One experiment's file: a heading, then an episode a line. They are in seed order, so the
    next line's place says which seed is next, and none can be lost or counted twice."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file

    @classmethod
    @contextmanager
    def open(cls, folder: Path, label: str, recipe: str) -> Iterator["EpisodeLog"]:
        """The name holds a digest of the recipe, so one experiment never reads another's file."""
        words = "-".join(re.findall(r"[a-z0-9.]+", label.lower()))[:60]
        path = folder / EPISODES / f"{words}-{sha256(recipe.encode()).hexdigest()[:12]}.jsonl"
        path.parent.mkdir(exist_ok=True)
        path.touch()
        with path.open("r+b") as file:
            if not file.readline().endswith(b"\n"):
                file.seek(0)
                file.write(json.dumps({"label": label}).encode() + b"\n")
            yield cls(file)

    def recorded(self, seeds: range) -> Iterator[Episode]:
        """The episodes on file. Half a line, as a crash leaves, is written over by the next."""
        for number, seed in enumerate(seeds, 2):
            start, line = self._file.tell(), self._file.readline()
            if not line.endswith(b"\n"):
                self._file.seek(start)
                return
            episode = _parse(line, self._file.name, number)
            if episode.seed != seed:
                raise InputError(
                    f"{self._file.name}:{number}: seed {seed} belongs on this line. "
                    "Delete the lines from here on to play them again."
                )
            yield episode

    def append(self, episode: Episode) -> None:
        self._file.write(json.dumps(episode._asdict()).encode() + b"\n")
        self._file.flush()


def read_logs(folder: Path) -> Iterator[tuple[str, Iterator[Episode]]]:
    """Each experiment's label and episodes, for a look at a study that has not finished."""
    for path in sorted((folder / EPISODES).glob("*.jsonl")):
        with path.open("rb") as file:
            whole = ((n, line) for n, line in enumerate(file, 1) if line.endswith(b"\n"))
            for _, heading in whole:
                yield json.loads(heading)["label"], (_parse(line, path, n) for n, line in whole)
                break


def _parse(line: bytes, path: object, number: int) -> Episode:
    try:
        return _EPISODE.validate_json(line)
    except ValidationError:
        raise InputError(
            f"{path}:{number}: this line is damaged. "
            "Delete the lines from here on to play them again."
        ) from None
