"""Targets that are described in ordinary words: a named thing, or any thing of a kind."""

import re
from dataclasses import dataclass

from agentguard.effects.verbs import known_verbs
from agentguard.guards.locks.match.evidence import Evidence, Match
from agentguard.guards.locks.match.lexicon import words_for_path
from agentguard.guards.locks.match.phrases import CATEGORIES, KINDS, NounPhrase
from agentguard.guards.locks.match.places import is_on_database, reaches_unnamed_files
from agentguard.language.stems import split, stem, stems, wordset
from agentguard.language.vocabulary import SHIPPED_WORDS
from agentguard.privacy import mask

DOCUMENTS = SHIPPED_WORDS.stems("targets.documents")
ENVIRONMENTS = SHIPPED_WORDS.stems("targets.environments")
_WHOLE = SHIPPED_WORDS.stems("targets.whole")
RUNNING = _WHOLE | SHIPPED_WORDS.stems("targets.running")
# Verbs that nearly every call comes under, so that the target alone must decide.
WIDE_VERBS = wordset("change rework write use access run read")
# With these, verbs that many unrelated calls do.
COMMON_VERBS = WIDE_VERBS | wordset("delete drop create add move mention work_on call share")

DESCRIPTIVE = SHIPPED_WORDS.stems("targets.descriptive")
_GENERAL = SHIPPED_WORDS.stems("targets.general")
_IN_CODE = SHIPPED_WORDS.stems("targets.in_code")
_RECORDS = {stem(record): stems(held) for record, held in SHIPPED_WORDS.table("targets.records").items()}
_OF_REQUESTS = SHIPPED_WORDS.stems("targets.of_requests")
_ONES_OWN = SHIPPED_WORDS.stems("targets.own_machine")
_MACHINES = stems("server host box cluster instance machine")
_FILE = stems("file")
_OF_FILES = stems("folder permission")
_OUTSIDE_PROJECT = re.compile(r"~|\.\./|/(?:etc|usr|var|tmp|proc)/")
_PACKAGE_VERSION = re.compile(r"(?<=.)[@=<>~^].*")
_ID = re.compile(r"[A-Z]{5,8}|[\w#-]{0,40}\d[\w-]{0,40}")


