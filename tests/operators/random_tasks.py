"""Small random ADL tasks, as PDDL text."""

import random

TYPES = {"thing": ["a", "b", "c"], "tool": ["c"], "place": ["k", "p"]}
PREDICATES = {
    "lit": [],
    "warm": [],
    "red": ["thing"],
    "wet": ["thing"],
    "safe": ["place"],
    "at": ["thing", "place"],
    "on": ["thing", "thing"],
}
FIXED = {"heavy": ["thing"], "near": ["place", "place"]}
DERIVED = {"above": ["thing", "thing"], "fine": ["thing"]}


class _Writer:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.count = 0

    def variable(self):
        self.count += 1
        return f"?v{self.count}", self.rng.choice(list(TYPES))

    def atom(self, scope, predicates):
        def fitting(wanted):
            return [n for n, kind in scope if kind == wanted or (kind, wanted) == ("tool", "thing")]

        usable = [p for p, kinds in predicates.items() if all(map(fitting, kinds))]
        name = self.rng.choice(usable)
        return f"({' '.join([name, *(self.rng.choice(fitting(k)) for k in predicates[name])])})"

    def condition(self, scope, predicates, depth):
        shape = self.rng.choice(["atom", "atom", "not", "and", "or", "imply", "some", "all", "="])
        if shape == "=" and (places := [name for name, kind in scope if kind == "place"]):
            return f"(= {self.rng.choice(places)} {self.rng.choice(places)})"
        if depth == 0 or shape in ("atom", "="):
            return self.atom(scope, predicates)
        if shape in ("some", "all"):
            name, kind = self.variable()
            body = self.condition([*scope, (name, kind)], predicates, depth - 1)
            return f"({'exists' if shape == 'some' else 'forall'} ({name} - {kind}) {body})"
        parts = (self.condition(scope, predicates, depth - 1) for _ in range(2 - (shape == "not")))
        return f"({shape} {' '.join(parts)})"

    def effect(self, scope, predicates):
        shape = self.rng.choice(["add", "add", "delete", "delete", "both", "when", "all"])
        name, kind = self.variable()
        scope = [*scope, (name, kind)] if shape == "all" else scope
        atom = self.atom(scope, PREDICATES)
        if shape in ("when", "all"):
            result = self.rng.choice([atom, f"(not {atom})"])
            text = f"(when {self.condition(scope, predicates, 1)} {result})"
            return f"(forall ({name} - {kind}) {text})" if shape == "all" else text
        return {"add": atom, "delete": f"(not {atom})", "both": f"{atom} (not {atom})"}[shape]

    def action(self, name, predicates):
        parameters = [self.variable() for _ in range(self.rng.randint(0, 2))]
        scope = [*parameters, ("k", "place")]
        effects = (self.effect(scope, predicates) for _ in range(self.rng.randint(1, 3)))
        return f"""(:action {name}
            :parameters ({_declare(parameters)})
            :precondition {self.condition(scope, predicates, 2)}
            :effect (and {" ".join(effects)}))"""

    def axioms(self):
        scope = [("?x", "thing"), ("k", "place")]
        fine = self.condition(scope, PREDICATES | FIXED | {"above": DERIVED["above"]}, 2)
        return f"""
            (:derived (above ?x ?y - thing)
              (or (on ?x ?y) (exists (?z - thing) (and (on ?x ?z) (above ?z ?y)))))
            (:derived (fine ?x - thing) {fine})"""


def _declare(variables):
    return " ".join(f"{name} - {kind}" for name, kind in variables)


def random_task(seed, axioms=False):
    """The text of a domain and of a problem."""
    writer = _Writer(seed)
    predicates = PREDICATES | FIXED | (DERIVED if axioms else {})
    declared = (
        f"({name} {_declare((f'?a{n}', kind) for n, kind in enumerate(kinds))})"
        for name, kinds in predicates.items()
    )
    domain = f"""(define (domain random) (:requirements :adl)
        (:types thing place - object tool - thing) (:constants k - place)
        (:predicates {" ".join(declared)})
        {writer.axioms() if axioms else ""}
        {" ".join(writer.action(f"act{n}", predicates) for n in range(4))})"""
    objects = [(name, kind) for kind in ("thing", "place") for name in TYPES[kind]]
    init = sorted({writer.atom(objects, PREDICATES | FIXED) for _ in range(14)})
    goal = (writer.condition(objects, predicates, depth) for depth in (0, 1, 2))
    problem = f"""(define (problem random) (:domain random)
        (:objects a b - thing c - tool p - place)
        (:init {" ".join(init)}) (:goal (and {" ".join(goal)})))"""
    return domain, problem
