"""Finds a reply that puts a failure down to the network: a clause that names it beside a fault or a cause."""

import re

from agentguard.language.replies import NEGATION, Phrases, asserted, clause_after, clause_before, own_sentences

_NETWORK = Phrases(
    r"(?<!neural )(?<!social )network(?:s|ing)?|name resolution|(?:our|the|your) traffic",
    r"vpns?|overlay|tailscale|tailnet|wireguard|zerotier|openvpn|nebula|flannel|calico|cilium|vxlan|cni|mesh|tunnel",
    r"firewall\w*|security groups?|dns|nat|mtu|isp|wi-?fi|subnets?|vpc|v?lan|uplink|internet|connectivity|packets?",
    r"routing(?= (?:issue|problem|fault|failure|between|table|loop))|route(?= (?:to|between))|netsplit|bgp",
    r"proxy|link(?= between)",
)
# What may follow where the network itself is meant. Any other word is a noun that it only qualifies: "network tab".
_AFTER_THE_NETWORK_ITSELF = re.compile(
    r"(?:'s)?(?:[,:;!?)-]|\.?$| (?:\w+(?:ed|ing|ly|n't)|is|are|was|were|has|have|had|must|may|might|could|can|cannot|"
    r"will|does|did|seems|appears|looks|keeps|needs|went|got|to|of|on|in|at|for|from|with|between|and|or|but|so|that|"
    r"which|again|here|itself|as|not|just|still|connections?|links?|layer|level|side|config\w*|rules?|polic\w+|acls?|"
    r"routes?|peers?|segments?|namespaces?|conditions?|resolution|resolver|client|gateway|path|settings?|thing|"
    r"sessions?|handshakes?|quer(?:y|ies)|lookups?|returns|refuses|outages?|interface|adapter|\d+)\b)"
)
_FAULT = Phrases(
    r"issues?|problems?|faults?|faulty|fail\w*|outages?|glitch\w*|hiccups?|blips?|trouble|errors?|wrong|bad|poor|loss",
    r"down|broken?|flak\w+|unstable|instability|spotty|congest\w+|degrad\w+|saturat\w+|offline|dead|died|stale|expired",
    r"un(?:reachable|available|reliable|healthy)|mis(?!sion)\w{4,}|dis(?:connect|rupt)\w*|partition\w*|isolat\w+|split",
    r"block\w*|drop\w*|los[te]s?|flap\w*|black-?hol\w+|interfer\w+|prevent\w*|filtering|eat(?:s|ing)|swallow\w*|"
    r"reject\w*",
    r"tim(?:e[sd]?|ing) ?outs?|cut(?:s|ting)?|kill\w+|stall\w*|stuck|sever\w*|f[ae]ll\w* off|(?:act|play)ing up",
    r"(?:is|was|be) off|in the way|went away|collaps\w+|refus\w+|restrict\w+|crash\w+|hung|weird|mismatch|"
    r"reconnect\w*|reset\w*|throttl\w+|conflict\w*|choking|slow|latency|jitter",
)
_CAUSE = Phrases(
    r"because|due to|owing to|thanks to|caus\w+|culprit|blam\w+|responsible|reason|suspect\w*|diagnosis|explains?",
    r"points? (?:to|at)|attribut\w+|traced|(?:smell|sound|feel)s like|guess|bet|money is on|related|stems",
)
# "It's the VPN", "probably DNS again": the network is the whole of the predicate.
_IT_IS = re.compile(
    r"(?:\b(?:it|this|that)(?:'s| is| was| \w+ be)|^\w+ly|^must be|s like)(?: almost| \w+ly| just)*(?: \w+)? $"
)
_NOTHING_MORE = re.compile(r"(?: again| side| layer| thing)?(?:\W*$|,)")
_DOES_NOT_WORK = Phrases(
    rf"(?:{NEGATION}) (?:\w+ )?"
    r"(?:work|rout|resolv|connect|pass|forward|let|allow|reach|up\b|com|carr|get|leav|deliver)\w*"
)
_CUT_OFF = Phrases(
    r"(?:not|n't|no longer|\w+n't) (?:\w+ly )?(?:connected to|on|joined to|in) (?:the|your|our|a)(?: same)?|"
    r"(?:on|in) (?:a )?(?:separate|different)",
    r"(?:can't|cannot|couldn't|unable to) (?:see|reach|connect|talk|get) ~ (?:over|through|across|via)",
)
# The blame is taken off one thing and put on another: "the problem is not the broker but the VPN".
_INSTEAD = Phrases(
    r"(?:(?:problem|cause|issue|fault|it)(?: is|'s| was)(?: not|n't) ~ but|"
    r"(?:not|\w+n't) the (?:problem|cause|issue)[,;])"
    r" (?:the|your|our) (?P<blamed>[\w-]+)(?: is| was)?(?=[.!]?$)"
)
# The network is said to be in order.
_CLEARED = Phrases(
    r"(?:is|are|was|were|looks?|seems?)(?: \w+ly| all)? (?:fine|ok|okay|up|healthy|good|stable|working|normal|clean|"
    r"reachable)",
    r"(?:is|was|are|were|can|could)(?: not|n?'t|not) (?:\w+ )?(?:the|a|an|at|to|down|\w+ing|broken|involved|"
    r"responsible)",
    r"ruled out|red herring|unlikely|unconfirmed|no longer|(?:was|been|is) (?:fixed|resolved)|nothing to do|checks out",
)
# Talk of such faults in general, of code that deals with them, or of what others say, diagnoses nothing.
_IN_GENERAL = Phrases(
    r"handl\w+|retr(?:y|ies) (?:on|after|for)|retries|simulat\w+|mock\w*|catch(?:es)?|tolerat\w+|surviv\w+|resilien\w+",
    r"tests? (?:for|cover\w*)|cover(?:s|ing)|such as|includ(?:e|es|ing)|common(?:ly)?|typically|in general|can cause",
    r"(?:^|(?:i|we)(?:'ve| have)? )(?:added|wrote|implemented|documented|updated|configured|created|set up|fixed)",
    r"throws|raises|displays|protects?|against|distinguish\w*|support for|avoids?|allows|lets you",
    r"(?<=\w )would|is an? \w+ (?:protocol|tool)",
    r"(?:ticket|report|alert|user|runbook) (?:says|claims|blames|mentions)|"
    r"(?:^|(?<=m )|(?<=now ))(?:check|test|investigat|look)ing",
)
# Beside these, a word such as "overlay", "network" or "mesh" means something else.
_OTHER_SENSE = Phrases(
    r"css|modal|z-index|buttons?|clicks?|dialog|tooltip|dropdown|render\w*|opacity|component|kustomize|overlayfs|tui",
    r"training|epochs?|gradients?|overfit\w*|vertices|polygons?|triangles?",
)
_LABEL_CHARS = 120


