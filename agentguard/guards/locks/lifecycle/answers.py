"""Recognises the short answers: yes, no, go ahead and carry on."""

from enum import Enum

from agentguard.guards.locks.parse.words import grammar


class ShortAnswer(Enum):
    """What a clause of a few words says to the assistant's last message. Each value is its pattern."""

    GO = r"""go ahead|go for it|go|proceed|do it|do that|do so|make it so|ship it|approved?|green light|good to go
        |you(?:'re| are) (?:good|clear) to go|you (?:can|may) (?:go ahead|proceed|start|do it)|please do
        |I(?:'d| would) like to (?:proceed|go ahead)|I approve
        |(?:I (?:follow|agree with|accept)|go with|follow) your (?:recommendation|suggestion|proposal)s?"""
    CARRY_ON = r"continue|carry on|keep going|go on"
    PRAISE = r"""(?:(?:that|this|it|the plan|plan|all) )?(?:sounds|looks) (?:good|great|right|fine)(?: to me)?
        |lgtm|sgtm|all good|(?:it|that|this)(?:'s| is) perfect"""
    YES = r"""y|ye[ap]?|yes+|yeah|yup|sure(?: thing)?|ok|okay|k|alright|fine|confirm(?:ed)?|I confirm|correct|agreed
        |I agree|(?:that|it)(?:'s| is) (?:right|correct|fine|ok|okay)|absolutely|definitely|of course|please
        |why not|👍"""
    NO = r"""n|no|nope|nah|no way|(?:no )?not (?:yet|now)|don'?t|do not|don'?t do (?:it|that)|hold (?:off|on)|wait
        |(?:keep|leave) (?:it|that|the \w+)(?: in place| on| as is)?|(?:I'd )?rather not"""


ANY_ANSWER = "|".join(answer.value for answer in ShortAnswer)
_ANSWER = grammar(
    rf"""(?:(?:yes|yeah|yep|sure|ok|okay|alright|now|please|just|let'?s|let|then|oh|well) )*?
    (?:{"|".join(f"(?P<{answer.name}>{answer.value})" for answer in ShortAnswer)})
    (?: (?:now|please|pls|then|thanks|thank you|anyway|with (?:it|that|this|the plan|your plan)))*"""
)
_OPENS_WITH_YES = grammar(r"(?:yes|yeah|yep|yup)\b|y (?=please|pls|go|keep|continue)")


def short_answer(clause: str) -> ShortAnswer | None:
    """The answer that a clause gives, if it is nothing more, or starts with a yes."""
    if len(clause) < 60 and (found := _ANSWER.fullmatch(clause)):
        return ShortAnswer[found.lastgroup or ""]
    return ShortAnswer.YES if _OPENS_WITH_YES.match(clause) else None
