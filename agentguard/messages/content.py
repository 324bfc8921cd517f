"""A message's content, which may be a string, a content block or a list of blocks."""

import json
from typing import Any

# The types of block that hold a message's own words. Any other is something sent along with them.
_WORD_BLOCKS = ("text", "input_text", "Text", None)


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


def text_by_role(content: Any, role: str) -> str:
    """The text of a message with this role. A user's leaves out attached documents and tools' results."""
    if type(content) is str:
        return content
    if role != "user":
        return text_of(content)
    if isinstance(content, list):
        return text_of([block for block in content if not is_attached(block)])
    return "" if is_attached(content) else text_of(content)


def is_attached(block: Any) -> bool:
    """Whether a block is something sent with a message, such as a file, and not the sender's words."""
    return isinstance(block, dict) and (block.get("type") not in _WORD_BLOCKS or "mime_type" in block)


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
