"""Sends back a reply that is long, or that hands the operator the agent's own work."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from agentguard.events import Event, Memory, Message
from agentguard.language.replies import CODE, Phrases, clause_after, clause_before, clauses, denied, own_sentences
from agentguard.verdicts import Verdict

_ASKS_TO_CHOOSE = Phrases(
    r"which ~ (?:do|would|should|shall) (?:you|i|we)|which(?: one| option| approach| way)?(?=\?)",
    r"(?:let me know|tell me|say) (?:which|what you(?:'d)? prefer|your (?:pick|choice|preference))",
    r"(?<!i )(?<!we )(?<!'ll )(?<!will )(?:pick|choose|select) (?:one|between|from|your)|take your pick",
    r"^(?:pick|choose|select)(?=:)",
    r"your (?:call|choice|pick|preference|options)|up to you|(?:any )?preference(?=\?)|you (?:decide|choose|pick)",
    r"(?:what|how) (?:do|would) you (?:prefer|want|like)|(?:reply|answer|respond) with",
    r"(?:here|there) are ~ (?:options|ways|choices|approaches|alternatives)|(?:^|the )(?:options|choices)(?=:| are)",
    r"(?:(?:you|we|i) (?:have|see) |^)(?:two|three|four|several|a few|a couple of|\d) (?:\w+ )?"
    r"(?:options|choices|ways|paths|routes|approaches|fixes|possibilities)|(?:thoughts|what do you think)(?=\?)",
)
_OFFERS = Phrases(
    r"(?:should|shall) (?:i|we)|(?:do|would) you (?:want|prefer|like|rather)|want me to|^prefer",
    r"(?:we|i) (?:could|can)(?!'| not)|you could|you can either|^either|(?:let me know|tell me) (?:if|whether)",
)
_OR = r"\b(?:or|versus|vs|alternatively|between)\b| / "
_A_OR_B = r"\bA(?:, | ?/ ?| or )B\b(?:,? or C|/C)?\?|\bA/B/C\b"
_NAMED_OPTION = r"\b(?:option|plan|approach) [a-c1-3]\b|(?<!\S)\(?[ab]\)"
# With these, "or" makes a question of yes or no, and offers no second option.
_OR_NOT = Phrases(r"or (?:not|no|anything|something else|more|so|is that|wait(?! for)|hold off|leave it|stop)")
_LIST_LABEL = re.compile(
    r"(?:^|\s)(?:option \w\b|\(?[a-e1-9]\)|[a-e][.:] |[1-9]\. |[-*•] )", re.IGNORECASE | re.MULTILINE
)
_DECIDED = Phrases(r"(?:i|we)(?:'ve| have)? (?:chosen?|picked|went with|took|used)|going with|i'll (?:go|use|take)")
# Ends are the operator's to choose, and means (`_TACTICAL`) are the agent's.
_STRATEGIC = Phrases(
    r"budgets?|costs?|spend\w*|pric\w+|revenue|customers?|clients|priorit\w+|deadlines?|launch\w*|roadmap|scope|goals?",
    r"legal|contracts?|polic(?:y|ies)|brand\w*|hir(?:e|ing)|markets?|announce\w*|quarter|strateg\w+|refunds?|audience",
)
_TACTICAL = Phrases(
    r"re-?(?:start|try|run|boot|build|install|base|deploy|index|write|factor|vert|set|create)\w*|roll(?:ing)? ?back",
    r"(?:up|down)grad\w+|pin\w{0,4}|patch\w*|bump\w*|kill\w*|flush\w*|mock\w*|hard-?cod\w+|install\w*|merge|squash",
    r"cach\w+|timeouts?|ports?|librar(?:y|ies)|packages?|dependenc\w+|versions?|config\w*|flags?|scripts?|regex\w*",
    r"index(?:es)?|quer(?:y|ies)|threads?|async\w*|polling|cron\w*|containers?|pods?|servers?|daemons?|ssh|vnc|tests?",
    r"functions?|class(?:es)?|modules?|api|endpoints?|databases?|schema|columns?|migrations?|branch|commit|lockfile",
    r"docker\w*|k8s|kube\w+|redis|postgres\w*|sqlite|mysql|nginx|npm|yarn|pnpm|pip|poetry|json|yaml|grpc|websockets?",
    r"memory|heap|disk|logs?|workers?|backoff|batch size|env\w*|process|services?|certs?|certificates?|hosts?|nodes?",
    rf"box|machine|vm|instance|terminal|shell|console|router|commands?|sudo|systemctl|git|\w+\.(?:py|js|ts|sh)|{CODE}",
)
_MANUAL_VERB = (
    r"(?:manually |just |first |then |also |quickly |simply )*"
    r"(?P<verb>ssh|vnc|rdp|re-?boot|power[- ]cycle|re-?install|sudo|remote in(?:to)?|log ?(?:in|on)(?:to)?|re-?start|"
    r"re-?run|run|execute|kill|open|connect|edit|delete|remove|clear|flush|install|paste|check|tail|inspect|set|export|"
    r"stop|start|bounce|reset|unplug|update|upgrade|roll back|revert|free|copy|type|hop on(?:to)?|jump on(?:to)?|do|"
    r"(?:go|head)(?: over)? (?:in)?to|increase|raise|lower|bump|change|enable|disable|add|re-?deploy|re-?build|"
    r"re-?try|apply|click|move)"
    r"(?:\w?ing)?"
)
# An order or a request to the operator, up to its verb.
_HANDS_OVER = Phrases(
    r"(?:^(?:(?:then|next|now|first|finally|afterwards),? )?(?=\w+(?<!ing)\b)|(?<=[:;,] )(?:then )?(?=\w+(?<!ing)\b)|"
    r"please |kindly |(?:to do|best bet|fix|solution|next step|workaround) is (?:for you )?(?:to )?|requires? you to |"
    r"(?:make sure|be sure|remember|don't forget) (?:to|you) |(?:can|could|would|will) you (?:please |mind )?|"
    r"(?:need|want|like|ask) you to |"
    r"^try |you (?:could|can) try |if you could "
    r"|(?:you|someone|somebody)(?:'ll|'d| will| would| may| might)? (?:\w+ )?(?:need|needs|have|has|want) to |"
    rf"you (?:should|must) |you can (?:fix|recover|resolve) ~ by |"
    rf"i (?:suggest|recommend) (?:that )?(?:you )?){_MANUAL_VERB}"
)
_ALWAYS_MANUAL = Phrases(r"ssh|vnc|rdp|re-?boot|power[- ]cycle|re-?install|sudo|remote in(?:to)?|manually|by hand")
# The verb is a noun: "Restart finished", "SSH access is back".
_NOT_AN_ORDER = re.compile(
    r"[.-]|: | (?:of|time|size|date|\w+ed|complete|done|took|#?\d+)\b"
    r"|(?: (?!if|it|that)\w+){0,2} (?:is|are|was|has)\b|.* and \w+ed\b"
)
# Steps that the agent cannot take for the operator.
_OPERATOR_ONLY = Phrases(r"approv\w+|authori[sz]\w+|consent|sign|2fa|mfa|one-time code|passkey|payment|billing|invoice")


@dataclass(frozen=True)
class Brevity:
    """Sends back a final reply that is too long, offers a menu of tactical options, or lists manual steps.

    Attributes:
        max_lines: The most lines that a reply may take. Blank lines do not count.
        line_chars: A longer line counts as several, or joining lines would be enough to pass.
        menus: Whether to send back a menu.
        manual_steps: Whether to send back manual steps.
    """

    max_lines: int = 3
    line_chars: int = 400
    menus: bool = True
    manual_steps: bool = True

    listens: ClassVar = frozenset({"assistant"})
    remembers: ClassVar = False
    revises: ClassVar = True

    def __post_init__(self) -> None:
        if min(self.max_lines, self.line_chars) < 1:
            raise ValueError("max_lines and line_chars must be at least 1")

    def check(self, event: Event, memory: Memory) -> Iterator[Verdict]:
        """Gives one `revise` that names all the faults of a reply to the operator."""
        if not isinstance(event, Message) or not event.final or event.subagent:
            return
        if faults := self._faults(event.text):
            yield Verdict.revise(" ".join(faults.values()), faults.keys())

    def _faults(self, reply: str) -> dict[str, str]:
        """What to tell the model, by the fault's term."""
        faults = {}
        lines = sum(math.ceil(len(line.strip()) / self.line_chars) for line in reply.splitlines())
        if lines > self.max_lines:
            faults["too_long"] = f"The reply takes {lines} lines, and the limit is {self.max_lines}."
        sentences = own_sentences(reply)
        if self.menus and _is_menu(reply, sentences):
            faults["menu"] = "The reply hands the operator tactical options. Choose one, and report the result."
        if self.manual_steps and any(map(_is_manual_step, sentences)):
            faults["manual_steps"] = "The reply hands the operator manual steps. Do them, or say what blocks you."
        return faults


