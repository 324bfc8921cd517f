"""A tool call's way from the model to the tool: checked, perhaps held, and cleared as it is about to run.

Each decision is kept in the session's state, so a run that resumes after a hold never makes one afresh.
"""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from agentguard.engine import Ruling
from agentguard.events import ToolCall
from agentguard.live.conversation import Conversation
from agentguard.live.state import CallDecision
from agentguard.live.unread import deliver
from agentguard.privacy import mask
from agentguard.support.files import digest
from agentguard.verdicts import BLOCKED_BY, NOT_RUN

SAME_CALL_TRIES = 3
REFUSALS_IN_A_TURN = 8
ABANDONED = f"{NOT_RUN} the operator sent a new message before this call could run."
CUT_OFF = "No result: the turn was cut off, and this call may have run. Check before you repeat it."
MALFORMED = f"{NOT_RUN} this call's arguments were not valid JSON."
SENT_BACK = f"{NOT_RUN} the reply that made this call was sent back."

_ASK_OPERATOR = "This needs the operator's confirmation. Ask them in your reply."
_NEEDS_STAFF = "Only staff can allow this, whatever the customer says. Tell the customer that you cannot do it here."


class Refusal(NamedTuple):
    """Why a call does not run.

    Attributes:
        text: What the model is told in place of the call's result.
        fields: The same for a program: `card`, `action`, `reason`, `terms` and `rejected`.
    """

    text: str
    fields: dict[str, Any]


class Clearance(NamedTuple):
    """The call as it may run, unless there is a refusal to give the model instead."""

    call: ToolCall
    refusal: Refusal | None = None


def check_calls(conversation: Conversation, calls: Sequence[ToolCall], only: Collection[str] | None = None) -> None:
    """Shows the calls to the cards that have not checked them, or `only` to those named. Nothing is logged yet."""
    engine, memories, learnt = conversation.engine, conversation.state.memories, conversation.learnt
    with learnt.lock:
        conversation.share()
        if conversation.parent and calls and not decision_on(conversation, calls[0]).verdicts:
            learnt.show_running(engine, memories, calls[0].message)
        for call in calls:
            decision = decision_on(conversation, call)
            checked = engine.check_call(rewritten(call, decision), memories, decision.verdicts, only)
            if checked.args is not call.args:
                decision.args = dict(checked.args)
            if conversation.parent and only is None and not engine.rulings(decision.verdicts, "block"):
                learnt.note_call(checked)


def decide_calls(conversation: Conversation, calls: Sequence[ToolCall], *, can_ask: bool) -> None:
    """Checks one reply's calls, logs their fires, sits out any wait, and marks each as free, held or refused.

    A hold is a refusal if the host cannot ask, or if nobody who may decide it would be asked.
    """
    can_ask = can_ask and conversation.runtime.holds_answered
    if deliver(conversation, conversation.inbox()):
        calls = _start_again(conversation, calls)
    while (seconds := _check_and_log(conversation, calls)) > 0:
        conversation.runtime.clock.sleep(seconds)
        if not deliver(conversation, conversation.inbox()):
            break
        calls = _start_again(conversation, calls)
    for call in calls:
        _hold_or_refuse(conversation, decision_on(conversation, call), can_ask)
    count_refusals(conversation, [decision_on(conversation, call) for call in calls])


def clear_call(conversation: Conversation, call: ToolCall) -> Clearance:
    """The last word on a call, given the arguments with which its tool is about to run.

    It is decided again if the arguments have changed, the inbox has news, or the run was paused.
    """
    earlier = conversation.state.calls.get(call.id) or CallDecision(digest="", verdicts={})
    call_digest = _digest(call)
    unchanged = earlier.digest == call_digest
    if earlier.refusal is not None and (unchanged or earlier.rejected):
        return Clearance(call, refusal_in(earlier))
    has_news = deliver(conversation, conversation.inbox())
    if has_news or not unchanged or earlier.holds or earlier.stale:
        fresh = CallDecision(call_digest, verdicts={}, approved=earlier.approved, logged=earlier.logged)
        conversation.state.calls[call.id] = fresh
        decide_calls(conversation, [call], can_ask=False)
    decision = conversation.state.calls[call.id]
    if decision.refusal is not None:
        return Clearance(call, refusal_in(decision))
    if not unchanged:
        conversation.changed_calls.append(rewritten(call, decision))
    return _dispatch(conversation, rewritten(call, decision))


def refusal_in(decision: CallDecision) -> Refusal | None:
    """The refusal, if that is what was decided."""
    if decision.refusal is None:
        return None
    # A checkpoint from before causes were kept has only the text.
    unknown = {"card": "", "action": "block", "reason": decision.refusal, "terms": []}
    return Refusal(decision.refusal, {**(decision.cause or unknown), "rejected": decision.rejected})


