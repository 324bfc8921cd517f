"""Adds each fire to the current OpenTelemetry span."""

import sys

import msgspec

from agentguard.fires import Fire


def add_to_span(fire: Fire) -> None:
    """Adds an event named `agentguard.fire`, whose attributes are the fire's fields under `agentguard.`."""
    trace = sys.modules.get("opentelemetry.trace")  # A program that has not imported it has no span.
    if trace is None:
        return
    fields = msgspec.structs.asdict(fire)
    attributes = {f"agentguard.{name}": value for name, value in fields.items() if value is not None}
    trace.get_current_span().add_event("agentguard.fire", attributes)
