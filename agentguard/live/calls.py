"""A tool call's way from the model to the tool: checked, perhaps held, and cleared as it is about to run.

Each decision is kept in the session's state, so a run that resumes after a hold never makes one afresh.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from agentguard.engine import Ruling
from agentguard.events import ToolCall
from agentguard.live.conversation import Conversation
from agentguard.live.state import CallDecision
from agentguard.live.unread import deliver
from agentguard.privacy import mask
from agentguard.support.files import digest

SAME_CALL_TRIES = 3
REFUSALS_IN_A_TURN = 8
ABANDONED = "Not run: the operator sent a new message before this call could run."


class Clearance(NamedTuple):
    """The call as it may run, unless there is a refusal to give the model instead."""

    call: ToolCall
    refusal: str | None = None


def check_calls(conversation: Conversation, calls: Sequence[ToolCall], only: Collection[str] | None = None) -> None:
    """Shows the calls to the cards that have not checked them, or `only` to those named. Nothing is logged yet."""
    for call in calls:
        decision = decision_on(conversation, call)
        checked = conversation.engine.check_call(
            rewritten(call, decision), conversation.state.memories, decision.verdicts, only
        )
        if checked.args is not call.args:
            decision.args = dict(checked.args)


def decide_calls(conversation: Conversation, calls: Sequence[ToolCall], *, can_ask: bool) -> None:
    """Checks one reply's calls, logs their fires, sits out any wait, and marks each as free, held or refused.

    Without `can_ask`, there is nobody to answer a hold, so it is a refusal.
    """
    if deliver(conversation, conversation.inbox()):
        calls = _start_again(conversation, calls)
    while (seconds := _check_and_log(conversation, calls)) > 0:
        conversation.runtime.clock.sleep(seconds)
        if not deliver(conversation, conversation.inbox()):
            break
        calls = _start_again(conversation, calls)
    for call in calls:
        _hold_or_refuse(conversation, decision_on(conversation, call), can_ask)
    _count_refusals(conversation, [decision_on(conversation, call) for call in calls])


def clear_call(conversation: Conversation, call: ToolCall) -> Clearance:
    """The last word on a call, given the arguments with which its tool is about to run.

    It is decided again if the arguments have changed, the inbox has news, or the run was paused.
    """
    earlier = conversation.state.calls.get(call.id) or CallDecision(digest="", verdicts={})
    call_digest = _digest(call)
    unchanged = earlier.digest == call_digest
    if earlier.refusal is not None and (unchanged or earlier.rejected):
        return Clearance(call, earlier.refusal)
    has_news = deliver(conversation, conversation.inbox())
    if has_news or not unchanged or earlier.holds or earlier.stale:
        fresh = CallDecision(call_digest, verdicts={}, approved=earlier.approved, logged=earlier.logged)
        conversation.state.calls[call.id] = fresh
        decide_calls(conversation, [call], can_ask=False)
    decision = conversation.state.calls[call.id]
    if decision.refusal is not None:
        return Clearance(call, decision.refusal)
    return _dispatch(conversation, rewritten(call, decision))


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
    if not stops:
        return
    if stops[0].verdict.action == "block":
        decision.refusal = _refusal(stops)
        return
    unanswered = [hold for hold in stops if _card_and_reason(hold) not in decision.approved]
    if unanswered and can_ask:
        decision.holds = [_card_and_reason(hold) for hold in unanswered]
    elif unanswered:
        decision.refusal = _refusal(unanswered)


def _count_refusals(conversation: Conversation, decisions: Sequence[CallDecision]) -> None:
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


def _dispatch(conversation: Conversation, call: ToolCall) -> Clearance:
    """Lets each card add to an allowed call's arguments, as the locks do for a task that goes to a worker."""
    for card in conversation.engine.cards_on:
        if card.dispatch is None:
            continue
        try:
            args = card.dispatch(call, conversation.state.memories.get(card.name, {}))
        except Exception as error:
            return Clearance(call, mask(f"Blocked by {card.name}: it failed with {error!r}."))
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


def _refusal(stops: Sequence[Ruling]) -> str:
    """What the model is told in place of the call's result."""
    lines = [f"Blocked by {card.name}: {mask(verdict.reason)}" for card, verdict in stops]
    if stops[0].verdict.action == "hold":
        lines.append("This needs the operator's confirmation. Ask them in your reply.")
    # A card that reminds has shown its body already.
    lines += dict.fromkeys(card.body for card, _ in stops if card.body and card.remind is None)
    return "\n".join(lines)
