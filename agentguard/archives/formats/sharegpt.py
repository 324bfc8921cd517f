"""ShareGPT conversations, as training sets keep them."""

import json
import re
from collections.abc import Iterator
from typing import Any

from agentguard.archives.base import Reader
from agentguard.messages import Call, Record, text_by_role, text_of
from agentguard.messages.quoting import quoted
from agentguard.messages.times import epoch

_ROLES = {
    **dict.fromkeys(("human", "user"), "user"),
    **dict.fromkeys(("gpt", "assistant", "chatgpt", "bing", "bard", "model", "function_call"), "assistant"),
    **dict.fromkeys(("observation", "tool", "function", "function_response", "tool_response"), "tool"),
    "system": "system",
}
_MEDIA_PLACEHOLDERS = re.compile(r"(?:\s*<(?:image|video|audio)>)+\s*")


class ShareGPT(Reader):
    """Reads conversations whose turns, under `conversations`, each have `from` and `value`."""

    name = "sharegpt"
    independent = True

    @staticmethod
    def detect(value: Any) -> bool:
        """Whether the value is a conversation that opens with such a turn."""
        return {"from", "value"} <= set(value["conversations"][0])

    def read(self, value: Any) -> Iterator[Record]:
        """A record for each turn. Results name no call, so they answer the latest calls in order."""
        session = self.session_name() if value.get("id") in (None, "") else str(value["id"])
        turns = value["conversations"]
        unanswered: list[str] = []
        for number, turn in enumerate(turns, self.offset + 1):
            speaker = str(turn["from"]).lower().replace("-", "_")
            if speaker not in _ROLES:
                self.skip(f"turn {number} is from {quoted(turn['from'])}, which is not a ShareGPT role")
                continue
            text = text_by_role(turn["value"], _ROLES[speaker])
            record = Record(_ROLES[speaker], text, f"m{number}", session, epoch(turn.get("timestamp")))
            # Training sets reuse an id for different conversations, such as several about one image.
            opening = text_of(turns[0].get("value"))[:200]
            record.key = f"{session}\0{number}\0{opening}\0{text}"
            if speaker == "function_call":
                record.content, record.tool_calls = "", _calls(turn["value"], record.id)
                unanswered = [call.id for call in record.tool_calls]
            elif record.role == "tool" and unanswered:
                record.tool_call_id = unanswered.pop(0)
            elif record.role == "user":
                record.machine = bool(_MEDIA_PLACEHOLDERS.fullmatch(text)) or text.startswith("<tool_response>")
            yield record


def _calls(value: Any, id: str) -> list[Call]:
    """The call or list of calls in a turn's value. Anything else becomes the input of one call."""
    try:
        calls = json.loads(value) if isinstance(value, str) else value
        if not isinstance(calls, list):
            calls = [calls]
        return [Call(call["name"], call.get("arguments"), f"{id}.{number}") for number, call in enumerate(calls)]
    except (ValueError, LookupError, TypeError):
        return [Call("function_call", {"input": value}, id)]
