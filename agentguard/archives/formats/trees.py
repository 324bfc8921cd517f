"""Chats in which edits and regenerated replies make branches."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any


def in_order(parents: Mapping[str, Any], current: Any) -> Iterator[str]:
    """Every node once, each after its parent, with the visible branch last. Links may dangle or loop."""
    visible = set()
    while isinstance(current, str) and current in parents and current not in visible:
        visible.add(current)
        current = parents[current]
    children = defaultdict(list)
    for node in sorted(parents, key=visible.__contains__):
        children[parents[node] if parents[node] in parents else None].append(node)
    seen = set()
    stack = [*children[None], *parents][::-1]
    while stack:
        if (node := stack.pop()) not in seen:
            seen.add(node)
            stack += reversed(children[node])
            yield node
