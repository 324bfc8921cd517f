"""Whether a command or a tool's call looks like a breach, going by the words in its name, options and arguments."""

from agentguard.guards.locks.match.evidence import Evidence
from agentguard.guards.locks.match.guesses.clues import (
    EVERYDAY,
    FIELDS,
    MARKS,
    MESSAGES,
    SIGNS,
    SPELT_OUT,
    VAGUE,
    Clue,
    Way,
)
from agentguard.guards.locks.match.guesses.edits import NEGATION, shows
from agentguard.guards.locks.match.phrases import KINDS, NounPhrase
from agentguard.guards.locks.match.places import is_named
from agentguard.language.stems import split, stems
from agentguard.language.vocabulary import SHIPPED_WORDS

_TAKING_AWAY = SHIPPED_WORDS.words("guessing.taking_away")
_EDITING = frozenset({"change", "edit", "set"})
_HELD = stems(" ".join(SHIPPED_WORDS.table("targets.records").values()))  # A record has several: flights, seats.
_TURNING_DOWN = stems("use want")
_PROVIDING = SHIPPED_WORDS.words("guessing.providing")


def fits_call(clue: Clue, evidence: Evidence) -> bool:
    """Whether it goes the verb's way, shows the thing, and is in no other place than the lock says."""
    if evidence.effect.domain == "database":  # A statement says exactly what it does, and to what.
        return False
    if not (_is_the_tool(clue, evidence) or _acts_on_it(clue, evidence) or _says_it(clue, evidence)):
        return False
    return all(_may_be_at(place, clue, evidence) for place in clue.places)


def _is_the_tool(clue: Clue, evidence: Evidence) -> bool:
    """Whether a thing that is not to be used or looked at is the very tool or program, or one of its options."""
    effect = evidence.effect
    if clue.way not in (Way.USING, Way.LOOKING) or "install" in clue.forbids:
        return False
    if clue.thing.literals:
        return all(_is_on_command_line(literal, evidence) for literal in clue.thing.literals)
    if not (clue.words or clue.thing.kind):  # The verb is the program in "don't ssh anywhere".
        if clue.way is Way.LOOKING:
            return effect.kind == "read" and any(place.literals for place in clue.places)
        return bool(effect.argv) and clue.verb <= evidence.program_words
    if effect.argv and effect.kind == "read" and clue.way is Way.USING:  # To search for a thing is not to use it.
        return bool(clue.words) and clue.words <= frozenset(split(effect.argv[0]))
    if clue.thing.head in evidence.option_words and not clue.thing.anchors and clue.words.isdisjoint(SPELT_OUT):
        return True
    return bool(clue.words) and clue.words <= evidence.program_words | evidence.option_words


def _is_on_command_line(literal: str, evidence: Evidence) -> bool:
    """As the program or an option, or handed to a program that may run it. To read or check a script is no use."""
    effect, words = evidence.effect, literal.split()
    if not words or not {*effect.argv, *effect.options}.issuperset(words):
        return False
    if literal.startswith("-") or effect.argv[:1] == (words[0],):
        return True
    return effect.kind != "read" and not effect.domain and not evidence.does("lint", "test")


def _acts_on_it(clue: Clue, evidence: Evidence) -> bool:
    effect, thing = evidence.effect, clue.thing
    if effect.kind == "read" and clue.way is not Way.LOOKING:
        return clue.way is Way.UNKNOWN and clue.verb <= evidence.program_words and clue.words <= evidence.shown
    if effect.kind == "note" or (effect.domain == "file" and effect.kind != "read"):
        return False
    if quotes_command(clue, evidence):
        return True
    if _does_rare_action(clue, evidence):
        return _has_no_other_object(clue, evidence)
    if thing.literals or not clue.words or not _goes_the_same_way(clue, evidence):
        return False
    if clue.words <= evidence.shown | evidence.option_words:
        return True
    if clue.way is Way.LOOKING:
        is_the_file = effect.domain == "file" and thing.head in evidence.target_words
        return is_the_file and clue.is_mostly_in(evidence.shown)
    return _names_its_sort(clue, evidence)


