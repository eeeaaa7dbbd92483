"""A set of facts that can be searched by predicate and argument."""

from collections.abc import Collection, Iterable

from deskplan.domain.facts import Fact
from deskplan.domain.formula import Binding, Literal

_Table = dict[str, dict[Fact, None]]


class FactIndex:
    """Each table is built when first needed. Their order never depends on the hash seed."""

    def __init__(self, facts: Iterable[Fact] = ()) -> None:
        self.facts = set(facts)
        self._tables: dict[str, dict[int, _Table]] = {}  # by predicate, then by position in a fact

    def add(self, fact: Fact) -> None:
        self.facts.add(fact)
        if tables := self._tables.get(fact[0]):
            for position, table in tables.items():
                table.setdefault(fact[position], {})[fact] = None

    def remove(self, fact: Fact) -> None:
        self.facts.remove(fact)
        if tables := self._tables.get(fact[0]):
            for position, table in tables.items():
                del table[fact[position]][fact]

    def having(self, predicate: str) -> Collection[Fact]:
        if predicate not in self._tables:
            facts = sorted([fact for fact in self.facts if fact[0] == predicate])
            self._tables[predicate] = {0: {predicate: dict.fromkeys(facts)}}
        return self._tables[predicate][0][predicate]

    def candidates(self, literal: Literal, binding: Binding) -> Collection[Fact]:
        """A small collection that includes every fact that fits the atom."""
        fewest = self.having(literal.predicate)
        for position, term in enumerate(literal.terms, 1):
            if len(fewest) > 1 and isinstance(value := binding.get(term, term), str):
                sharing = self._table(literal.predicate, position).get(value, ())
                if len(sharing) < len(fewest):
                    fewest = sharing
        return fewest

    def _table(self, predicate: str, position: int) -> _Table:
        tables = self._tables[predicate]
        if position not in tables:
            table = tables[position] = {}
            for fact in self.having(predicate):
                table.setdefault(fact[position], {})[fact] = None
        return tables[position]
