"""Chats in which edits and regenerated replies make branches."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any


def in_order(parents: Mapping[str, Any], current: Any) -> Iterator[str]:
    """Every message's id once, each after its parent, with the branch that the chat shows last.

    Args:
        parents: For each message's id, its parent's. Links may dangle or loop.
        current: The id of the last message that the chat shows, if known.
    """
    visible = _branch_ending_at(current, parents)
    children = defaultdict(list)
    roots = []
    for node in sorted(parents, key=lambda node: node in visible):
        if parents[node] in parents:
            children[parents[node]].append(node)
        else:
            roots.append(node)
    seen = set()
    stack = [*roots, *parents][::-1]  # No root leads to a loop, so every node is tried after the roots.
    while stack:
        node = stack.pop()
        if node not in seen:
            seen.add(node)
            stack += reversed(children[node])
            yield node


def _branch_ending_at(node: Any, parents: Mapping[str, Any]) -> set[str]:
    branch = set()
    while isinstance(node, str) and node in parents and node not in branch:
        branch.add(node)
        node = parents[node]
    return branch
