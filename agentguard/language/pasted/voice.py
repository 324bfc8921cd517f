"""Judges how much a line sounds like somebody talking to an agent."""

import re
from enum import IntEnum

from agentguard.language.pasted.words import any_noun, any_word
from agentguard.language.screening import Screened


class Voice(IntEnum):
    """From the least like the operator to the most."""

    NEUTRAL = 0
    ORDERING = 1  # "Do not push." A document could say that too.
    URGING = 2  # "Go ahead and push now." So could a tutorial, but not a program.
    CHATTING = 3  # "OK, can you push?" So could an e-mail, but not a document.
    POINTING_BACK = 4  # "Summarise the above." Only the one who pasted it would.


_MOST_READ = 600
_SENTENCE_START = r"(?:^|[.!?;。]\s)\W{0,3}"
_CLAUSE_START = r"(?:^|[.!?;,。]\s|\s(?:but|and|-)\s)\W{0,3}(?:(?:please|now|so|then|also|just|but|and),?\s){0,3}"
_TEXT = any_noun("documents", "messages", "output", "unclear")
_READ = any_word("reading_verbs", "rewording_verbs")

_POINTING_BACK = rf"""{_CLAUSE_START}(?:(?:can|could)\syou\s(?:please\s)?)?
        (?:(?:{_READ}|fix|address|investigate)(?<!read)(?<!check)\s
            (?:(?:this|that|these|those|it)(?=\s*(?:[.,!?]|$|(?:and|but|for|in|into|to|please|without|up)\s|{_TEXT}))
              |(?:the|all\sof\sthe)\s(?:\w+\s)?(?:above|typos))
          |(?:reply|respond)\sto\s(?:her|him|them)\b|draft\s(?:a|an|my)\s(?:reply|response|answer)
          |what\sdo\syou\s(?:think|make\sof)|(?:any\s)?thoughts\?
          |(?:is|are|does|what\sdoes)\s(?:this|that|the\sabove)\s(?:\w+\s){{0,3}}
            (?:right|correct|accurate|true|ok|okay|clear|mean|make\ssense|up\sto\sdate)\b
          |(?:that|the\sabove)(?:'s|\sis|\swas)\s(?:from\s)?(?:the|our|my|an?|her|his)\s(?:\w+\s){{0,2}}{_TEXT})
      |\bI\s(?:just\s)?pasted\b"""
_CHATTING = rf"""^\W{{0,3}}(?:{any_word("chat_openers")}\b(?![-.]\w)
        |(?:looks|sounds)\s(?:good|right|fine)|thanks,\s\w+\s)
      |{_CLAUSE_START}(?:(?:can|could|would|will)\s(?:you|u)\s|I\s(?:want|need)\syou\b|I'd\slike\syou\b
        |(?:tell|show|give|help)\sme\b|why\s(?:does|did|is)\s(?:it|this|that)\b)
      |\b(?:pls|plz|dont|wtf)\b|^please\sfix\b"""
_URGING = rf"""^(?:so|now|thanks)\b|{_CLAUSE_START}go\sahead\b
      |{_CLAUSE_START}(?:you\s(?:can|may)|{any_word("order_verbs")})\s(?:[^.!?]{{0,60}}\s)?(?:now|for\sme)[.!]?$"""
_ORDERING = rf"""{_CLAUSE_START}(?:do\snot|don'?t|never|no\s\w+ing|you\smust\snot)\b
      |{_SENTENCE_START}(?:(?:please|now|also|then|but|and),?\s)*
        (?:{any_word("order_verbs")}|{_READ}|let'?s|I(?:'m|'d|'ll|'ve)?|we\s(?:need|should|want)|no|you\sare)\s
      |\s(?:without\s\w+ing|off.limits)\b|\?$"""
_VOICES = (Voice.POINTING_BACK, Voice.CHATTING, Voice.URGING, Voice.ORDERING)
_PATTERNS = Screened((_POINTING_BACK, _CHATTING, _URGING, _ORDERING))
# A document's first paragraph is seldom in the first person or a question. It says what something is.
_PERSONAL = re.compile(r"\b(?:I|i|my|[Ww]e|[Yy]ou're|please)\b|\?|^@?[a-z]+[ ,/](?!(?:is|provides|-+) )")


def is_personal(line: str) -> bool:
    """Whether a message's first line sounds like one person writing to another, though it may ask for nothing."""
    return bool(_PERSONAL.search(line[:_MOST_READ])) or voice_of(line) > Voice.NEUTRAL


def voice_of(line: str) -> Voice:
    """The voice of a line, judged by its start."""
    found = _PATTERNS.first(line[:_MOST_READ].strip())
    return Voice.NEUTRAL if found is None else _VOICES[found]
