"""Tells the lines that an operator typed from those that they pasted, by markers and never by length.

    markup          takes out what is fenced or tagged
    lines           gives each line its shape: prose, a heading, a program's output...
    introductions   finds the words that announce a paste
    voice           judges how much a line sounds like somebody talking to an agent
    output          follows a program's output to its end
    documents       follows a document or somebody's message to its end

Output and documents are followed separately, and a line gets the less trusted of their two answers.
"""

from collections.abc import Iterator

from agentguard.language.pasted.documents import document_origins
from agentguard.language.pasted.introductions import with_introductions
from agentguard.language.pasted.lines import Origin, is_prose, shaped_lines
from agentguard.language.pasted.output import output_origins

__all__ = ["Origin", "own_lines"]


def own_lines(text: str) -> Iterator[tuple[str, Origin]]:
    """The lines of a message that are `TYPED` or `DOUBTFUL`, in order. Lines that an editor wrapped are joined.

    Args:
        text: A message that has been through `markup.without_enclosed`.
    """
    if "\n" not in text and ": " not in text and is_prose(text):
        yield text, Origin.TYPED
        return
    lines = with_introductions(shaped_lines(text))
    by_output = output_origins(lines)
    for line, origin in zip(lines, map(min, by_output, document_origins(lines, by_output)), strict=True):
        if origin is not Origin.PASTED:
            yield line.text, origin
