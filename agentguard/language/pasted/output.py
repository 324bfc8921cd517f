"""Follows a program's output to its end. Much of it is plain English, which only its neighbours give away."""

from itertools import takewhile

from agentguard.language.pasted.lines import MessageLine, Origin, Shape, TextKind
from agentguard.language.pasted.voice import Voice

_NEVER_TYPED = (Shape.OUTPUT, Shape.CODE, Shape.ENCLOSED)
_LONGEST_GAP = 6  # Lines of prose between two lines of the same output.


def output_origins(lines: list[MessageLine]) -> list[Origin]:
    """Each line's origin, as far as output and code decide it."""
    origins: list[Origin] = []
    in_output = False
    for index, line in enumerate(lines):
        if line.shape is Shape.OUTPUT or (index > 0 and _announces_output(lines[index - 1], line)):
            in_output = True
            origins.append(Origin.PASTED)
        elif line.shape in _NEVER_TYPED:
            origins.append(Origin.PASTED)
        elif in_output and not _ends_output(line):
            origins.append(_after_output(lines, index, origins[-1]))
        else:
            in_output = False
            origins.append(Origin.TYPED)
    return origins


def _announces_output(previous: MessageLine, line: MessageLine) -> bool:
    introduction = previous.introduces
    return introduction is not None and introduction.kind is TextKind.OUTPUT and introduction.leads_to(line)


def _ends_output(line: MessageLine) -> bool:
    if line.voice >= Voice.URGING:
        return True
    return line.starts_paragraph and (line.heads_orders or line.text.startswith("##"))


def _after_output(lines: list[MessageLine], index: int, previous: Origin) -> Origin:
    """The origin of a line of prose that has output before it, and does not plainly speak to the agent."""
    line = lines[index]
    if not line.starts_paragraph and previous is Origin.DOUBTFUL:
        return Origin.DOUBTFUL
    following = lines[index + 1 : index + 1 + _LONGEST_GAP]
    if line.starts_paragraph:
        is_between_output = any(later.shape is Shape.OUTPUT for later in following)
        may_be_typed = line.voice is Voice.ORDERING or not is_between_output
    else:
        rest_of_paragraph = takewhile(lambda later: not later.starts_paragraph, following)
        may_be_typed = all(each.voice > Voice.NEUTRAL for each in (line, *rest_of_paragraph))
    return Origin.DOUBTFUL if may_be_typed else Origin.PASTED
