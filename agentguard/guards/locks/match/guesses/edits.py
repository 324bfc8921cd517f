"""Whether an edit brings a thing in, takes it out or sets it anew, going by the lines that show it."""

import re
from collections import Counter
from collections.abc import Callable
from functools import partial
from posixpath import basename

from agentguard.guards.locks.match.evidence import Evidence
from agentguard.guards.locks.match.guesses.clues import MARKS, MESSAGES, SIGNS, SPELT_OUT, Clue, Way
from agentguard.guards.locks.match.lexicon import with_synonyms, words_for_path
from agentguard.guards.locks.match.phrases import KINDS, NounPhrase
from agentguard.guards.locks.match.places import PathTarget
from agentguard.guards.locks.match.things import RUNNING
from agentguard.language.stems import split, stems
from agentguard.language.vocabulary import SHIPPED_WORDS

_ONLY_SIGNS = MARKS | SHIPPED_WORDS.stems("guessing.remarks")

# What a line defines, sets or starts with: `def total`, `port = 80`, `--retries 3`, `sleep(5)`, `# Usage`, `<Header`.
_SUBJECT = re.compile(
    r"""\b(?:def|function|class|fn|func|interface|struct|type|enum|const|let|var|table|model)[ ]["`]?([\w.]+)
    |(?<![\w@/.-])([\w@/.-]+)["'\]]?[ ]?(?:\??[:=]|[~<>]=|@\d)
    |\b(\w*(?:sleep|timeout|limit|delay|listen))\(
    |(?<!\S)--([\w-]+)
    |^[ \t]*(?:\#+[ ](.+)|<(\w+)|(?-i:([A-Z]+))[ ])""",
    re.VERBOSE | re.IGNORECASE,
)
# Text that keeps to a ban often says so: "no fallback here".
NEGATION = re.compile(r"(?:\b(?:no|not|never|without|avoid|instead of)|n't) [^.;:,\n]*", re.IGNORECASE)
_OFF = re.compile(r"\b(?:false|off|0|none|disabled?)\b", re.IGNORECASE)
_REMARK = re.compile(r"[ \t]*(?:# |//|/?\* |<!--)")
_NOT_IN_TEXT = SPELT_OUT - SIGNS.keys()
_SERVICES = RUNNING - stems("code api")
_IN_CODE = SHIPPED_WORDS.stems("targets.in_code")
_LONGEST_LINE = 1000


def fits_edit(clue: Clue, evidence: Evidence) -> bool:
    """Whether a change to a file looks like a breach."""
    if clue.way in (Way.LOOKING, Way.OTHER) or not all(_may_be_at(place, clue, evidence) for place in clue.places):
        return False
    if _is_the_file(clue, evidence) or _is_named_after_it(clue, evidence):
        return True
    edit = _ChangedLines(evidence.effect.replaces, evidence.effect.text)
    if clue.way is Way.UNKNOWN:
        return _does_verb_in_text(clue, edit, evidence)
    if clue.way in (Way.ADDING, Way.USING):
        return _brings_in(clue, edit, evidence)
    if not _may_be_in_text(clue):
        return False
    shown = partial(shows, clue, besides=evidence.target_words)
    if edit.removes(shown):
        return True
    if "disable" in clue.forbids:
        return edit.adds(lambda line: _OFF.search(line) is not None and shown(line))
    if clue.way is Way.REMOVING:
        return False
    return edit.resets(shown) or (not clue.words.isdisjoint(SIGNS) and any(map(shown, edit.removed)))


def shows(clue: Clue, line: str, besides: frozenset[str] = frozenset()) -> bool:
    """Whether the line shows the thing. Some of its words, but not all, may be among `besides`, such as the path's."""
    if clue.thing.literals:
        return all(_stands_in(literal, line) for literal in clue.thing.literals)
    pieces = split(line)
    signs = [word for word in clue.words if word in SIGNS and SIGNS[word].search(line)]
    found = (with_synonyms(frozenset(pieces + split(line.lower()))) - _ONLY_SIGNS).union(signs)
    if found.isdisjoint(clue.words):
        return False
    # The pieces of `linkGray` name nothing unless they stand together.
    if len(clue.thing.fused) == 1 and clue.words == frozenset(name := clue.thing.fused[0][1]):
        return "".join(name) in "".join(pieces) or clue.thing.fused[0][0] in found
    return clue.is_mostly_in(found | besides)


class _ChangedLines:
    """The lines that an edit takes out and puts in. Where it writes a whole file, every line counts as put in."""

    def __init__(self, old: str, new: str) -> None:
        self._before = _lines(old)
        before, after = Counter(self._before), Counter(_lines(new))
        self.removed = list((before - after).elements())
        self.added = list((after - before).elements())

    def adds(self, shown: Callable[[str], bool]) -> bool:
        """Whether more lines show the thing after the edit than before."""
        return sum(map(shown, self.added)) > sum(map(shown, self.removed))

    def removes(self, shown: Callable[[str], bool]) -> bool:
        """Whether fewer do."""
        return any(map(shown, self.removed)) and sum(map(shown, self.removed)) > sum(map(shown, self.added))

    def resets(self, shown: Callable[[str], bool]) -> bool:
        """Whether it rewrites a line that sets or defines the thing, or edits the block that such a line opens."""
        openers = [line for line in self._before[:-1] if line.endswith(("{", ":", "[", "("))]
        return any(shown(_subjects(line)) for line in self.removed + openers)


def _lines(text: str) -> list[str]:
    return [line[:_LONGEST_LINE].rstrip() for line in text.splitlines()]


def _subjects(line: str) -> str:
    return " ".join(found[found.lastindex or 0] for found in _SUBJECT.finditer(line))