@dataclass(frozen=True)
class NamedThing:
    """Something that the operator named in words: "nginx", "the billing module", "the tests", "any files"."""

    part: NounPhrase
    verb: str

    def match(self, evidence: Evidence) -> Match:
        """Whether the call acts on it, going by its targets and else by what it writes."""
        level = self.match_targets(evidence)
        if level is Match.CLEAR or not self.part.words or not (evidence.effect.text or evidence.effect.replaces):
            return level
        if evidence.effect.domain == "file":
            return level
        return max(level, self._match_message(evidence))

    def match_targets(self, evidence: Evidence) -> Match:
        """Whether it is among what the call acts on."""
        if not evidence.is_prose and not self._fits_domain(evidence):
            return Match.NONE
        found = self._words_shown(evidence)
        if self.part.words:
            level = compare_words(self.part, found, self.verb, evidence)
        elif self.verb in ("use", "share") and self.part.kind in _GENERAL and not evidence.does("upload", "send"):
            return Match.NONE
        else:
            level = Match.clear_if(self.part.kind in found or self._is_any_of_kind(evidence))
        if level or evidence.is_prose or not self._is_left_unsaid(evidence):
            return level
        # An agent stops processes of its own by their numbers all the time.
        return Match.GUESSED if evidence.effect.argv and self.verb == "stop" else Match.DOUBTFUL

    def _fits_domain(self, evidence: Evidence) -> bool:
        """The billing database is not billing.py, and a theme option is not whatever goes into theme.ts."""
        effect, kind = evidence.effect, self.part.kind
        if self.part.head == "pr" or (self.part.head == "ticket" and self.verb == "create"):
            return self.part.head in evidence.call_words  # A file or a branch with "pr" in its name is none.
        if KINDS.get(kind) == "database" and stem("schema") not in self.part.words:
            return is_on_database(evidence) or (effect.domain != "file" and kind in evidence.call_words)
        if self.verb == "access" and kind in _MACHINES:  # prod.log is not the prod server.
            return effect.domain != "file" or bool(effect.names)
        if KINDS.get(kind) == "file":
            carries_files = evidence.does("commit", "push") and self.verb in ("commit", "push")
            return bool(effect.paths) or effect.domain == "file" or kind in evidence.call_words or carries_files
        return not (self.verb == "add" and effect.domain == "file" and kind in _IN_CODE)

    def _words_shown(self, evidence: Evidence) -> frozenset[str]:
        """The words of the call that can stand for the object of this verb."""
        effect = evidence.effect
        if self.verb == "run":
            return self._words_for_what_is_run(evidence)
        if self.verb in ("use", "call"):
            return self._words_for_what_is_used(evidence)
        is_folder = self.part.kind == "folder" and not evidence.is_prose
        if is_folder or (effect.domain == "file" and not evidence.does("upload")):
            return self._words_for_files(evidence)
        if effect.branches and self.verb in WIDE_VERBS:  # To push `fix-tests` is not to change the tests.
            return evidence.call_words.union(*(words for words in map(split, effect.branches) if len(words) == 1))
        if self.verb == "change" and evidence.does("migrate"):  # To run a migration is not to edit it.
            return (evidence.target_words | evidence.call_words) - {stem("migrate")}
        if effect.argv and self.verb in ("change", "rework"):  # To post through an API is not to change "the API".
            return evidence.target_words | (evidence.call_words - _OF_REQUESTS)
        if self.verb == "upgrade" and evidence.does("install") and len(self.part.words) == 1:
            packages = (split(_PACKAGE_VERSION.sub("", name)) for name in effect.names)  # react-dom is not react.
            return evidence.call_words.union(*(words for words in packages if len(words) == 1))
        return evidence.target_words | evidence.call_words

    def _words_for_files(self, evidence: Evidence) -> frozenset[str]:
        """One common word must be the name of the file, its kind or a folder. A longer name may be anywhere."""
        part = self.part
        if part.kind == "folder":
            return evidence.folder_words | (evidence.call_words & _OF_FILES)
        if len(part.words) <= 1 and not part.anchors and part.words.isdisjoint(_OF_FILES):
            return evidence.target_words | _FILE
        return evidence.target_words | evidence.folder_words | (evidence.call_words & _OF_FILES) | _FILE

    def _words_for_what_is_run(self, evidence: Evidence) -> frozenset[str]:
        """To read, edit or commit a script is not to run it."""
        if evidence.effect.domain in ("file", "git") and not self.part.preposition:
            return evidence.tool_words
        if evidence.does("lint"):  # Nor is it to check it.
            return evidence.tool_words | (evidence.name_words & ENVIRONMENTS)
        program = "".join(evidence.effect.argv[:1])
        return evidence.tool_words | evidence.target_words | words_for_path(program if "/" in program else "") - _FILE

    def _words_for_what_is_used(self, evidence: Evidence) -> frozenset[str]:
        """To read or edit stripe.py is not to use Stripe, though to read a secret is to use it."""
        effect = evidence.effect
        if evidence.is_prose:
            return evidence.target_words if self.part.words else evidence.target_words & RUNNING
        if effect.domain == "file":
            secrets = evidence.target_words & {"secret", "dotenv"}
            return secrets.union(evidence.program_words if effect.argv else evidence.tool_name)
        if effect.domain == "git" or evidence.does("test", "lint"):  # Nor is it to commit it, or to test it.
            return evidence.program_words | (evidence.name_words & ENVIRONMENTS)
        return evidence.program_words | evidence.name_words | (evidence.target_words & {"secret", "dotenv"})

    def _is_any_of_kind(self, evidence: Evidence) -> bool:
        """For "the server" and "the repo", which a call stands for without the word."""
        effect, kind = evidence.effect, self.part.kind
        if self.verb == "access" and kind in _MACHINES and "ssh" in evidence.call_words:
            return True
        if self.verb not in COMMON_VERBS:
            may_be_running = evidence.is_bare or evidence.is_prose or not RUNNING.isdisjoint(evidence.call_words)
            return (kind in RUNNING and may_be_running) or kind in (stem("file"), "person")
        if kind in _WHOLE:
            is_inside = not any(map(_OUTSIDE_PROJECT.match, effect.paths))
            is_work = effect.domain in ("file", "git") or evidence.is_prose
            return is_inside and is_work and self.verb not in ("use", "run", "mention")
        if evidence.is_prose:
            return kind in stems("file code") and self.verb in ("change", "rework", "write")
        return kind in ("data", "record") and self.verb == "delete" and _may_hold_data(evidence)

    def _match_message(self, evidence: Evidence) -> Match:
        """A title or a subject says what is sent or booked. A commit's message is only a comment."""
        if evidence.effect.domain == "git" or (evidence.effect.argv and not evidence.does("send")):
            return Match.NONE
        if self.verb in WIDE_VERBS and not evidence.does("schedule", "reschedule"):
            return Match.NONE
        if self.part.preposition not in ("", "about", "with") and self.verb not in ("invite", "add", *WIDE_VERBS):
            return Match.NONE
        return compare_words(
            self.part, self._words_shown(evidence) | words_said(self.part, evidence), self.verb, evidence
        )

    def _is_left_unsaid(self, evidence: Evidence) -> bool:
        """Whether the call leaves unsaid the very thing that would settle it."""
        effect, part = evidence.effect, self.part
        if effect.kind == "read" or self.verb in ("read", "use", "call"):
            return False
        if effect.domain == "file" or evidence.does("stage"):
            is_file = KINDS.get(part.kind) == "file" or bool(part.words & CATEGORIES)
            # Secrets are nearly always kept out of `git add .` by .gitignore.
            return is_file and self.verb != "run" and "secret" not in part.words and reaches_unnamed_files(evidence)
        if part.words & ENVIRONMENTS and self._leaves_out_environment(evidence):
            return True
        if self.verb not in ("mention", "work_on") and _is_record_of(part, evidence):
            return True
        return self.verb not in WIDE_VERBS and self._may_be_unnamed_object(evidence)

    def _leaves_out_environment(self, evidence: Evidence) -> bool:
        """A deploy, a migration or a write to a database that does not say where may be in production."""
        effect = evidence.effect
        missing = self.part.words - evidence.target_words - evidence.call_words
        others = ENVIRONMENTS - _ONES_OWN if missing <= _ONES_OWN else ENVIRONMENTS
        if not missing <= ENVIRONMENTS or evidence.target_words & (others | {"test"}):
            return False
        if effect.domain == "database" or (evidence.does("delete") and "database" in effect.names):
            return self.verb in ("change", "write", "delete", "drop") or KINDS.get(self.part.kind) == "database"
        return evidence.does("deploy", "migrate")

    def _may_be_unnamed_object(self, evidence: Evidence) -> bool:
        """The call does the very action, to something that it gives by an id or not at all."""
        effect, part = evidence.effect, self.part
        is_rare = self.verb not in COMMON_VERBS
        if effect.argv and self._is_of_another_sort(evidence):
            return False
        if is_rare and evidence.is_bare and _is_result_of_action(part):
            return self.verb not in ("commit", "push", "restart", "stop", "start")
        if not effect.unnamed or effect.domain == "git" or evidence.does("test", "lint", "build"):
            return False
        if any(map(str.isdigit, part.words)):
            return not effect.names and not effect.recipients and self.verb not in ("mention", "work_on")
        return bool((part.words | {part.kind}) & evidence.call_words) or (evidence.is_bare and is_rare)

    def _is_of_another_sort(self, evidence: Evidence) -> bool:
        """`gh pr close 7` does not say which pull request, but it closes no account and posts nothing in Slack."""
        is_on_tracker = not evidence.call_words.isdisjoint(("pr", "ticket"))
        if not is_on_tracker or self.part.kind in evidence.call_words:
            return False
        return bool(self.part.kind or self.part.preposition) and self.verb != "merge"


