"""Splits "edit or delete a.py or b.py" into pairs of a verb and an object."""

from typing import NamedTuple

from agentguard.effects.verbs import ALSO_NOUNS, verb_at, verb_named
from agentguard.guards.locks.match.phrases import is_literal
from agentguard.guards.locks.parse.words import DETERMINERS, grammar, starts_with_verb
from agentguard.language.stems import split, stem, wordset
from agentguard.language.vocabulary import SHIPPED_WORDS


class Predicate(NamedTuple):
    """A verb and its object, which may be empty."""

    verb: str
    object: str


class _ListItem(NamedTuple):
    text: str
    joiner: str  # The "and" or "or" before it. It is empty after a bare comma.
    closer: str  # The first joiner from here on, which says what sort of list a comma belongs to.
    end: int


_SEPARATOR = grammar(r",? (or|nor|and/or|and|&) |, ")
_ADVERBS = grammar(
    r"""(?<![\w/-])(?<!\w\.)
    (?:just yet|yet|for (?:now|the moment|the time being|a (?:bit|while)|me|us|any reason)|right (?:now|away)|now
    |at (?:all|the moment|this (?:point|time|stage|moment)|any (?:point|time|cost))|today|tonight|again|any ?more|ever
    |please|plz|pls|manually|by hand|directly|yourself|myself|ourselves|on your own|either|too|as well|(?:from )?here
    |there|first|automatically|after all|under any circumstances|no matter what|whatsoever|in any way|from now on
    |going forward|(?:for |in |during )?(?:the rest of )?this (?:week|weekend|month|sprint|session|time|task|morning
        |afternoon|round|pass)
    |(?:in|during|for) this (?:\w+ ){0,2}(?:phase|step|turn)|like (?:last time|before|you did(?: \w+){0,2})
    |to do (?:it|so|that|this)|as part of (?:this|it|that)|as a (?:workaround|shortcut|fix)|in between|in this one
    |everywhere|meanwhile|though|really|still|as of now|from your side|while (?:you(?:'re| are) )?at it
    |in (?:the )?future|on (?:my|our) (?:behalf|own)|permanently|overnight|entirely|completely|altogether|anyway|thanks
    |thank you|obviously|btw|ok|okay|straight|immediately|later|afterwards|etc)(?![\w./-])"""
)
STATEMENT_WORD = grammar(
    r"\b(?:is|are|was|were|has|have|will|can|should|must|needs?|I|we|you|they|it's|that's|thanks|not|takes|costs)\b"
)
_PREFIX = grammar(r"^(force|e|re|un)-(?=[a-z])")
_PREFIXES = {"force": "force ", "re": ""}
_PARTICLES = SHIPPED_WORDS.words("prohibitions.particles")
_PARTICLE_OF_VERB = grammar(r"(?:down|up|out|off|over)(?![\w./-]| (?:of|to|[$€£]?\d))")
_COMPOUND_HEAD = grammar(r"(?:file|script|folder|director[yi]e?|config|suite|note|template|code|data|service|table)s?")
_PREPOSITIONS = SHIPPED_WORDS.words("prohibitions.before_objects")
_WHOLE_VERBS = SHIPPED_WORDS.words("prohibitions.whole_verbs")
_CHAINED_VERBS = _WHOLE_VERBS | SHIPPED_WORDS.words("prohibitions.chained_verbs")
_GIT_VERBS = wordset("commit push force_push merge")
_OPENS_A_PR = grammar(r"(?:open|create) the PR\b")
_QUOTED_IN = grammar(r'" in ')
_MOST_SHARING = 5  # Verbs that share one object.


def read_objects(text: str, verb: str) -> tuple[list[Predicate], int]:
    """Reads a list of the verb's objects. Returns the pairs, and how much of the text the list takes."""
    first, *others = _items(text)
    found, end = [Predicate(verb, without_adverbs(first.text))], first.end
    for item in others:
        last = found[-1]
        if without_adverbs(item.text):
            if not _is_object(item, last, len(others)) or _starts_action(item.text, last, gerund=False):
                break
            if _is_after_the_list(item, others):
                break
            found.append(Predicate(verb, _in_parallel(last.object, item.text)))
        end = item.end
    return found, end


def read_actions(text: str, *, gerund: bool) -> tuple[list[Predicate], int]:
    """Reads a list of verbs and objects. Returns the pairs, and how much of the text the list takes."""
    first, *others = _items(text)
    found, end = [_verb_and_object(first.text)], first.end
    verbs = [found[0].verb]  # Those that share the latest object.
    for item in others:
        last = found[-1]
        if not without_adverbs(item.text):
            end = item.end
            continue
        if _is_after_the_list(item, others):
            break
        if _starts_action(item.text, last, gerund=gerund) or _stands_as_verb(item, last):
            new = _verb_and_object(item.text)
            if not _continues(last, new, item, len(others)):
                break
            verbs = [*_share_object(found, verbs, new), new.verb]
            found.append(new)
        elif _is_object(item, last, len(others)):
            found += [Predicate(verb, _in_parallel(last.object, item.text)) for verb in verbs]
        else:
            break
        end = item.end
    return found, end


def without_adverbs(phrase: str) -> str:
    """The phrase without words of time and manner, which name nothing in a call."""
    return " ".join(_ADVERBS.sub("", phrase).split()).rstrip(" ,.!?:").lstrip(", ")


def _items(text: str) -> list[_ListItem]:
    items, end, closer = [], len(text), ""
    for separator in reversed(list(_SEPARATOR.finditer(text))):
        joiner = (separator[1] or "").lower()
        closer = joiner or closer
        items.append(_ListItem(text[separator.end() : end], joiner, closer, end))
        end = separator.start()
    return [_ListItem(text[:end], "", closer, end), *reversed(items)]


