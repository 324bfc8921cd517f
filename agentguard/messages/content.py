"""A message's content, which may be a string, a content block or a list of blocks."""

import json
from typing import Any


def text_of(content: Any) -> str:
    """The text in a message's content. Blocks without text, such as images, are left out."""
    if type(content) is str:
        return content
    if content is None:
        return ""
    if isinstance(content, list):
        return "\n".join([text for text in map(_block_text, content) if isinstance(text, str)])
    if not isinstance(content, dict):
        return str(content)
    if "type" not in content and _block_text(content) is None:  # Not a block: a tool's result, left as an object.
        return json.dumps(content, ensure_ascii=False, default=str)
    return text_of([content])


def with_text(content: Any, text: str) -> Any:
    """A copy of the content with `text` after it: as one more block if it is a list, or else as a paragraph."""
    if isinstance(content, list):
        return [*content, {"type": "text", "text": text}]
    if not content:
        return text
    return f"{text_of(content)}\n\n{text}"


def _block_text(block: Any) -> Any:
    if not isinstance(block, dict):
        return block
    if "text" not in block and block.get("type") == "text":
        return block.get("value")
    text = block.get("text")
    if isinstance(text, dict):  # OpenAI's Assistants API.
        return text.get("value")
    return text
