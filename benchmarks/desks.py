"""Random desks with stacks and a lid, as layouts and in four PDDL domains of different styles."""

import random
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

DOMAINS = Path(__file__).with_name("desk_domains")
STYLES = ("office", "workshop", "studio", "depot")
BIN_OF = {"mug": "sink", "pen": "tray", "book": "shelf"}  # a gadget has none; the shelf has a lid


@dataclass(frozen=True)
class Desk:
    kinds: dict[str, str]  # in the order of the file
    below: dict[str, str]

    @classmethod
    def random(cls, size: int, seed: int = 0, stacked: float = 0.35) -> "Desk":
        """Each object lies on top of an earlier pile with the chance `stacked`."""
        rng = random.Random(seed)
        kinds, below, tops = {}, {}, []
        for number in range(size):
            kind = rng.choice(["mug", "mug", "pen", "pen", "book", "book", "gadget"])
            kind = kind if number else "book"
            name = f"{kind}_{number}"
            kinds[name] = kind
            if tops and rng.random() < stacked:
                below[name] = tops.pop(rng.randrange(len(tops)))
            tops.append(name)
        return cls(dict(rng.sample(list(kinds.items()), size)), below)

    @property
    def bins(self) -> dict[str, str]:
        return {name: BIN_OF[kind] for name, kind in self.kinds.items() if kind in BIN_OF}

    def shortest(self, style: str = "layout") -> int:
        """Two steps for each object that must move, one to open the lid, and any last one."""
        moved = set()
        above = {low: high for high, low in self.below.items()}
        for name in self.bins:
            while name and name not in moved:
                moved.add(name)
                name = above.get(name)
        return 2 * len(moved) + 1 + (style != "studio")

    def layout(self) -> str:
        lines = ["bins:", "  sink: {takes: [mug]}", "  tray: {takes: [pen]}"]
        lines += ["  shelf: {takes: [book], lid: closed}", "objects:"]
        for name, kind in self.kinds.items():
            on = f", on: {self.below[name]}" if name in self.below else ""
            lines.append(f"  {name}: {{kind: {kind}{on}}}")
        return "\n".join(lines) + "\n"

    def problem(self, style: str) -> str:
        names, bins = " ".join(self.kinds), self.bins.items()
        flat = [name for name in self.kinds if name not in self.below]
        covered = set(self.below.values())
        tops = [name for name in self.kinds if name not in covered]
        gadgets = [name for name in flat if self.kinds[name] == "gadget"]
        piled = self.below.items()
        if style == "office":
            objects = f"{names} - thing sink tray shelf - box"
            init = _facts("loose", flat) + _facts("atop", piled) + _facts("bare", tops)
            init += _facts("suits", bins) + "(ajar sink) (ajar tray) (shut shelf) (idle) (docked)"
            goal = "(docked) " + _facts("boxed", bins) + _facts("loose", gadgets)
        elif style == "workshop":
            objects = f"arm sink tray shelf {names}"
            init = _facts("on-bench", flat) + _facts("on", piled) + _facts("free", tops)
            init += "(lid-up sink) (lid-up tray) (lid-down shelf) (ready arm)"
            goal = "(lid-down shelf) (ready arm) " + _facts("contains", (p[::-1] for p in bins))
        elif style == "studio":
            objects = f"{names} - piece sink tray shelf - drawer mug pen book gadget - sort"
            init = _facts("lying", self.kinds) + _facts("over", piled) + "(locked shelf) "
            init += _facts("is", self.kinds.items())
            init += _facts("accepts", (pair[::-1] for pair in BIN_OF.items()))
            goal = """(not (busy)) (forall (?p - piece)
                (or (is ?p gadget) (exists (?d - drawer) (inside ?p ?d))))"""
        else:
            levels = [f"n{number}" for number in range(len(self.kinds) + 1)]
            objects = f"{names} - ware sink tray shelf - crate {' '.join(levels)} - level"
            init = _facts("at", [*((name, "floor") for name in flat), *piled]) + _facts("top", tops)
            init += _facts("next", pairwise(levels))
            init += _facts("filled", ((name, "n0") for name in BIN_OF.values()))
            init += "(unsealed sink) (unsealed tray) (sealed shelf) (empty-hand) (posed work)"
            goal = "(posed rest) " + _facts("at", bins)
        return (
            f"(define (problem desk) (:domain {style})\n(:objects {objects})\n"
            f"(:init {init})\n(:goal (and {goal})))\n"
        )

    def write(self, style: str, folder: Path) -> list[Path]:
        """The TASK files."""
        if style == "layout":
            (folder / "layout.yaml").write_text(self.layout())
            return [folder / "layout.yaml"]
        (folder / f"{style}-problem.pddl").write_text(self.problem(style))
        return [DOMAINS / f"{style}.pddl", folder / f"{style}-problem.pddl"]


def _facts(predicate: str, rows: Iterable[str | tuple[str, ...]]) -> str:
    return "".join(f"({predicate} {r if isinstance(r, str) else ' '.join(r)})\n" for r in rows)
