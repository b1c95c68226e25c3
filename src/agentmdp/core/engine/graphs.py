"""Which states lead to which. At gamma = 1 this decides whether a return exists at all.

A graph is given as its edges: two arrays, of sources and of targets. SciPy searches a large one.
"""

import numpy as np

from agentmdp.core.arrays import Indices, Mask
from agentmdp.core.engine.table import SMALL, Table, matrix


def search_parents(sources: Indices, targets: Indices, roots: Mask) -> Indices:
    """Each state's predecessor on a shortest path from the roots; negative where there is none."""
    hub = len(roots)  # one extra node, joined to every root
    sources = np.concatenate([sources, np.full(roots.sum(), hub)])
    targets = np.concatenate([targets, np.flatnonzero(roots)])
    if hub > SMALL:
        from scipy.sparse.csgraph import breadth_first_order

        graph = matrix(sources, targets, np.ones(len(sources)), (hub + 1, hub + 1))
        return breadth_first_order(graph, hub)[1][:hub].astype(np.intp)
    return _labelled(_successors(sources, targets, hub + 1), [hub], by_root=False)[:hub]


def reachable(sources: Indices, targets: Indices, roots: Mask) -> Mask:
    """The roots, and the states that they lead to."""
    return search_parents(sources, targets, roots) >= 0


def components(sources: Indices, targets: Indices, size: int) -> Indices:
    """A label for each state, shared by states that each lead to the other."""
    if size > SMALL:
        from scipy.sparse.csgraph import connected_components

        graph = matrix(sources, targets, np.ones(len(sources)), (size, size))
        return connected_components(graph, connection="strong")[1].astype(np.intp)
    # Kosaraju's method: search backwards, from whatever a forward search finished last.
    finished = _finishing_order(_successors(sources, targets, size))
    return _labelled(_successors(targets, sources, size), finished[::-1], by_root=True)


def closed(sources: Indices, targets: Indices, size: int) -> Mask:
    """The states of loops that are never left, and the states with no edge out."""
    label = components(sources, targets, size)
    is_left = np.zeros(size, dtype=bool)
    is_left[label[sources[label[sources] != label[targets]]]] = True
    return ~is_left[label]


def separate_parts(table: Table, most: int) -> list[Indices]:
    """The choices of each part that has no way to or from another. The smallest are joined."""
    inner = ~table.terminal[table.next_state]
    ends = table.source[inner], table.next_state[inner]
    label = components(np.concatenate(ends), np.concatenate(ends[::-1]), len(table.states))
    _, part, sizes = np.unique(label[table.choice_state], return_inverse=True, return_counts=True)
    rank = np.minimum(np.argsort(np.argsort(-sizes)), most - 1)[part]
    return [np.flatnonzero(rank == number) for number in range(rank.max() + 1)]


def endless_choices(table: Table, allowed: Mask) -> Mask:
    """The allowed choices that an agent could repeat for ever, using allowed choices only."""
    size, allowed = len(table.states), allowed.copy()
    while allowed.any():
        used = allowed[table.choice]
        choice, source, target = table.choice[used], table.source[used], table.next_state[used]
        label = components(source, target, size)
        dropping = np.unique(choice[label[source] != label[target]]).tolist()
        if not dropping:
            break
        # Drop the choices that leave their loop, and then any that risks a state left with none.
        entering = _successors(target, choice, size)
        left = np.bincount(table.choice_state[allowed], minlength=size)
        while dropping:
            if allowed[dropped := dropping.pop()]:
                allowed[dropped] = False
                left[state := table.choice_state[dropped]] -= 1
                if left[state] == 0:
                    dropping += entering[state]
    return allowed


def _successors(sources: Indices, targets: Indices, size: int) -> list[list[int]]:
    order = np.lexsort((targets, sources))
    listed = targets[order].tolist()
    first = np.searchsorted(sources[order], np.arange(size + 1)).tolist()
    return [listed[first[node] : first[node + 1]] for node in range(size)]


def _labelled(successors: list[list[int]], roots: list[int], by_root: bool) -> Indices:
    """Search breadth first from each root in turn. Label each node by its root, or its parent."""
    label = [-1] * len(successors)
    for root in roots:
        if label[root] < 0:
            label[root], found = root, [root]
            for node in found:
                for successor in successors[node]:
                    if label[successor] < 0:
                        label[successor] = root if by_root else node
                        found.append(successor)
    return np.array(label, dtype=np.intp)


def _finishing_order(successors: list[list[int]]) -> list[int]:
    """The nodes in the order that a depth-first search is done with them."""
    seen, finished = [False] * len(successors), []
    path = [(-1, iter(range(len(successors))))]
    while path:
        for node in path[-1][1]:
            if not seen[node]:
                seen[node] = True
                path.append((node, iter(successors[node])))
                break
        else:
            finished.append(path.pop()[0])
    return finished[:-1]
