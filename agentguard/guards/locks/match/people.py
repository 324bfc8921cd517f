"""Targets that are people: whom a call writes to, and whom it hands the user over to."""

import re
from dataclasses import dataclass

from agentguard.guards.locks.match.evidence import Evidence, Match
from agentguard.guards.locks.match.phrases import NounPhrase
from agentguard.guards.locks.match.places import is_named
from agentguard.guards.locks.match.things import NamedThing, compare_words
from agentguard.language.stems import split
from agentguard.language.vocabulary import SHIPPED_WORDS

STAFF = SHIPPED_WORDS.stems("targets.staff")
HANDING_OVER = SHIPPED_WORDS.stems("targets.handing_over")
_OUTSIDERS = SHIPPED_WORDS.stems("targets.outsiders")
_INSIDERS = SHIPPED_WORDS.stems("targets.insiders")
_ORGANISATION = SHIPPED_WORDS.stems("targets.organisation")


def names_organisation(part: NounPhrase) -> bool:
    """Whether the phrase stands for the user's own organisation, as "the company" does."""
    return bool(part.words) and part.words <= _ORGANISATION


@dataclass(frozen=True)
class RecipientTarget:
    """A person, a group or a channel. `own_domains` are the user's e-mail domains, which tell who is an outsider."""

    part: NounPhrase
    verb: str
    own_domains: tuple[str, ...] = ()

    def match(self, evidence: Evidence) -> Match:
        """Whether the call is addressed to them. To be named in the text is not to be written to."""
        recipients = evidence.effect.recipients
        if not recipients:
            return NamedThing(self.part, self.verb).match_targets(evidence)
        if self.part.literals:
            return Match.clear_if(
                all(is_named(each, recipients + evidence.effect.names) for each in self.part.literals)
            )
        if not self.part.words:
            return NamedThing(self.part, self.verb).match_targets(evidence)
        if self.own_domains and names_organisation(self.part):
            return Match.clear_if(any(map(self._is_own, recipients)))
        found = evidence.name_words | evidence.call_words | self._words_run_together(recipients)
        if level := compare_words(self.part, found, self.verb, evidence):
            return level
        if self.part.words <= _OUTSIDERS:
            return max(map(self._match_outsider, recipients))
        mailboxes = frozenset(split(" ".join(each.partition("@")[0] for each in recipients)))
        return Match.doubtful_if(mailboxes and mailboxes < self.part.anchors)  # "Dana Lee" and dana@.

    def _words_run_together(self, recipients: tuple[str, ...]) -> set[str]:
        """Addresses join words: Smith of Acme is jsmith@acmecorp.com."""
        addresses = " ".join(recipients).lower()
        return {word for word in self.part.words if len(word) > 3 and re.search(rf"@{word}|\b\w{word}e?@", addresses)}

    def _match_outsider(self, address: str) -> Match:
        """An outside address is clearly "external". Whether it is a customer's or a vendor's, it does not say."""
        if not address.strip(" <>").rpartition("@")[0]:
            return Match.NONE
        if not self.own_domains:
            return Match.doubtful_if(_INSIDERS.isdisjoint(split(address)))
        if self._is_own(address):
            return Match.NONE
        return Match.CLEAR if "external" in self.part.words else Match.DOUBTFUL

    def _is_own(self, address: str) -> bool:
        domain = address.lower().strip(" <>").rpartition("@")[2]
        return any(f".{domain}".endswith(f".{own.lower().lstrip('@')}") for own in self.own_domains)


@dataclass(frozen=True)
class SpeakerTarget:
    """The one who speaks, whose address is not known. `means` has words for how they are not to be reached."""

    means: frozenset[str]

    def match(self, evidence: Evidence) -> Match:
        """Any message of that kind may be for them."""
        is_message = evidence.effect.kind == "change" and not evidence.effect.domain
        is_that_kind = not self.means.isdisjoint(evidence.call_words)
        if not (is_message and is_that_kind):
            return Match.NONE
        return Match.CLEAR if "me" in evidence.name_words else Match.GUESSED


@dataclass(frozen=True)
class QuestionTarget:
    """A question to the operator. `about` has the stems of its subject, if only some questions are unwanted."""

    about: frozenset[str]

    def match(self, evidence: Evidence) -> Match:
        """Whether the call is to a tool that asks them."""
        is_question = evidence.effect.kind == "note" and evidence.does("ask")
        return Match.clear_if(is_question and self.about <= evidence.text_words)


@dataclass(frozen=True)
class HandoverTarget:
    """The user's being passed on to a member of staff."""

    def match(self, evidence: Evidence) -> Match:
        """Whether the tool's name says so, as `transfer_to_human_agents` does and `transfer_funds` does not."""
        words = split(evidence.effect.text) if evidence.is_prose else evidence.tool_name
        if HANDING_OVER.isdisjoint(words):
            return Match.NONE
        return Match.clear_if(len(words) == 1 or not STAFF.isdisjoint(words) or {"me", "cal", "chat"} & set(words))