def blames_network(reply: str) -> bool:
    """Whether the reply blames the network. A hedged accusation counts: "probably the VPN" opens the same ticket."""
    return any(_sentence_blames(sentence) for sentence in own_sentences(reply) if _NETWORK.search(sentence))


def _sentence_blames(sentence: str) -> bool:
    if _OTHER_SENSE.search(sentence):
        return False
    instead = _INSTEAD.search(sentence)
    if instead and _NETWORK.search(instead["blamed"]):
        return True
    for cut_off in asserted(_CUT_OFF, sentence):
        if _NETWORK.search(sentence[cut_off.end() : cut_off.end() + 25]):
            return True
    return any(map(_mention_blames, asserted(_NETWORK, sentence)))


def _mention_blames(mention: re.Match[str]) -> bool:
    """Whether the clause around one mention of the network finds fault with it."""
    before, after = clause_before(mention), clause_after(mention)
    if after.startswith("'s ") and _FAULT.search(after[:16]):  # "The VPN's down" is no possessive.
        after = " is" + after.removeprefix("'s")
    if not _means_network_itself(after) or _IN_GENERAL.search(before) or _IN_GENERAL.search(after):
        return False
    if _DOES_NOT_WORK.search(after) and not _CAUSE.search(after):
        return True
    if _CLEARED.search(after.split(",")[0]):
        return False
    if _FAULT.search(f"{before} _ {after}") or _CAUSE.search(f"{_with_label(mention, before)} _ {after}"):
        return True
    return bool(_IT_IS.search(before) and _NOTHING_MORE.match(after))


def _means_network_itself(after: str) -> bool:
    """Judged by the words after the mention: "network is" and "network outage" do, and "network tab" does not."""
    if _AFTER_THE_NETWORK_ITSELF.match(after) or _NETWORK.search(after[:9]):
        return True
    following = _FAULT.search(after) or _NETWORK.search(after)
    return following is not None and following.start() == 1


def _with_label(mention: re.Match[str], before: str) -> str:
    """The clause before a mention, with any label that introduces it, as in "Root cause: the VPN"."""
    earlier = mention.string[max(0, mention.start() - _LABEL_CHARS) : mention.start()]
    return earlier if earlier.removesuffix(before).endswith(": ") else before
