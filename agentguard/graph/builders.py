"""Reads and changes a `StateGraph` before it is compiled."""

import copy
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias, get_type_hints

from langgraph.graph import StateGraph
from langgraph.prebuilt import ToolNode
from typing_extensions import TypedDict

from agentguard.errors import InputError, suggest

Builder: TypeAlias = StateGraph[Any, Any, Any, Any]


def check_nodes(builder: Builder, names: Iterable[str], method: str) -> None:
    """Raises `InputError` unless the graph has these nodes, which were given to this method."""
    for name in names:
        if name not in builder.nodes:
            raise InputError(f"add the node {name!r} before calling {method}(). {suggest(name, builder.nodes)}")


def tool_node_in(runnable: Any) -> ToolNode | None:
    """The `ToolNode` that a node is, also under `with_fallbacks`, `with_retry` or `with_config`."""
    while runnable is not None and not isinstance(runnable, ToolNode):
        fields = getattr(runnable, "__dict__", {})
        runnable = fields.get("runnable") or fields.get("bound")
    return runnable


def tool_nodes(builder: Builder) -> list[str]:
    """The names of the `ToolNode`s. One that we have wrapped is no longer among them."""
    return [name for name, spec in builder.nodes.items() if tool_node_in(spec.runnable)]


def edges(builder: Builder) -> Iterator[tuple[str, str]]:
    """Each edge's two ends. A router that does not list where it leads may lead to any node."""
    yield from builder.edges
    for source, branches in builder.branches.items():
        for name, branch in branches.items():
            targets = branch.ends.values() if branch.ends else [f"any node, by {name}()"]
            yield from ((source, target) for target in targets)


def close_input(builder: Builder, key: str) -> None:
    """Takes a key out of the graph's input, so that a caller cannot set it."""
    channels = builder.schemas[builder.input_schema]
    if key not in channels:
        return
    hints = get_type_hints(builder.input_schema, include_extras=True)
    fields = {name: hint for name, hint in hints.items() if name in builder.channels and name != key}
    schema: Any = TypedDict(builder.input_schema.__name__, fields, total=False)  # type: ignore[misc]
    builder.schemas[schema] = {name: channels[name] for name in fields}
    builder.input_schema = schema


def at_compile(builder: Builder, action: Callable[[], None], *, and_now: bool = False) -> None:
    """Runs the action when the graph is compiled, since nodes and edges may be added after ours."""
    validate = builder.validate  # `compile` calls this before it reads the nodes.

    def validate_after(*args: Any, **options: Any) -> Any:
        action()
        return validate(*args, **options)

    builder.validate = validate_after  # type: ignore[method-assign]
    if and_now:
        action()


def copy_builder(builder: Builder) -> Builder:
    """A copy whose nodes and channels can be changed without touching a graph that was compiled from the original."""
    copied = copy.copy(builder)
    copied.nodes, copied.channels, copied.schemas = dict(builder.nodes), dict(builder.channels), dict(builder.schemas)
    return copied


def compile_like(graph: Any, builder: Builder) -> Any:
    """Compiles the builder with the options that this graph was compiled with."""
    compiled = builder.compile(
        graph.checkpointer,
        cache=graph.cache,
        store=graph.store,
        interrupt_before=graph.interrupt_before_nodes,
        interrupt_after=graph.interrupt_after_nodes,
        name=graph.name,
    )
    return compiled.with_config(graph.config)