def card_refusal(card: str, reason: str, terms: Sequence[str] = ()) -> Refusal:
    """The refusal of a call that a card allowed, but whose verdict could not be carried out."""
    reason = mask(reason)
    fields = {"card": card, "action": "block", "reason": reason, "terms": list(terms), "rejected": False}
    return Refusal(f"{BLOCKED_BY}{card}: {reason}", fields)


def held_calls(conversation: Conversation, calls: Sequence[ToolCall]) -> list[ToolCall]:
    """Those of the calls that wait for the operator."""
    decisions = conversation.state.calls
    return [call for call in calls if call.id in decisions and decisions[call.id].holds]


def decision_on(conversation: Conversation, call: ToolCall) -> CallDecision:
    """What has been decided about the call so far."""
    decisions = conversation.state.calls
    if call.id not in decisions:
        decisions[call.id] = CallDecision(_digest(call), verdicts={})
    return decisions[call.id]


def rewritten(call: ToolCall, decision: CallDecision) -> ToolCall:
    """The call with the arguments that a rewrite gave it, if any did."""
    if decision.args is None:
        return call
    return replace(call, args=decision.args)


def count_refusals(conversation: Conversation, decisions: Sequence[CallDecision]) -> None:
    """Ends the turn once the model keeps trying one refused call, or has had too many refused in all."""
    refused = {decision.digest: decision.refusal for decision in decisions if decision.refusal is not None}
    if not refused:
        return
    counts = conversation.state.refusals
    for key in (*refused, "all"):
        counts[key] = counts.get(key, 0) + 1
    most_tried = max(refused, key=lambda key: counts[key])
    if counts[most_tried] >= SAME_CALL_TRIES or counts["all"] >= REFUSALS_IN_A_TURN:
        reason = refused[most_tried].splitlines()[0]
        conversation.state.stop = f"[agentguard] Stopped this turn after {counts['all']} refused tries. {reason}"


def _check_and_log(conversation: Conversation, calls: Sequence[ToolCall]) -> float:
    """Returns how many seconds the calls must wait."""
    check_calls(conversation, calls)
    fired = []
    for call in calls:
        decision = decision_on(conversation, call)
        if any(decision.verdicts.values()):
            conversation.engine.log_fires(call, decision.verdicts, decision.logged)
            conversation.keep(decision.verdicts)
            fired.append(decision.verdicts)
    return conversation.engine.wait_seconds(fired)


def _start_again(conversation: Conversation, calls: Sequence[ToolCall]) -> list[ToolCall]:
    """After news from the inbox, the verdicts so far no longer count. Returns the calls as of now."""
    for call in calls:
        decision = decision_on(conversation, call)
        decision.verdicts, decision.args = {}, None
    now = conversation.runtime.clock.time()
    return [replace(call, time=now) for call in calls]


def _hold_or_refuse(conversation: Conversation, decision: CallDecision, can_ask: bool) -> None:
    stops = conversation.engine.strictest(decision.verdicts)
    is_blocked = bool(stops) and stops[0].verdict.action == "block"
    if not is_blocked:
        stops = [hold for hold in stops if _card_and_reason(hold) not in decision.approved]
    if not stops:
        return
    card, verdict = stops[0]
    terms = [mask(str(term)) for term in verdict.terms]
    decision.cause = {"card": card.name, "action": verdict.action, "reason": mask(verdict.reason), "terms": terms}
    if can_ask and not is_blocked:
        decision.holds = [_card_and_reason(hold) for hold in stops]
    else:
        decision.refusal = _refusal_text(conversation, stops)


def _dispatch(conversation: Conversation, call: ToolCall) -> Clearance:
    """Lets each card add to an allowed call's arguments, as the locks do for a task that goes to a worker."""
    for card in conversation.engine.cards_on:
        if card.dispatch is None:
            continue
        try:
            args = card.dispatch(call, conversation.state.memories.get(card.name, {}))
        except Exception as error:
            return Clearance(call, card_refusal(card.name, f"it failed with {error!r}.", ["error"]))
        if args:
            call = replace(call, args=args)
    return Clearance(call)


def _digest(call: ToolCall) -> str:
    try:
        return digest(call.name, call.args)
    except (RecursionError, TypeError, ValueError):
        return call.name  # Beyond the limits, so it is refused in any case.


def _card_and_reason(ruling: Ruling) -> list[str]:
    return [ruling.card.name, mask(ruling.verdict.reason)]


def _refusal_text(conversation: Conversation, stops: Sequence[Ruling]) -> str:
    """What the model is told in place of the call's result."""
    lines = [f"{BLOCKED_BY}{card.name}: {mask(verdict.reason)}" for card, verdict in stops]
    if stops[0].verdict.action == "hold":
        is_customer = conversation.runtime.catalog.speaker == "customer"
        lines.append(_NEEDS_STAFF if is_customer else _ASK_OPERATOR)
    # A card that reminds has shown its body already.
    lines += dict.fromkeys(card.body for card, _ in stops if card.body and card.remind is None)
    return "\n".join(lines)
