"""The one sentence splitter."""

import re
from functools import cache

_ABBREVIATIONS = (r"e\.g\.", r"i\.e\.", r"\b[DM]r\.", r"\bMs\.", r"Mrs\.")


def split_sentences(line: str, *, endings: str = ".!?", lone_dot_is_word: bool = False) -> list[str]:
    """Splits a line at each space that follows the end of a sentence. An abbreviation such as "e.g." is no end.

    Args:
        line: One line of text.
        endings: The characters that end a sentence.
        lone_dot_is_word: Whether a dot that stands alone ends nothing, as in `git add . and commit`.

    Returns:
        The sentences, each with its closing punctuation. An empty line gives one empty sentence.
    """
    return _boundary(endings, lone_dot_is_word).split(line)


@cache
def _boundary(endings: str, lone_dot_is_word: bool) -> re.Pattern[str]:
    exceptions = list(_ABBREVIATIONS)
    if lone_dot_is_word:
        exceptions.append(r"\s\.")
    not_after = "".join(f"(?<!{exception})" for exception in exceptions)
    return re.compile(f"(?<=[{re.escape(endings)}]){not_after} ")
