"""Sends back a reply that is long, or that hands the operator the agent's own work."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from agentguard.events import Event, Memory, Message
from agentguard.language.replies import CODE, Phrases, clauses, denied, lead_in, sentences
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
_OR_NOT = Phrases(r"or (?:not|no|anything|something else|more|so|is that|wait(?! for)|hold off|leave it|stop)")
_LABEL = re.compile(r"(?:^|\s)(?:option \w\b|\(?[a-e1-9]\)|[a-e][.:] |[1-9]\. |[-*•] )", re.IGNORECASE | re.MULTILINE)
_DECIDED = Phrases(r"(?:i|we)(?:'ve| have)? (?:chosen?|picked|went with|took|used)|going with|i'll (?:go|use|take)")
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
_BY_HAND = (
    r"(?:manually |just |first |then |also |quickly |simply )*"
    r"(?P<verb>ssh|vnc|rdp|re-?boot|power[- ]cycle|re-?install|sudo|remote in(?:to)?|log ?(?:in|on)(?:to)?|re-?start|"
    r"re-?run|run|execute|kill|open|connect|edit|delete|remove|clear|flush|install|paste|check|tail|inspect|set|export|"
    r"stop|start|bounce|reset|unplug|update|upgrade|roll back|revert|free|copy|type|hop on(?:to)?|jump on(?:to)?|do|"
    r"(?:go|head)(?: over)? (?:in)?to|increase|raise|lower|bump|change|enable|disable|add|re-?deploy|re-?build|"
    r"re-?try|apply|click|move)"
    r"(?:\w?ing)?"
)
_HANDS_OVER = Phrases(
    r"(?:^(?:(?:then|next|now|first|finally|afterwards),? )?(?=\w+(?<!ing)\b)|(?<=[:;,] )(?:then )?(?=\w+(?<!ing)\b)|"
    r"please |kindly |(?:to do|best bet|fix|solution|next step|workaround) is (?:for you )?(?:to )?|requires? you to |"
    r"(?:make sure|be sure|remember|don't forget) (?:to|you) |(?:can|could|would|will) you (?:please |mind )?|"
    r"(?:need|want|like|ask) you to |"
    r"^try |you (?:could|can) try |if you could "
    r"|(?:you|someone|somebody)(?:'ll|'d| will| would| may| might)? (?:\w+ )?(?:need|needs|have|has|want) to |"
    rf"you (?:should|must) |you can (?:fix|recover|resolve) ~ by |"
    rf"i (?:suggest|recommend) (?:that )?(?:you )?){_BY_HAND}"
)
_ALWAYS_MANUAL = Phrases(r"ssh|vnc|rdp|re-?boot|power[- ]cycle|re-?install|sudo|remote in(?:to)?|manually|by hand")
# The verb is a noun: "Restart finished", "SSH access is back".
_NOT_AN_ORDER = re.compile(
    r"[.-]|: | (?:of|time|size|date|\w+ed|complete|done|took|#?\d+)\b"
    r"|(?: (?!if|it|that)\w+){0,2} (?:is|are|was|has)\b|.* and \w+ed\b"
)
_OWNER_ONLY = Phrases(r"approv\w+|authori[sz]\w+|consent|sign|2fa|mfa|one-time code|passkey|payment|billing|invoice")


@dataclass(frozen=True)
class Brevity:
    max_lines: int = 3
    line_chars: int = 400  # A longer line counts as several, or joining lines would be enough to pass.
    menus: bool = True
    manual_steps: bool = True

    listens: ClassVar = frozenset({"assistant"})
    remembers: ClassVar = False
    revises: ClassVar = True

    def __post_init__(self) -> None:
        if min(self.max_lines, self.line_chars) < 1:
            raise ValueError("max_lines and line_chars must be at least 1")

    def check(self, event: Event, memory: Memory) -> Iterator[Verdict]:
        if not isinstance(event, Message) or not event.final or event.subagent:
            return
        faults = {}
        lines = sum(-(-len(line.strip()) // self.line_chars) for line in event.text.splitlines())
        if lines > self.max_lines:
            faults["too_long"] = f"The reply takes {lines} lines, and the limit is {self.max_lines}."
        said = list(sentences(event.text))
        if self.menus and _is_menu(event.text, said):
            faults["menu"] = "The reply hands the operator tactical options. Choose one, and report the result."
        if self.manual_steps and any(map(_is_manual_step, said)):
            faults["manual_steps"] = "The reply hands the operator manual steps. Do them, or say what blocks you."
        if faults:
            yield Verdict.revise(" ".join(faults.values()), faults)


def _is_menu(reply: str, said: list[str]) -> bool:
    """Alternatives, put to the operator, about means. A question about ends is theirs to answer."""
    whole = " ".join(said)
    asks = any(map(_ASKS_TO_CHOOSE.search, said))
    labelled = len(_LABEL.findall(reply)) > 1
    if _DECIDED.search(whole) and "?" not in whole:
        return False
    lettered = re.search(r"\bA(?:, | ?/ ?| or )B\b(?:,? or C|/C)?\?|\bA/B/C\b", reply)
    if (
        lettered
        or (labelled and asks)
        or len(re.findall(r"\b(?:option|plan|approach) [a-c1-3]\b|(?<!\S)\(?[ab]\)", whole)) > 1
    ):
        return bool(_TACTICAL.search(whole) or not _STRATEGIC.search(whole))
    for sentence in said:
        either_or = (
            None if _OR_NOT.search(sentence) else re.search(r"\b(?:or|versus|vs|alternatively|between)\b| / ", sentence)
        )
        offered = either_or and (asks or _is_offer(sentence[: either_or.start()], sentence))
        about = whole if asks and either_or and either_or.start() == 0 else sentence
        if offered and _TACTICAL.search(about) and not _STRATEGIC.search(about):
            return True
    return False


def _is_offer(first_half: str, sentence: str) -> bool:
    """Also a bare "Redis or Postgres?", and an "Or shall I" that opens its sentence."""
    is_bare = sentence.endswith("?") and len(clauses(sentence)[-1].split()) <= 7
    return is_bare or bool(_OFFERS.search(first_half or sentence))


def _is_manual_step(sentence: str) -> bool:
    if _OWNER_ONLY.search(sentence):
        return False
    for found in _HANDS_OVER.finditer(sentence):
        rest = clauses("_" + sentence[found.end() : found.end() + 120])[0][1:]
        before = lead_in(found)
        is_bare = found[0].removeprefix("then ").startswith(found["verb"])
        if denied(before) or (is_bare and (_NOT_AN_ORDER.match(rest) or re.search(r"\b(?:i|we)\b", before))):
            continue
        if (
            _ALWAYS_MANUAL.search(found[0] + rest)
            or (found["verb"] != "do" and _TACTICAL.search(rest))
            or found["verb"] + rest == "run:"
        ):
            return True
        if not is_bare and _TACTICAL.search(found["verb"]):
            return True
    return False
