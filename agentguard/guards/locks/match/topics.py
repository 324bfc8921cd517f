"""Targets that are subjects, as in "don't mention the layoffs" and "exclude Berlin from the report"."""

from dataclasses import dataclass

from agentguard.guards.locks.match.evidence import Evidence, Match
from agentguard.guards.locks.match.phrases import CATEGORIES, NounPhrase
from agentguard.guards.locks.match.places import is_named
from agentguard.guards.locks.match.things import NamedThing, compare_words, words_said
from agentguard.language.stems import stems

_NOT_PROSE = stems("code config")


@dataclass(frozen=True)
class TopicTarget:
    """A subject that is not to be brought up or worked on.

    `is_unmentionable` says that the very word is forbidden, as by "mention" and not by "include".
    `is_placed` says that the lock also says where, as in "in the commit message".
    """

    part: NounPhrase
    verb: str
    is_unmentionable: bool
    is_placed: bool

    def match(self, evidence: Evidence) -> Match:
        """Whether the call acts on it, asks for it or writes about it."""
        level = self._match_targets(evidence)
        if level is Match.CLEAR or not evidence.effect.text or not self.part.is_specific:
            return level
        return max(level, self._match_text(evidence))

    def _match_targets(self, evidence: Evidence) -> Match:
        if not all(is_named(each, (*evidence.effect.names, *evidence.paths)) for each in self.part.literals):
            return Match.NONE
        if self.part.literals and not self.part.words:
            return Match.CLEAR
        if self.verb == "mention" and not self._is_put_in(evidence):
            return Match.NONE
        return NamedThing(self.part, self.verb).match_targets(evidence)

    def _is_put_in(self, evidence: Evidence) -> bool:
        """To edit or test a thing that is already there is not to include it, unless it has a proper name."""
        effect = evidence.effect
        if not self.part.words or (effect.argv and evidence.does("test", "lint", "build")):
            return False
        return effect.domain != "file" or evidence.does("create") or bool(self.part.anchors)

    def _match_text(self, evidence: Evidence) -> Match:
        effect = evidence.effect
        if not all(is_named(each, (effect.text,)) for each in self.part.literals):
            return Match.NONE
        if effect.domain == "file":
            return self._match_file_text(evidence)
        if effect.argv and not evidence.does("send") and not self._is_about_messages(evidence):
            return Match.NONE
        if self.part.ends_in_literal:  # In 'terms like "phase two"' the quotation says it all.
            return Match.CLEAR
        found = evidence.target_words | evidence.call_words | words_said(self.part, evidence)
        return compare_words(self.part, found, self.verb, evidence)

    def _is_about_messages(self, evidence: Evidence) -> bool:
        """A commit's message may well name what the commit leaves out, unless the lock is about such messages."""
        if evidence.effect.kind == "run" or self.part.words & CATEGORIES - {"secret"}:
            return False
        return self.is_unmentionable or self.is_placed

    def _match_file_text(self, evidence: Evidence) -> Match:
        """Code that leaves a thing out must name it, so a word counts there only if it is unmentionable."""
        words = self.part.words
        if words and words <= evidence.replaced_words:  # It was there already.
            return Match.NONE
        is_document = _NOT_PROSE.isdisjoint(evidence.target_words)
        is_named_in_document = is_document and (self.part.anchors or self.is_placed)
        counts = self.is_unmentionable or (self.verb == "mention" and (is_named_in_document or "secret" in words))
        return Match.doubtful_if(counts and words <= words_said(self.part, evidence))


@dataclass(frozen=True)
class SettingTarget:
    """Where a topic is not to come up: "from the report" in "exclude Berlin from the report"."""

    part: NounPhrase

    def match(self, evidence: Evidence) -> Match:
        """A task or a message seldom says what it is a piece of. A file or a command does."""
        effect = evidence.effect
        if effect.domain != "file" and not effect.argv and self.part.words.isdisjoint(("commit", "pr")):
            return Match.CLEAR
        found = evidence.target_words | evidence.call_words
        if evidence.does("stage"):
            found |= {"commit", "pr"}
        is_there = any(is_named(each, tuple(evidence.paths)) for each in self.part.literals)
        return Match.clear_if(is_there or found & (self.part.words or {self.part.kind}))