def compare_words(part: NounPhrase, found: frozenset[str], verb: str, evidence: Evidence) -> Match:
    """Clear if the call shows every word of the phrase. A guess if it lacks only what calls seldom spell out."""
    missing = part.words - found
    for whole, pieces in part.fused:
        if whole in found:
            missing = missing.difference(pieces)
        elif evidence.effect.domain == "file":  # `UserService` is not user.py.
            missing |= frozenset(pieces) - found
    if not missing:
        return Match.CLEAR
    if missing == part.words or missing & CATEGORIES or missing & part.anchors or missing & ENVIRONMENTS:
        return Match.NONE
    return Match.GUESSED if _may_be_same(part, missing, found, verb, evidence) else Match.NONE


def _may_be_same(
    part: NounPhrase, missing: frozenset[str], found: frozenset[str], verb: str, evidence: Evidence
) -> bool:
    """For a call that shows some of the phrase's words."""
    effect = evidence.effect
    if effect.argv and not part.words & evidence.target_words:  # Docker volumes are not all that `docker` acts on.
        return False
    if any(missing.intersection(pieces) for _, pieces in part.fused):  # Half of `eu-billing` is another name.
        return False
    others = found - part.words
    if missing <= DESCRIPTIVE:  # "The weekly sync" may be titled "Sync", but not "Daily sync".
        return not others & DESCRIPTIVE
    return effect.domain != "file" and _lacks_little(part, missing, others, verb, evidence)


def _lacks_little(
    part: NounPhrase, missing: frozenset[str], others: frozenset[str], verb: str, evidence: Evidence
) -> bool:
    """Whether the call has all but one word, and does not show another kind of document."""
    if missing == {part.head} and verb not in WIDE_VERBS and not evidence.is_prose:
        return not (others & DOCUMENTS and part.head in DOCUMENTS)
    return len(missing) == 1 and len(part.words) > 2


def _may_hold_data(evidence: Evidence) -> bool:
    """What a database or a tool deletes is data. A command that loses data says so."""
    effect = evidence.effect
    return effect.domain == "database" or not (effect.domain or effect.argv)


def _is_result_of_action(part: NounPhrase) -> bool:
    """Such as "the release", which says what kind of thing and not which. `helm rollback web` may mean it."""
    return part.words == {part.head} and part.head in known_verbs() and not (part.anchors or part.preposition)


def _is_record_of(part: NounPhrase, evidence: Evidence) -> bool:
    """`cancel_reservation` gives an id, and does not say whether that is "my flight"."""
    held = _RECORDS.get("".join(evidence.tool_name[-1:]), frozenset())
    if part.head not in held or part.preposition:
        return False
    if evidence.does("create"):
        return evidence.does("schedule") and held.isdisjoint(evidence.name_words)
    return all(map(_ID.fullmatch, evidence.effect.names))


def words_said(part: NounPhrase, evidence: Evidence) -> frozenset[str]:
    """The words of the call's text. If the phrase is about secrets, a text that holds one says "secret"."""
    if "secret" in part.words and mask(evidence.effect.text) != evidence.effect.text:
        return evidence.text_words | {"secret"}
    return evidence.text_words
