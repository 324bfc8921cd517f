"""What LangGraph says about the run that the calling code is part of."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.runnables.config import RunnableConfig, var_child_runnable_config
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.config import get_config
from langgraph.constants import TAG_NOSTREAM
from langgraph.runtime import get_runtime

from agentguard.graph.internals import CHECKPOINTER, READ_CHANNEL, RUNTIME, SCRATCHPAD, STREAM


def thread_id() -> str | None:
    """The thread's id, if the caller gave one."""
    thread = _configurable().get("thread_id")
    return None if thread is None else str(thread)


def checkpointer() -> BaseCheckpointSaver[Any] | None:
    """The run's checkpointer. Without one, an interrupt ends the run in silence. A thread's id does not tell."""
    return _configurable().get(CHECKPOINTER) or None


def namespace() -> str:
    """The path of nodes from the outermost graph to the one that is running."""
    return str(_configurable().get("checkpoint_ns", ""))


def outer_nodes() -> list[str]:
    """The names of the nodes that the running node's graph is inside, outermost first."""
    steps = namespace().split("|")[:-1]
    return [step.partition(":")[0] for step in steps if not step.isdigit()]  # A number counts one node's subgraphs.


def is_subgraph() -> bool:
    """Whether the running node's graph is a node of another. One that a tool runs has a task, not the thread."""
    nodes = outer_nodes()
    return bool(nodes) and "tools" not in nodes


def identity() -> object:
    """An object that is made for each call of `invoke` or `stream`, and that the subgraphs share."""
    return getattr(_runtime(), "control", None)


def outer_checkpoint() -> str:
    """The id of the checkpoint from which the outermost graph took its present step."""
    return str(_configurable().get("checkpoint_map", {}).get("", ""))


def read_channel(name: str) -> Any:
    """The value of one of the graph's channels, whatever the node's input. None if it is empty."""
    return _configurable()[READ_CHANNEL]([name], False).get(name)


def context() -> object:
    """What the caller gave as the run's context, or None."""
    return getattr(_runtime(), "context", None)


def stream_writer() -> Callable[[Any], None] | None:
    """What writes to the graph's `custom` stream. None outside a graph."""
    return getattr(_runtime(), "stream_writer", None)


def unstreamed() -> AbstractContextManager[None]:
    """Keeps a model call inside the block out of the graph's stream, since its reply may be sent back."""
    config = get_config()
    return _configured(config | {"tags": [*config.get("tags", ()), TAG_NOSTREAM]})


class AsideWatcher(BaseCallbackHandler):
    """Watches a call that is no part of the turn. A model's node is the user's own code, and may do anything.

    Attributes:
        error: Why the last model call failed, if it did. A node or a middleware may turn that into a reply.
    """

    raise_error = True
    run_inline = True
    error: BaseException | None = None

    def on_tool_start(self, serialized: dict[str, Any], input_str: str, **details: Any) -> None:
        """Keeps the tool from running."""
        raise RuntimeError(f"the tool {serialized['name']!r} may not run during a re-check")

    def on_llm_error(self, error: BaseException, **details: Any) -> None:
        """Notes the failure."""
        self.error = error

    def on_llm_end(self, response: Any, **details: Any) -> None:
        """Notes that a retry or a fallback has answered."""
        self.error = None


def off_the_record(watcher: AsideWatcher) -> AbstractContextManager[None]:
    """Inside the block, nothing reaches the run's streams or checkpoints, and the watcher is its only callback."""
    configurable = {key: value for key, value in _configurable().items() if key not in (SCRATCHPAD, STREAM)}
    configurable |= {CHECKPOINTER: None, RUNTIME: get_runtime().override(stream_writer=lambda chunk: None)}
    return _configured(get_config() | {"configurable": configurable, "callbacks": [watcher]})


@contextmanager
def _configured(config: RunnableConfig) -> Iterator[None]:
    token = var_child_runnable_config.set(config)
    try:
        yield
    finally:
        var_child_runnable_config.reset(token)


def _configurable() -> Mapping[str, Any]:
    return (var_child_runnable_config.get() or {}).get("configurable", {})


def _runtime() -> object:
    return get_runtime() if _configurable() else None