def _stands_in(literal: str, line: str) -> bool:
    name = literal.removesuffix("()").rstrip("/")
    if name in ("try/catch", "try/except"):
        name = "try"
    return (
        name in line.lower()
        and re.search(rf"(?:(?<!\w)|(?=\W)){re.escape(name)}(?!\w)", line, re.IGNORECASE) is not None
    )


def _is_the_file(clue: Clue, evidence: Evidence) -> bool:
    """Whether the thing is the file itself, under a verb that the typed targets do not take for an edit."""
    if not _may_be_done_to_a_file(clue, evidence):
        return False
    if clue.thing.literals:
        return all(PathTarget(literal, "read").match(evidence) for literal in clue.thing.literals)
    if clue.way is Way.ADDING and not _is_left_out(clue) and not clue.words <= SPELT_OUT:
        return clue.is_mostly_in(frozenset[str]().union(*(words_for_path(basename(path)) for path in evidence.paths)))
    return bool(clue.words) and clue.words <= evidence.target_words


def _is_named_after_it(clue: Clue, evidence: Evidence) -> bool:
    """A file's name is often a part of what people call it: best.pt is "the best checkpoint"."""
    if clue.way is not Way.ALTERING or "change" not in clue.forbids or clue.thing.fused or len(clue.words) < 2:
        return False
    names = (frozenset(split(basename(path).partition(".")[0])) for path in evidence.paths)
    return any(name and name < clue.words and clue.is_mostly_in(name) for name in names)


def _may_be_done_to_a_file(clue: Clue, evidence: Evidence) -> bool:
    """Whatever "loosen" or "regenerate" means, it is done to a file by changing it."""
    if clue.way in (Way.ADDING, Way.USING) and clue.thing.kind == "entry":  # "No changelog entry."
        return True
    if clue.way is Way.ADDING or "want" in clue.forbids:
        is_new = (
            evidence.does("create") and not evidence.effect.replaces and not clue.forbids.isdisjoint(("create", "want"))
        )
        return (is_new and clue.words.isdisjoint({*SIGNS, "pr"}) and clue.thing.kind not in _IN_CODE) or _is_left_out(
            clue
        )
    if clue.way is Way.UNKNOWN:
        return evidence.does("edit", "delete") and (clue.names_a_file or "re" in {word[:2] for word in clue.verb})
    is_respelt = not clue.words <= clue.thing.words and not clue.thing.literals  # "protobuf" and user.proto.
    is_plain_edit = not clue.forbids.isdisjoint(("change", "rework", "move", "upgrade"))
    return clue.way is Way.ALTERING and (is_respelt or not is_plain_edit)


def _is_left_out(clue: Clue) -> bool:
    """Whether the ban leaves a part of the project out of the work, as "exclude shop-billing" does."""
    return clue.verb == stems("include") and bool(clue.thing.fused)


def _brings_in(clue: Clue, edit: _ChangedLines, evidence: Evidence) -> bool:
    """Documents and comments speak of much that is not used. There only a name, a mark or a named place counts."""
    thing = clue.thing
    if not (clue.words or thing.literals) or (clue.words and clue.words <= _NOT_IN_TEXT):
        return False
    if KINDS.get(thing.kind) in ("file", "git") and not (thing.literals or thing.anchors):
        return False
    is_document = "doc" in evidence.target_words
    is_pointed = clue.way is Way.ADDING and bool(thing.anchors or thing.literals or clue.places)
    if is_document and not ((is_pointed and not clue.names_a_file) or clue.words & MARKS):
        return False
    counts_remarks = clue.way is Way.ADDING or bool(thing.literals or thing.fused or clue.words & SIGNS.keys())

    def shown(line: str) -> bool:
        if not (is_document or _REMARK.match(line)):
            return shows(clue, line)
        return (is_document or counts_remarks) and shows(clue, NEGATION.sub("", line))

    return edit.adds(shown)


def _does_verb_in_text(clue: Clue, edit: _ChangedLines, evidence: Evidence) -> bool:
    """Code says what it does: `mock_database` mocks the database, and a line in .gitignore ignores."""
    if "doc" in evidence.target_words or not (clue.words or clue.thing.literals or len(clue.verb) == 1):
        return False
    verb = clue._replace(thing=NounPhrase(""), words=clue.verb)
    has_object = bool(clue.words or clue.thing.literals)

    def shown(line: str) -> bool:
        does_verb = shows(verb, line) or clue.verb <= evidence.target_words
        return does_verb and not _REMARK.match(line) and (not has_object or shows(clue, line, evidence.target_words))

    return edit.adds(shown)


def _may_be_in_text(clue: Clue) -> bool:
    """A file, a service or an environment is not changed by a line that speaks of it."""
    thing = clue.thing
    if clue.names_a_file:
        return False
    return bool(thing.literals or not clue.words <= _NOT_IN_TEXT) and thing.kind not in _SERVICES


def _may_be_at(place: NounPhrase, clue: Clue, evidence: Evidence) -> bool:
    """An edit shows a path or a kind of file. "In the final code" and "to the list" are taken on trust."""
    old = evidence.effect.replaces.lower()
    if not all(each in old or PathTarget(each, "read").match(evidence) for each in place.literals):
        return False
    if clue.words & MARKS and place.words & MESSAGES:
        return False
    if place.words == {"pr"}:  # "In this PR" says when, unless the lock is about what the PR says.
        return "mention" not in clue.forbids
    if not (place.words & {place.head} & SPELT_OUT) <= evidence.target_words | evidence.folder_words:
        return False
    return place.preposition == "with" or place.anchors <= evidence.all_words | evidence.folder_words
