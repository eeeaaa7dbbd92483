"""Which object goes into which bin, and which cannot go anywhere.

Search is bad at counting: it would try every order of twelve pens before giving up on a tray that
holds eleven. So room is shared out beforehand, as a flow problem.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from deskplan.domain.facts import Step
from deskplan.domain.formula import And, Literal
from deskplan.domain.task import Task
from deskplan.errors import counted, listing
from deskplan.worlds.desk.agent.facts import ARM_AT_REST, Grouped, free_places, group
from deskplan.worlds.desk.layout import Rules

Options = Mapping[str, tuple[str, ...]]  # the bins that each object may go into
Shortfalls = dict[str, list[str]]  # each reason, and the objects that it keeps from their goal

_COUNTING = {"room", "one", "one-less"}


def allot(task: Task, rules: Rules) -> tuple[Task, Shortfalls]:
    """A task that needs no counting and asks only for what can be done, and what it leaves out."""
    facts = group(task.init)
    options: dict[str, tuple[str, ...]] = {}
    shortfalls: Shortfalls = defaultdict(list)
    staying = []
    for item, bins, obstacle in _prospects(task, rules, facts):
        if obstacle:
            shortfalls[obstacle].append(item)
        elif bins:
            options[item] = bins
        else:
            staying.append(item)

    free = free_places(rules.bins, facts)
    chosen = _share_out(options, free) if free else options
    homeless = [item for item in options if item not in chosen]
    kinds = _pairs(facts["kind"])
    for bins, items in _by_bins({item: options[item] for item in homeless}).items():
        shortfalls[_too_full(bins, options, free, rules, kinds)] += items

    goal = [Literal("filed", (item,)) for item in chosen]
    goal += [Literal("resting", (item,)) for item in staying]
    init = frozenset(
        fact
        for fact in task.init
        if fact[0] not in _COUNTING and (fact[0] != "belongs" or fact[2] in chosen.get(fact[1], ()))
    )
    objects = {name: type_ for name, type_ in task.objects.items() if type_ != "count"}
    return replace(task, objects=objects, init=init, goal=And((*goal, *ARM_AT_REST))), shortfalls


def _prospects(
    task: Task, rules: Rules, facts: Grouped
) -> Iterator[tuple[str, tuple[str, ...], str | None]]:
    """Each object that is not yet filed, its usable bins, and what rules it out, if anything."""
    init, operators = task.init, task.domain.operators
    reachable = {b for b in rules.bins if ("open", b) in init or "open-lid" in operators}
    can_pour = "pour" in operators and any(bin_ in reachable for (bin_,) in facts["drain"])
    inside = _pairs(facts["in"])
    kinds = _pairs(facts["kind"])
    for item in task.objects:
        if item not in kinds or ("filed", item) in init:
            continue
        bins = [b for b in rules.bins if ("belongs", item, b) in init]
        # A banned place is the planner's to report, unless another bin will do.
        allowed = [b for b in bins if Step("place", (item, b)) not in task.banned] or bins
        usable = tuple(b for b in allowed if b in reachable)
        obstacle = None
        if item in inside:
            obstacle = f"in {inside[item]}, the wrong place, and that cannot be undone"
        elif ("resting", item) not in init and ("holding", item) not in init:
            obstacle = "seen earlier, and now nowhere to be seen"
        elif ("to-file", item) in init and not bins:
            likely = sorted(kind for name, kind in facts["may-be"] if name == item)
            obstacle = "it could not be named" + f", and may be a {listing(likely, 'or')}" * bool(
                likely
            )
        elif bins and not usable:
            obstacle = f"{listing(allowed)} is closed, and the rig cannot open a lid"
        elif bins and ("full", item) in init and not can_pour:
            obstacle = "full, and " + (
                "no bin is a drain" if not facts["drain"] else "the rig cannot pour it away"
            )
        yield item, usable, obstacle


def _pairs(arguments: Sequence[tuple[str, ...]]) -> dict[str, str]:
    return {pair[0]: pair[1] for pair in arguments}


def _by_bins(options: Options) -> dict[tuple[str, ...], list[str]]:
    groups = defaultdict(list)
    for item, bins in options.items():
        groups[bins].append(item)
    return groups


def _share_out(options: Options, free: Mapping[str, int]) -> Options:
    """One bin each, for as many objects as there is room for."""
    groups = _by_bins(options)
    if all(len(bins) == 1 for bins in groups):
        flow = {bins: {bins[0]: free.get(bins[0], len(items))} for bins, items in groups.items()}
    else:
        flow = _maximum_flow(groups, free)
    chosen: dict[str, tuple[str, ...]] = {}
    for bins, items in groups.items():
        places = (bin_ for bin_ in bins for _ in range(flow[bins][bin_]))
        chosen |= {item: (bin_,) for item, bin_ in zip(items, places, strict=False)}
    return {item: chosen[item] for item in options if item in chosen}


def _maximum_flow(
    groups: Mapping[tuple[str, ...], Sequence[str]], free: Mapping[str, int]
) -> dict[tuple[str, ...], dict[str, int]]:
    import networkx

    # Numbered nodes, because networkx keeps sets of them and strings would vary by hash seed.
    source, sink = -1, -2
    names = [*groups, *dict.fromkeys(bin_ for bins in groups for bin_ in bins)]
    node = {name: number for number, name in enumerate(names)}
    graph: networkx.DiGraph[int] = networkx.DiGraph()
    everything = sum(map(len, groups.values()))
    for bins, items in groups.items():
        graph.add_edge(source, node[bins], capacity=len(items))
        for bin_ in bins:
            graph.add_edge(node[bins], node[bin_])
            graph.add_edge(node[bin_], sink, capacity=free.get(bin_, everything))
    _, flow = networkx.maximum_flow(graph, source, sink)
    return {bins: {bin_: flow[node[bins]][node[bin_]] for bin_ in bins} for bins in groups}


def _too_full(
    bins: Sequence[str],
    options: Options,
    free: Mapping[str, int],
    rules: Rules,
    kinds: Mapping[str, str],
) -> str:
    """Hall's condition in the user's words: these bins, and all that can go nowhere else."""
    crowd = set(bins)
    while True:
        rivals = [item for item, choices in options.items() if crowd.issuperset(choices)]
        room = sum(free[bin_] for bin_ in crowd)
        overlapping = (c for c in options.values() if crowd.intersection(c) and set(c) <= set(free))
        wider = crowd.union(*overlapping)
        if len(rivals) > room or wider == crowd:
            break
        crowd = wider
    names = [name for name in rules.bins if name in crowd]
    capacity = sum(rules.bins[name].capacity or 0 for name in names)
    tally = Counter(kinds[item] for item in rivals)
    need = listing([counted(n, kind) for kind, n in tally.items()])
    one_bin, one_item = len(names) == 1, len(rivals) == 1
    holds = f"{listing(names)} hold{'s' * one_bin} {capacity}"
    if room < capacity:
        holds += f" (room for {room} more)"
    return f"{holds}, and {need} need{'s' * one_item} {'it' if one_bin else 'them'}"