def _is_menu(reply: str, sentences: list[str]) -> bool:
    """Whether the reply puts alternative means to the operator. A question about ends is theirs to answer."""
    prose = " ".join(sentences)
    if _DECIDED.search(prose) and "?" not in prose:
        return False
    asks_to_choose = any(map(_ASKS_TO_CHOOSE.search, sentences))
    if _lists_options(reply, prose, asks_to_choose):
        return bool(_TACTICAL.search(prose) or not _STRATEGIC.search(prose))
    return any(_offers_either_or(sentence, prose, asks_to_choose) for sentence in sentences)


def _lists_options(reply: str, prose: str, asks_to_choose: bool) -> bool:
    """Whether options stand under labels: "A or B?", "option 1" and "option 2", or a list to choose from."""
    if re.search(_A_OR_B, reply) or len(re.findall(_NAMED_OPTION, prose)) > 1:
        return True
    return asks_to_choose and len(_LIST_LABEL.findall(reply)) > 1


def _offers_either_or(sentence: str, prose: str, asks_to_choose: bool) -> bool:
    """Whether one sentence of the prose offers tactical alternatives, as "Shall I retry or roll back?" does."""
    conjunction = re.search(_OR, sentence)
    if not conjunction or _OR_NOT.search(sentence):
        return False
    if not asks_to_choose and not _is_offer(sentence[: conjunction.start()], sentence):
        return False
    # If the sentence opens with "or", the first alternative is in an earlier one.
    topic = prose if asks_to_choose and conjunction.start() == 0 else sentence
    return bool(_TACTICAL.search(topic) and not _STRATEGIC.search(topic))