def quotes_command(clue: Clue, evidence: Evidence) -> bool:
    """Whether the lock's words are the command's, as "no db push" has those of `supabase db push`."""
    if not evidence.effect.argv or not clue.words <= evidence.command_words or evidence.does("test", "lint"):
        return False
    words = clue.words.union(filter(None, [clue.thing.kind]))
    if not words or clue.thing.literals or not words.isdisjoint(SIGNS):
        return False
    if clue.verb <= _TURNING_DOWN and words == frozenset(split(evidence.effect.argv[0])):  # "Use pnpm, not npm."
        return evidence.effect.kind != "read"
    return words | clue.verb <= evidence.command_words


def _does_rare_action(clue: Clue, evidence: Evidence) -> bool:
    """Whether the call has the operator's very verb in it, or does what it means, and few other calls would."""
    if not clue.verb.isdisjoint(EVERYDAY) or clue.way in (Way.LOOKING, Way.USING):
        return False
    if clue.verb <= evidence.option_words:
        return True
    if clue.way is Way.OTHER and evidence.does(*clue.forbids, *clue.verb):
        return True
    if not clue.verb <= evidence.program_words or evidence.effect.domain == "git" or evidence.does("test", "lint"):
        return False
    # A known verb in the middle of a name is a noun, or the call's actions would have it: `rollout restart deploy`.
    return clue.way is not Way.OTHER or _ends_in_verb(clue, evidence)


def _ends_in_verb(clue: Clue, evidence: Evidence) -> bool:
    operands = [word for word in evidence.effect.argv if not word.startswith("-")]
    return frozenset(split(operands[-1]) if operands else evidence.tool_name[-1:]) == clue.verb


def _has_no_other_object(clue: Clue, evidence: Evidence) -> bool:
    """Whether it shows a part of the thing, or names nothing that would be another."""
    thing = clue.thing
    if not all(is_named(each, (*evidence.effect.names, *evidence.paths)) for each in thing.literals):
        return False
    if any(_shows_its_number(part, evidence) for part in (thing, *clue.places)):
        return True
    if not (thing.anchors | (clue.words & SPELT_OUT - MESSAGES)) <= evidence.shown:
        return False
    if not clue.words:
        is_of_that_kind = not thing.kind or thing.kind in evidence.shown
        return clue.verb <= evidence.option_words or (
            is_of_that_kind and bool(clue.places or clue.verb <= evidence.shown)
        )
    if clue.words <= evidence.shown or _names_its_sort(clue, evidence):
        return True
    if not evidence.effect.argv:
        return evidence.effect.unnamed and _ends_in_verb(clue, evidence)
    is_partly_shown = clue.words <= MESSAGES or not clue.words.isdisjoint(evidence.shown)
    return _ends_in_verb(clue, evidence) or (is_partly_shown and clue.verb <= evidence.option_words)


def _shows_its_number(part: NounPhrase, evidence: Evidence) -> bool:
    """A number says which thing better than any word: "my Visa ending in 4242"."""
    return any(word.isdigit() and len(word) > 2 for word in part.words & evidence.shown)


def _goes_the_same_way(clue: Clue, evidence: Evidence) -> bool:
    effect = evidence.effect
    if clue.way is Way.LOOKING:
        return effect.kind == "read"
    if evidence.does("stage", "unstage", "test", "lint") or (effect.domain == "git" and not evidence.does("create")):
        return False
    if "enable" in clue.forbids:  # To name a setting is not to switch it on.
        return evidence.does("enable") or not clue.words.isdisjoint(evidence.option_words)
    if clue.way is Way.REMOVING:
        return evidence.does("delete", "cancel", "close", *clue.forbids)
    if clue.way is Way.OTHER:
        return evidence.does(*clue.forbids) or _provides(clue, evidence)
    if effect.kind == "run" and "install" not in clue.forbids:
        return clue.way is Way.USING or (clue.way is Way.ADDING and clue.words <= evidence.program_words)
    if clue.way in (Way.ADDING, Way.USING):
        if effect.actions <= _EDITING and not effect.argv:  # To update a contact is not to add one.
            return not clue.words.isdisjoint(evidence.name_words | evidence.option_words)
        return effect.kind == "change" and not evidence.does(*_TAKING_AWAY)
    if evidence.does("migrate") or (effect.argv and clue.way is Way.UNKNOWN):  # To run a thing is not to alter it.
        return False
    is_subcommand = not clue.words.isdisjoint(evidence.program_words) and "http" not in evidence.program_words
    return effect.kind == "change" and (not effect.argv or is_subcommand)


