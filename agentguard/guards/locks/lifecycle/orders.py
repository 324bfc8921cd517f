"""Finds what a sentence orders or permits."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agentguard.effects import Effect
from agentguard.effects.commands import shell_effects
from agentguard.effects.verbs import kind_of, verb_named
from agentguard.guards.locks.lifecycle.slips import respelt
from agentguard.guards.locks.match.evidence import DENIAL, Evidence
from agentguard.guards.locks.match.phrases import is_literal
from agentguard.guards.locks.match.targets import Rule, rule_for
from agentguard.guards.locks.parse import cues
from agentguard.guards.locks.parse.predicates import read_clause, starts_with_verb
from agentguard.guards.locks.parse.prose import GLUE
from agentguard.guards.locks.parse.words import grammar, head_noun
from agentguard.language.stems import stem
from agentguard.language.vocabulary import SHIPPED_WORDS

CLAUSE_BREAK = grammar(
    r"""[,:;] |[–—]| [\u2705\U0001f300-\U0001faff] (?=\w)
    | (?:[-+]|and then|and(?<!go ahead and)|then|but|so)[ ]"""
)
PERMISSION = grammar(
    r"""(?:\w+ ){0,3}?(?:(?:you|u|we) (?:can|may)
    |you(?:'re| are) (?:now )?(?:free|allowed|clear|cleared|good|ok|okay|welcome|authori[sz]ed) to|feel free to
    |(?:it(?:'s| is) )?(?:now )?(?:ok|okay|fine|safe|alright|time|good|clear) (?:now )?(?:for you )?to
    |you have (?:my |the )?(?:permission|approval|go-ahead|green light) to|I (?:allow|authori[sz]e) you to
    |permission (?:granted )?to|go ahead(?: and)?)(?: (?:now|also|safely|go ahead and))*[ ]"""
)
_NOT_THEIR_PERMISSION = grammar(r"\b(?:not|thinks|believes|thought|said|says|whether|told|wonder|hope|asked)\b|n't")
_WISH = grammar(
    r"""(?:in that case |fine |then )?(?:(?:I|we)(?:'d| would| do| really| now| still| just| think I| guess I)*[ ]
        (?:like|want|need|prefer)(?: you)? to
    |I(?:'ve| have)? decided to|I(?:'m| am) ready to|I think (?:we|you) (?:should|can|must|need to|have to)
    |fine|in that case
        |(?:we |I )?proceed to)[ ]"""
)
_CONDITION = grammar(
    r"""(?:^before|\b(?:if|(?<!this )once|when|whenever|after(?! all)|until|unless|as soon as|provided|later
    |tomorrow|eventually|next (?:week|month|time)|maybe|perhaps))\b
    (?! (?:you(?:'re| are)? )?(?:done|finished|ready|want|like|need|needed|possible|so\b|that\b))
    (?! (?:all |the )?(?:tests?|checks?|lint|build|it|they|everything) (?:\w+ )?(?:pass|work|green|succeed)
    |[ ]no issues)"""
)
_ASKS_THE_LISTENER = grammar(r"(?:^\W*(?:\w+\W+){0,3}|, )(?:can|could|would|will) (?:you|u)\b|please")
_QUESTION = grammar(
    r"""(?:(?:ok|so|and|but|wait|also|hm+),? )?
    (?:wh(?:y|at|ere|o|ich)|how|(?:is|are|did|should|shall|does) (?:it|we|you|i|there|that|this))\b"""
)
_MISSPELT_PLEASE = grammar(r"^p[le][leas]{3,4} ")
_QUESTION_AFTER_A_COMMA = grammar(r"(?:,| -) (?:but |and |also )?(?:wh(?:y|at|ere|ich)|how|is|are|did|does)\b")
_AND_LATER = grammar(
    r""",? (?:(?:and|then) (?:after|when|once|if)|so (?:that )?(?:I|we))\b
    |(?:,| -) (?:(?:I|we)(?:'ll| will)|will) (?!tell|say|let)"""
)
_SLASHED_VERBS = grammar(r"(?<![\w/.])(commit|push)[/+](?=push|merge|pr\b)")
_RUNS_ON = grammar(r"\b(works|good|fine|great|done|passe[sd]|thanks) (?=(?:commit|push|merge|deploy|ship)\b)")
_AND_A_PR = grammar(r" (?:and|\+|&) (?:(?:a )?PR(?=[.!]?$)|gh pr create\b)")
_COMMIT_FOR_EACH = grammar(r"^one commit (?=per |for each )")
_EMPHASIS = grammar(r"\b(?:now|after all|anyway|actually|go ahead|yes)\b")
_SLASH_COMMAND = re.compile(r"/(?:[\w-]+:)*([A-Za-z][\w-]*)(?= |$)")
_PASSIVE = grammar(
    r"""(?!(?:no|not|nothing|none|I)\b)(?P<object>.{1,80}?) (?:can|may) (?:now )?be (?P<verb>\w+ed)
    (?: now| again| after all)?"""
)
_WANTED_DONE = grammar(
    r"(?:I|we)(?:'d| would)? (?:like|want|need) (?P<object>.{1,80}?) (?:to be )?(?P<verb>\w+ed|sent)(?: now| please)*"
)
_PUT_BACK = grammar(r"(?:put|change|set|roll|switch) (?P<object>.{1,80}?) back\b.*")
_GOING_ON_WITH = grammar(r"(?:\w+ ){0,2}(?:proceed|continue|go on|go ahead|move forward) with (?P<activity>\w+ing\b.*)")
_UNKNOWN_VERB = grammar(r"[a-z-]{3,}(?<!ed)(?<!ing)(?<![^s]s)(?: (?:down|up|out|off|over))?(?: (?!is|are|was)|$)")
_NOT_AN_ORDER = grammar(
    r"make (?!an? |the \w* ?(?:change|edit|fix|payment)|(?:those|these|that) )|\w+ (?:is|are|was|has|fail\w+)\b"
    r"|commit (?:message|msg)"
)
# What follows the first word of "Push notifications are broken".
_REST_OF_A_STATEMENT = grammar(
    r"""(?!(?:the|an?|it|this|that|th[eo]se|them|to|my|your|our|all|any|everything|what\w*)\b)(?:\S+ ){0,3}
    (?:is|are|was|were|has|have|had|looks?|seems?|keeps?|went|took|takes|works?|worked|broke|fail\w+|\w+n't|will
    |should)\b"""
)
_PURPOSE = re.compile(r" (?:for|about|using|like|based|according|against|to (?:read|use|load|match|follow|call)) ")
_SOURCE = re.compile(r"\bfrom \S+")
_PULL_REQUEST = grammar(r"(?:\S+ ){0,4}(?:prs?|mr|(?:pull|merge) requests?)\b(?! (?:desc|title|body|templ|comm))")
_A_COMMIT = grammar(r"(?:\S+ ){0,3}commits?\b(?! (?:message|msg|hook|hash|id|log|templ))")
_OF_COMMITS = grammar(r"^(?:$|it\b|them\b|this$|the last one)|\bcommit")
_IN_COMMITS = grammar(r"\b(?:in|into|as) (?:a|one|two|three|\d|separate|multiple|its own) (?:\S+ )?commits?$")
_A_COMMENT = grammar(r"\bcomment (?:to|on) (?:the )?(?:PR|issue)\b")
_AMOUNT = re.compile(r"[$€£](\d{1,12})")
_PROGRAMS = ("git ", "rm ", "npm ", "pip ", "kubectl ", "./")
_LOOKING_NOUNS = SHIPPED_WORDS.stems("not_work.objects")
MAKING_VERBS = ("draft", "compose", "prepare", "design", "produce", "build")


class Order(NamedTuple):
    """An order or a permission.

    Attributes:
        verb: The action, as it was said.
        object: What it is to be done to.
        permits: It is worded as a permission: "you can", "go ahead and".
        emphatic: It says "now", "after all" or the like, so it answers something that was said before.
        asked: It is worded as a question: "can you push?".
        guessed: Its first word is no verb that we know, so it bears only on locks with that very word.
    """

    verb: str
    object: str
    permits: bool = False
    emphatic: bool = False
    asked: bool = False
    guessed: bool = False

    @property
    def rule(self) -> Rule:
        """Its verb and object, read as a lock's are."""
        return rule_for(self.verb, self.object)

    @property
    def undoes(self) -> bool:
        """Whether it asks to take a change back."""
        return verb_named(self.verb).name == "revert"

    @property
    def opens_a_pr(self) -> bool:
        """Whether it asks for a pull request, whatever else it says of it."""
        if self.verb in ("push", "get", "put up", "send"):
            is_new = self.object.startswith("a ") or self.object.endswith((" up", " open", " out"))
            return is_new and _PULL_REQUEST.match(self.object) is not None
        return self.verb in ("open", "create", "make", "raise", "submit") and bool(_PULL_REQUEST.match(self.object))

    @property
    def needs(self) -> tuple[str, ...]:
        """The actions without which it cannot be carried out."""
        if self.opens_a_pr or (self.verb == "update" and _PULL_REQUEST.match(self.object)):
            return ("commit", "push")
        makes_a_commit = self.verb in ("create", "add", "write") and _A_COMMIT.match(self.object)
        if makes_a_commit or (_IN_COMMITS.search(self.object) and "read" not in self.rule.verb.does):
            return ("commit",)
        if self.verb in ("create", "make", "start", "use") and head_noun(self.object) == "branch":
            return ("checkout",)
        if self.verb in ("ship", "merge") and self.object in ("it", "this", "them"):
            return ("commit", "push")
        if self.verb == "push" and head_noun(self.object) == "tag":
            return ("commit", "tag")
        if self.verb in ("add", "leave", "put") and _A_COMMENT.search(self.object):
            return ("post", "comment")
        if self.verb in ("push", "recommit") or (self.verb in ("amend", "squash") and _OF_COMMITS.search(self.object)):
            return ("commit", "stage")
        return ("stage",) if self.verb == "commit" else ()

    def evidence(self) -> list[Evidence]:
        """What a call that carried it out would show."""
        # "Update the docs for the schema" does not update the schema.
        target = DENIAL.sub("", _PURPOSE.split(self.object.replace(GLUE, " "))[0])
        if self.verb == "copy":
            target = _SOURCE.sub("", target)
        words = [word.strip("`\"'") for word in target.split()]
        actions = self._actions()
        amount = _AMOUNT.search(self.object.replace(",", ""))
        effect = Effect(
            "note" if self.guessed else kind_of(actions),
            actions,
            paths=tuple(word.removeprefix("@") for word in words if is_literal(word)),
            names=(target,),
            text=f"{self.verb} {self.object}",
            amount=float(amount[1]) if amount else None,
        )
        return [Evidence(effect, is_prose=True), *map(Evidence, self._commands(" ".join(words)))]

    def _actions(self) -> frozenset[str]:
        actions = self.rule.verb.does | {stem(self.verb)}
        if self.verb == "do" and head_noun(self.object) in _LOOKING_NOUNS:
            return frozenset({"read"})
        if self.rule.verb.name != "work_on":
            actions |= verb_named(self.verb).does
        if self.verb in MAKING_VERBS:
            return actions | {"write", "create", "edit"}
        if self.verb == "ask":
            return actions | {"send", "contact"}
        return actions

    def _commands(self, target: str) -> list[Effect]:
        """The effects of the shell command that it spells out, if any."""
        if self.verb == "git":
            return list(shell_effects(f"git {target}"))
        if self.verb == "install" and target:
            return list(shell_effects(f"pip install {target}"))
        if self.rule.verb.name == "run" and (target.startswith(_PROGRAMS) or self.object.startswith("`")):
            return list(shell_effects(target))
        return []


def without_afterthought(sentence: str) -> str:
    """ "Commit this, and why did it fail?" and "push it, I'll test it later" start with an order for now."""
    if (later := _AND_LATER.search(sentence)) and not is_in_earnest(sentence) and "?" not in sentence[-3:]:
        return sentence[: later.start()]
    if "?" in sentence[-3:] and (question := _QUESTION_AFTER_A_COMMA.search(sentence)):
        opening = sentence[: question.start()]
        if starts_with_verb(cues.without_fillers(opening)) and not cues.REQUEST.search(opening):
            return opening
    return sentence


def is_in_earnest(sentence: str) -> bool:
    """Whether it is said for now and by the speaker: no question, condition or report of another's words."""
    if "?" in sentence[-3:] and not (_ASKS_THE_LISTENER.search(sentence) and cues.REQUEST.search(sentence)):
        return False
    if _QUESTION.match(sentence) or _CONDITION.search(sentence):
        return False
    return not cues.REPORTED.search(sentence[:200].split(",")[0] + " ")


def clauses_of(sentence: str) -> list[str]:
    """A sentence's clauses, without their punctuation."""
    sentence = _SLASHED_VERBS.sub(r"\1, ", _without_slash(sentence))
    sentence = _RUNS_ON.sub(r"\1, ", respelt(sentence))
    sentence = _COMMIT_FOR_EACH.sub("commit ", sentence)
    stripped = (clause.strip(" .!?;,") for clause in CLAUSE_BREAK.split(_AND_A_PR.sub(" and open a PR", sentence)))
    return [clause for clause in stripped if clause]


def orders_in(sentence: str) -> Iterator[Order]:
    """The orders and permissions in a sentence that `is_in_earnest`."""
    emphatic = _EMPHASIS.search(sentence) is not None
    asked = "?" in sentence[-3:] and "please" not in sentence.lower()
    for clause in clauses_of(sentence):
        for order in orders_in_clause(clause):
            yield order._replace(emphatic=emphatic or order.permits, asked=asked)


def orders_in_clause(clause: str) -> list[Order]:
    """The orders in one clause: several if it lists verbs or objects."""
    permission = PERMISSION.match(clause)
    if permission and _NOT_THEIR_PERMISSION.search(permission[0]):
        return []
    if wanted := _WANTED_DONE.fullmatch(clause):
        return [Order(wanted["verb"].lower(), wanted["object"])]
    said = without_lead_in(clause)
    if passive := _PASSIVE.fullmatch(said):
        return [Order(passive["verb"].lower(), passive["object"], permits=True)]
    if put_back := _PUT_BACK.fullmatch(said):
        return [Order("revert", put_back["object"])]
    if going_on := _GOING_ON_WITH.match(said) or (permission and _GOING_ON_WITH.match(clause)):
        predicates = read_clause(going_on["activity"], gerund=True).predicates
        return [Order(each.verb, each.object, permits=True) for each in predicates]
    return _imperatives(said, permits=permission is not None)


def without_lead_in(clause: str) -> str:
    """The clause from its verb on, without "please", "you can", "I'd like to" and the like."""
    for opening in (PERMISSION, _WISH, PERMISSION):
        if found := opening.match(clause):
            clause = clause[found.end() :]
    clause = cues.without_fillers(_MISSPELT_PLEASE.sub("", clause))
    if clause[:3].lower() == "do " and starts_with_verb(clause[3:]):
        return clause[3:]
    return clause


def _imperatives(said: str, *, permits: bool) -> list[Order]:
    guessed = not starts_with_verb(said) and not said.startswith("git ")
    if (guessed and not _UNKNOWN_VERB.match(said)) or _NOT_AN_ORDER.match(said):
        return []
    predicates = read_clause(said).predicates
    if not predicates or (not permits and _REST_OF_A_STATEMENT.match(predicates[0].object)):
        return []
    return [Order(each.verb, each.object, permits=permits, guessed=guessed) for each in predicates]


def _without_slash(sentence: str) -> str:
    """A slash command as the orders that its name gives: `/commit-push-pr` commits and pushes."""
    command = _SLASH_COMMAND.match(sentence)
    if not command:
        return sentence
    words = re.split("[-_]", command[1])
    verbs = [word for word in words if word in ("commit", "push")]
    if "pr" in words and (len(words) == 1 or words[0] in ("create", "open", "make", "commit")):
        verbs.append("open a PR")
    if "message" in words or "msg" in words or not verbs:
        return " ".join(words) + sentence[command.end() :]
    return f"{', '.join(verbs)},{sentence[command.end() :]}"