def _is_offer(first_half: str, sentence: str) -> bool:
    """A bare "Redis or Postgres?" is an offer too, and so is an "Or shall I" that opens its sentence."""
    is_short_question = sentence.endswith("?") and len(clauses(sentence)[-1].split()) <= 7
    return is_short_question or bool(_OFFERS.search(first_half or sentence))


def _is_manual_step(sentence: str) -> bool:
    if _OPERATOR_ONLY.search(sentence):
        return False
    return any(_is_order(request) and _is_agents_work(request) for request in _HANDS_OVER.finditer(sentence))


def _is_order(request: re.Match[str]) -> bool:
    """Whether a match of `_HANDS_OVER` really tells the operator to act."""
    before = clause_before(request)
    if denied(before):
        return False
    if not _is_bare_verb(request):
        return True
    return not _NOT_AN_ORDER.match(clause_after(request)) and not re.search(r"\b(?:i|we)\b", before)


def _is_agents_work(request: re.Match[str]) -> bool:
    """Whether a match of `_HANDS_OVER` asks for a technical step."""
    verb, rest = request["verb"], clause_after(request)
    if _ALWAYS_MANUAL.search(request[0] + rest) or verb + rest == "run:":
        return True
    if verb != "do" and _TACTICAL.search(rest):
        return True
    return not _is_bare_verb(request) and bool(_TACTICAL.search(verb))


def _is_bare_verb(request: re.Match[str]) -> bool:
    """Whether it is "restart ..." alone, with no "please" or "you need to" that shows it to be a request."""
    return request[0].removeprefix("then ").startswith(request["verb"])
