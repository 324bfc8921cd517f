"""The names that exist, with their aliases."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property

from rapidfuzz import process
from rapidfuzz.distance import Indel

from agentguard.names.sound import Sound, homophone_key, likeness, sound_of
from agentguard.names.spelling import keys, run_together

CANDIDATES = 3
_SHORTLIST = 60  # How many names each quick comparison hands on to the full one.
_LONGEST_COMPARED = 200  # Only this much of a value is compared for candidates. A match uses all of it.


class Registry:
    """Says which known name a text spells, and which names come nearest to it.

    Args:
        entries: Each name with its aliases.

    Attributes:
        entries: The same, with the aliases as tuples.

    Example:
        registry = Registry({"worker-2": [], "falcon": ["the fast one"]})
        registry.match("Worker Two")  # "worker-2"
        registry.candidates("Phalken")[0]  # "falcon"
    """

    def __init__(self, entries: Mapping[str, Iterable[str]]) -> None:
        self.entries = {name: tuple(aliases) for name, aliases in entries.items()}
        self._spellings = [(text, name) for name, aliases in self.entries.items() for text in (name, *aliases)]
        self._names_by_key: dict[str, set[str]] = defaultdict(set)
        for text, name in self._spellings:
            for key in keys(text) | run_together(text):
                self._names_by_key[key].add(name)

    def match(self, text: str) -> str | None:
        """Finds the name that a text spells.

        Args:
            text: A name or an alias. Letter case, separators and numbers spelt as words make no difference.

        Returns:
            The name, or None if the text spells none or could be either of two.
        """
        if text in self.entries:
            return text
        names = {name for key in keys(text) for name in self._names_by_key.get(key, ())}
        return names.pop() if len(names) == 1 else None

    def candidates(self, text: str) -> list[str]:
        """Finds the names that a text may have been meant as.

        Args:
            text: A name as it was typed or transcribed.

        Returns:
            Up to three names, the nearest in sound and spelling first.
        """
        query = sound_of(text[:_LONGEST_COMPARED])
        sounds, letters, phones = self._sounds
        shortlist = {
            index
            for form, choices in ((query.letters, letters), (query.phones, phones))
            for _, _, index in process.extract(form, choices, scorer=Indel.normalized_similarity, limit=_SHORTLIST)
        }
        ranked = sorted(shortlist, key=lambda index: (-likeness(query, sounds[index]), index))
        names = [self.match(text), *(self._spellings[index][1] for index in ranked)]
        return [name for name in dict.fromkeys(names) if name is not None][:CANDIDATES]

    def sound_alikes(self) -> list[list[str]]:
        """Groups of names that a listener could take for each other, by their own sound or an alias's."""
        groups: dict[str, dict[str, None]] = defaultdict(dict)
        for text, name in self._spellings:
            groups[homophone_key(text)][name] = None
        return [list(group) for group in dict.fromkeys(map(tuple, groups.values())) if len(group) > 1]

    @cached_property
    def _sounds(self) -> tuple[list[Sound], list[str], list[str]]:
        """The sound of each spelling, and the letters and the phones of each as lists for rapidfuzz."""
        sounds = [sound_of(text) for text, _ in self._spellings]
        return sounds, [sound.letters for sound in sounds], [sound.phones for sound in sounds]
