"""Shows each fire to whoever watches the run: the graph's `custom` stream, and LangChain's callbacks."""

import logging

import msgspec
from langchain_core.callbacks import dispatch_custom_event
from langchain_core.runnables.config import var_child_runnable_config

from agentguard.fires import Fire
from agentguard.graph.watcher import outermost_stream_writer

NAME = "agentguard"  # The key in the stream, and the name of the callbacks' event.


def announce(fire: Fire) -> None:
    """Sends out the fire's record, as the log has it. Outside a run there is nobody to tell."""
    config = var_child_runnable_config.get() or {}
    if getattr(config.get("callbacks"), "parent_run_id", None) is None:
        return
    record = msgspec.json.decode(msgspec.json.encode(fire))
    try:
        if write := outermost_stream_writer():
            write({NAME: record})
        dispatch_custom_event(NAME, record)
    except Exception as error:  # A listener's fault must not undo the verdict.
        logging.getLogger("agentguard").error("agentguard: could not pass on a fire of %s: %r", fire.card, error)
