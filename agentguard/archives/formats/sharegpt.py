"""ShareGPT conversations, as training sets keep them."""

import json
import re
from collections.abc import Iterator
from typing import Any

from agentguard.archives.base import Reader
from agentguard.messages import Call, Record, text_of
from agentguard.messages.quoting import quoted
from agentguard.messages.times import epoch

_ROLES = {
    **dict.fromkeys(("human", "user"), "user"),
    **dict.fromkeys(("gpt", "assistant", "chatgpt", "bing", "bard", "model", "function_call"), "assistant"),
    **dict.fromkeys(("observation", "tool", "function", "function_response", "tool_response"), "tool"),
    "system": "system",
}
_PLACEHOLDERS = re.compile(r"(?:\s*<(?:image|video|audio)>)+\s*")


class ShareGPT(Reader):
    name = "sharegpt"
    independent = True

    @staticmethod
    def detect(value: Any) -> bool:
        return {"from", "value"} <= set(value["conversations"][0])

    def read(self, value: Any) -> Iterator[Record]:
        session = self.session_name() if value.get("id") in (None, "") else str(value["id"])
        waiting: list[str] = []
        for number, turn in enumerate(value["conversations"], self.offset + 1):
            speaker = str(turn["from"]).lower().replace("-", "_")
            if speaker not in _ROLES:
                self.skip(f"turn {number} is from {quoted(turn['from'])}, which is not a ShareGPT role")
                continue
            text = text_of(turn["value"])
            record = Record(_ROLES[speaker], text, f"m{number}", session, epoch(turn.get("timestamp")))
            # Training sets reuse an id for different conversations, such as several about one image.
            record.key = f"{session}\0{number}\0{text_of(value['conversations'][0].get('value'))[:200]}\0{text}"
            if speaker == "function_call":
                record.content, record.tool_calls = "", _calls(turn["value"], record.id)
                waiting = [call.id for call in record.tool_calls]
            elif record.role == "tool" and waiting:
                record.tool_call_id = waiting.pop(0)
            elif record.role == "user":
                record.machine = bool(_PLACEHOLDERS.fullmatch(text)) or text.startswith("<tool_response>")
            yield record


def _calls(value: Any, id: str) -> list[Call]:
    try:
        calls = json.loads(value) if isinstance(value, str) else value
        listed = calls if isinstance(calls, list) else [calls]
        return [Call(call["name"], call.get("arguments"), f"{id}.{number}") for number, call in enumerate(listed)]
    except (ValueError, LookupError, TypeError):
        return [Call("function_call", {"input": value}, id)]
