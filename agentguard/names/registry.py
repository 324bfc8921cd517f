"""The names that exist, with their aliases."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property

from rapidfuzz import process
from rapidfuzz.distance import Indel

from agentguard.names.sound import Sound, homophone_key, likeness, sound_of
from agentguard.names.spelling import keys, run_together

CANDIDATES = 3
_SHORTLIST = 60
_LONGEST_HEARD = 200  # Only this much of a value is compared for candidates. A match uses all of it.


class Registry:
    def __init__(self, entries: Mapping[str, Iterable[str]]) -> None:
        self.entries = {name: tuple(aliases) for name, aliases in entries.items()}
        self._spellings = [(text, name) for name, aliases in self.entries.items() for text in (name, *aliases)]
        self._owners: dict[str, set[str]] = defaultdict(set)
        for text, name in self._spellings:
            for key in keys(text) | run_together(text):
                self._owners[key].add(name)

    def match(self, text: str) -> str | None:
        """The one name that `text` spells. Where it could be two, there is no match."""
        if text in self.entries:
            return text
        owners = {name for key in keys(text) for name in self._owners.get(key, ())}
        return owners.pop() if len(owners) == 1 else None

    def candidates(self, text: str) -> list[str]:
        """The nearest names by sound and spelling, best first."""
        heard = sound_of(text[:_LONGEST_HEARD])
        sounds, letters, phones = self._sounds
        shortlist = {
            index
            for query, choices in ((heard.letters, letters), (heard.phones, phones))
            for _, _, index in process.extract(query, choices, scorer=Indel.normalized_similarity, limit=_SHORTLIST)
        }
        ranked = sorted(shortlist, key=lambda index: (-likeness(heard, sounds[index]), index))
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
        sounds = [sound_of(text) for text, _ in self._spellings]
        return sounds, [sound.letters for sound in sounds], [sound.phones for sound in sounds]