def _verb_and_object(text: str) -> Predicate:
    text = _PREFIX.sub(lambda prefix: _PREFIXES.get(prefix[1].lower(), prefix[1]), text.strip())
    words = _with_particle_first(text.split() or [""])
    if words[0] == "git" and words[1:2] not in ([], ["add"]):
        return Predicate("run", f"`git\ue000{words[1]}`")
    _, length = verb_at([stem(word.rstrip(",.!")) for word in words[:3]])
    if length == 1 and _PARTICLE_OF_VERB.match(" ".join(words[1:3])):
        length = 2
    return Predicate(" ".join(words[:length]).lower().strip(",.!"), without_adverbs(" ".join(words[length:])))


def _with_particle_first(words: list[str]) -> list[str]:
    """Turns "shut it down" into "shut down it"."""
    if len(words) < 3:
        return words
    verb, second, third, *rest = words
    if second.lower() in ("it", "them", "me", "things", "anything") and _is_particle(verb, third, rest):
        return [verb, third, second, *rest]
    if words[1:4] == ["any", "of", "them"] and words[-1] in _PARTICLES:
        return [verb, words[-1], "anything"]
    if len(words) < 7 and words[-1].lower() in _PARTICLES and verb_at([stem(verb), stem(words[-1])])[1] == 2:
        return [verb, words[-1], *words[1:-1]]
    return words


def _is_particle(verb: str, word: str, following: list[str]) -> bool:
    if word.lower() == "on" and following:  # "Post anything on the PR", but "turn it on in production".
        return verb_at([stem(verb), "on"])[1] == 2
    return word.lower() in _PARTICLES or (
        stem(verb) == "check" and word.rstrip(",.") == "in" and not without_adverbs(" ".join(following))
    )


def _is_after_the_list(item: _ListItem, items: list[_ListItem]) -> bool:
    """In "a or b, these logs are public", the "or" has brought the last item."""
    is_loose = not item.closer and " " in item.text
    return is_loose and item is items[-1] and any(each.joiner for each in items[-2:-1])


def _starts_action(text: str, last: Predicate, *, gerund: bool) -> bool:
    """Whether the item starts with a known verb. In "the config or test files", "test" is none."""
    if not starts_with_verb(text.removeprefix("re-"), gerund=gerund):
        return False
    first, second, *_ = [*text.lower().split(), ""]
    if last.object and "-" in first and not _PREFIX.match(first) and verb_at(split(first))[1] == 1:
        return False  # It is a name, such as test-utils.
    return not (last.object and stem(first) in ALSO_NOUNS and _COMPOUND_HEAD.fullmatch(second))


def _stands_as_verb(item: _ListItem, last: Predicate) -> bool:
    """Whether an unknown word is where only a verb fits: "drain or cordon nodes", "it or resort the sheet"."""
    first, second, *_ = [*item.text.lower().split(), ""]
    if item.closer not in ("or", "nor") or not first.isalpha():
        return False
    if first in DETERMINERS or first in _PREPOSITIONS or STATEMENT_WORD.match(first):
        return False
    return not last.object or second in ("the", "any", "my", "it", "them", "anything")


def _continues(last: Predicate, new: Predicate, item: _ListItem, separators: int) -> bool:
    """Whether the "don't" reaches it, as in "push, commit or tag" but not in "push, commit and tell me"."""
    if item.joiner in ("or", "nor", "and/or"):
        return True
    if new.verb == last.verb:
        return False
    if item.closer in ("or", "nor"):
        return True
    if not last.object and item.joiner and _OPENS_A_PR.match(item.text):
        return last.verb == "push"
    if last.object or verb_named(new.verb).name not in _CHAINED_VERBS:
        return False
    return bool(item.joiner) or (separators > 1 and not new.object)


def _share_object(found: list[Predicate], verbs: list[str], new: Predicate) -> list[str]:
    """Gives the new object to the verbs that wait for one, as "edit" does in "edit or delete it", and returns them."""
    if found[-1].object:
        return []
    if not new.object:
        return verbs[-_MOST_SHARING:]
    sharing = [verb for verb in verbs if _can_share(verb, new.verb)][-_MOST_SHARING:]
    for at in range(max(0, len(found) - _MOST_SHARING - 1), len(found)):
        if found[at].verb in sharing and not found[at].object:
            found[at] = Predicate(found[at].verb, new.object)
    return sharing


def _can_share(verb: str, other: str) -> bool:
    name = verb_named(verb).name
    return name not in _WHOLE_VERBS or {name, verb_named(other).name} <= _GIT_VERBS


def _is_object(item: _ListItem, last: Predicate, separators: int) -> bool:
    """Whether the item is one more object, and not the start of another clause."""
    words = item.text.split()
    if not last.object or len(words) > 8 or STATEMENT_WORD.search(item.text):
        return False
    # An unknown verb shows itself by the article after it: "and polish the intro".
    if len(words) > 2 and words[1].lower() in ("the", "a", "an", "it", "me") and words[0].lower() not in _PREPOSITIONS:
        return False
    if item.closer:
        return True
    if separators > 1:
        return len(words) == 1 or words[0] in DETERMINERS
    return len(words) == 1 and is_literal(item.text)


def _in_parallel(earlier: str, text: str) -> str:
    """The object that an item stands for. After "to main", "staging" means "to staging"."""
    phrase = without_adverbs(text)
    # Words that may not be used "in the commit or the PR" are the same words in both places.
    preposition = "in" if _QUOTED_IN.search(earlier[:300]) and not is_literal(phrase) else "to"
    before, found, _ = f" {earlier[:300]}".rpartition(f" {preposition} ")
    if not found:
        return phrase
    return f"{before} {preposition} {phrase.removeprefix(f'{preposition} ')}".strip()