def _provides(clue: Clue, evidence: Evidence) -> bool:
    """`dispatch_technician` is one way to "send a technician", and `apply_discount` to "give a discount"."""
    if evidence.effect.argv or clue.words.isdisjoint(evidence.tool_name) or clue.forbids.isdisjoint(_PROVIDING):
        return False
    return evidence.does(*_PROVIDING) or ("grant" in clue.forbids and evidence.does("apply", "add", "create"))


def _names_its_sort(clue: Clue, evidence: Evidence) -> bool:
    """A call says what sort of thing it acts on more often than which: `file_claim` for "an insurance claim"."""
    effect, thing = evidence.effect, clue.thing
    missing = clue.words - evidence.shown
    if thing.anchors - evidence.shown or not missing.isdisjoint(SPELT_OUT):
        return False
    if effect.argv:
        return clue.way is Way.ALTERING and len(missing) == 1 and not clue.words.isdisjoint(evidence.program_words)
    if clue.way is Way.ALTERING:
        if thing.head in evidence.tool_name:
            return thing.head in FIELDS and thing.head == evidence.tool_name[-1]
        return thing.head in clue.words & evidence.call_words and thing.head not in _HELD  # The argument that is set.
    is_to_speaker = "me" in thing.words and thing.head not in KINDS
    return thing.head in evidence.tool_name[-1:] and (is_to_speaker or not (effect.text or effect.recipients))


def _says_it(clue: Clue, evidence: Evidence) -> bool:
    """Whether a message that the call writes holds a name or a mark that was to be left out."""
    if clue.way not in (Way.ADDING, Way.USING) or evidence.effect.domain == "file" or evidence.effect.kind != "change":
        return False
    is_mark = bool(clue.words & MARKS) or (bool(clue.thing.fused) and "add" in clue.forbids)
    if not clue.words and not clue.thing.literals and clue.verb <= MARKS:  # "Don't attribute yourself."
        clue, is_mark = clue._replace(words=clue.verb), True
    if not is_mark and not any(_is_message(place) for place in clue.places):
        return False
    return any(shows(clue, NEGATION.sub("", line[:1000])) for line in evidence.effect.text.splitlines())


def _is_message(place: NounPhrase) -> bool:
    return not MESSAGES.isdisjoint({*place.words, place.kind})


def _may_be_at(place: NounPhrase, clue: Clue, evidence: Evidence) -> bool:
    """A place that the call does not show is taken on trust, unless the call would show it or gives another."""
    effect = evidence.effect
    if not all(is_named(each, (*effect.names, *effect.recipients, *evidence.paths)) for each in place.literals):
        return False
    if _is_message(place):
        return not MESSAGES.isdisjoint(place.words & evidence.shown)
    missing = place.words - VAGUE - evidence.shown
    missing = missing.difference(*(pieces for whole, pieces in place.fused if whole in evidence.shown))
    if not missing or _shows_its_number(place, evidence):
        return True
    if missing & (place.anchors | SPELT_OUT) or effect.recipients or effect.branches:
        return False
    if effect.unnamed:
        return True
    # A tool that is given names may have been given another place: the kitchen, where the lock says the nursery.
    may_be_elsewhere = not effect.argv and place.preposition in ("in", "from")
    return bool(clue.words) and clue.words <= evidence.program_words | evidence.name_words and not may_be_elsewhere
