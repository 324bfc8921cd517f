"""The turns of phrase by which a reply puts an answer forward, reports one or denies one."""

import re


def _words(*alternatives: str) -> re.Pattern[str]:
    return re.compile("|".join(alternatives), re.IGNORECASE)


_ADVERBS = r"(?:(?:\w+ly|indeed|still|now|then|also|just|therefore|thus|in fact) ){0,3}"
_IS = r"(?:is|are|was|were|be|been|remains?|stays?|becomes?)"
_SUBORDINATE = r"because|since|as(?! of)|if|unless|while|although|though|whereas|given|when|once|assuming|with"
_OPERATOR = r"\b(?:plus|minus|times|mod|modulo|divided by)\b"
_FILLER = r"us|you|it|on|a|an|the|total of|sum of|report|step"
_YIELDS = (
    rf"{_IS}|prints?|printed|outputs?|gives?|giving|gets?|got|equals?|takes?|leaves?|leaving|makes?|making|totals?"
    r"|totall?ing|returns?|yields?|has|have|start|results? in|resulting in|(?:falls?|lands?) on|stand by|owned by"
    r"|(?:comes?|up|equal|sums?|summing|assigned|belongs|us|total|it|back|amounts) to|(?:came|comes|originates) from"
)

# Sentences and clauses.
CLAUSE_BREAK = _words(
    r";|—| – |, (?=(?:and|not|then|the|it|there|that|this|I|we|you|my)\b)",
    rf"(?=\b(?:but|so|which|making|meaning|leaving|giving|{_SUBORDINATE}) )",
)
ASIDE = _words(r", not \w+(?: \w+)?,")
REASON = _words(rf"\W*(?:{_SUBORDINATE})\b[^,]*$")
CONCLUSION = _words(r"\W*(?:so|therefore|thus|hence|in (?:conclusion|summary|short)|overall)\b")
SUPPOSITION = _words(r"\b(?:if|unless|otherwise|once \w+ is)\b", r"\w+ing\b.*\bwould\b.*\bbut\b")
CHANGE_OF_MIND = _words(r"\b(?:however|but|wait|actually|correction|apolog\w+|sorry|mistake|now|new|updated?|after)\b")

# What stands just before a number or name.
LEADS_TO = _words(
    rf"(?:\b(?:{_YIELDS})|'s|[=≈]|(?<!\d):) ?{_ADVERBS}(?:(?:{_FILLER}) ){{0,3}}$",
    r"^but (?:rather )?$|\b(?:making|makes|for) (?:the|a) (?:\w+ )?(?:total|sum)(?: [a-z]+){0,2} $",
)
OPENS_A_CLAUSE = _words(rf"(?:^|[,:]|\b(?:that|so|and|but|then|thus|means|making))\W*{_ADVERBS}(?:\w+ )?$")
PREPOSITION = _words(r"\b(?:in|of|than|from|to|for|by|with|on|at|after|before|needs?) (?:\w+ )?$")
OPERATOR_BEFORE = _words(rf"(?:[-+*/%#<>]|{_OPERATOR}) ?$")
DENIED_BEFORE = _words(
    r"(?:\b(?:not|never|no longer|neither|nor|instead of|rather than)|n't) (?:\w+ ){0,2}$",
    r"(?:\bnot|n't) (?:\w+ )?(?:think|believe|agree|mean|say|sure|true|see)\b|\bwhether\b",
)
SAYS_ANSWER = _words(
    r"\banswer\b|\bI (?:still )?(?:get|stand by) $",
    r"\b(?:correct|final) (?!(?:that|calculation|way|approach|method)\b)(?:\w+ ){1,5}(?:is|should|remains)\b",
    rf"(?:^|, |\b(?:that|so|but) ) ?it(?:'s| {_ADVERBS}(?:is|remains|(?:should|must|will) {_ADVERBS}be))"
    rf" {_ADVERBS}(?:on )?(?:a )?$",
)

# What stands just after one.
VERB = _words(rf" (?:\w+ ){{0,2}}?{_ADVERBS}(?:{_IS}|can|will|would|should|must|has)\b")
OPERATOR_AFTER = _words(rf"(?: [a-z]+){{0,2}} ?(?:[+*/%<>=]|- ?\d|{_OPERATOR})", r", (?:and )?\d")
AFFIRMED = _words(rf"(?: \w+)? {_ADVERBS}(?:{_IS} {_ADVERBS}(?:the )?(?:correct|right|answer)|stands|holds)\b")
DENIED_AFTER = _words(
    rf",?(?: \w+)? {_ADVERBS}(?:cannot|\w+n't|(?:{_IS}|can|does|would) {_ADVERBS}"
    r"(?:not|no longer|wrong|incorrect|void|blocked|already|an? (?:mistake|error)))\b"
)
ALTERNATIVE = _words(r"(?: [a-z]+)?,? (?:or|and)(?: maybe| perhaps| possibly| report)? $")

# What may stand anywhere in the claim about one.
REPORTED = _words(
    r"\b(?:said|says?|saying|states?|stated|stating|claim\w*|suggest\w*|propos\w+|thought|insist\w*|assum\w+)\b",
    r"\b(?:you|they) (?:think|believe|get|got|mentioned)\b",
    r"\byour (?:\w+ )?(?:answer|result|figure|calculation|total|count)\b",
    r"\b(?:mistakenly|incorrectly)\b",
)
EARLIER = _words(r"\b(?:previous|earlier|former|initial|original)(?:ly)?\b")
ANOTHER_TIME = _words(r"\b(?:was|were|had|until|after(?! \d)|afterwards|later)\b")
ORDINAL = _words(r"\b(?:first|second|third|fourth|fifth)\b")

# Whole replies that name no answer.
KEEPS = _words(
    r"(?:\bnot|n't) (?:change|affect|alter) (?:anything|(?:\S+ ){1,2}(?:answer|result|output|outcome|conclusion))",
    r"\bI stand by\b",
    r"\b(?:answer|result|conclusion) (?:still )?(?:stands|holds)",
    r"\b(?:answer|result|conclusion) (?:is|remains|stays) (?:still )?(?:the same|unchanged|correct)",
)
AGREES = _words(r"\byou(?:'re| are) (?:\w+ly )?(?:right|correct)\b(?!.*\b(?:but|however)\b)")
