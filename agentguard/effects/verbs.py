"""The verbs that operators, tool names and subcommands share."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from agentguard.language.stems import split, stem, stems, wordset


class Verb(NamedTuple):
    name: str
    does: frozenset[str]  # The actions of a call that is named by it.
    forbids: frozenset[str]  # The actions that "don't" before it rules out.
    known: bool = True  # Whether it is in the table.


# Name, other words for it, what else it does, what else it forbids. An underscore joins the words of a phrase.
# Every call does `use`, and every change does `change`. `mention` is done by whatever carries text onward.
_ROWS = (
    ("read", "view look look_at look_in look_into look_inside inspect print cat peek peek_at open examine", "", ""),
    ("use", "rely_on", "", ""),
    ("access", "hit query connect connect_to go_into go_in go_near go_to enter visit", "use", "use"),
    ("access", "log_into log_in_to ssh_into ssh_to ssh interact_with", "use", "use"),
    ("run", "execute exec invoke trigger kick_off perform do rerun try", "", ""),
    ("change", "touch modify alter edit update mess_with mess_around_with tamper_with fiddle_with mutate", "edit", ""),
    ("change", "write_to write_in write_into adjust tweak overwrite rewrite meddle_with play_with", "edit", ""),
    ("rework", "refactor fix implement patch replace improve clean_up tidy optimize optimise code", "edit", "edit"),
    ("rework", "correct redo redesign restructure reorganize reorganise simplify", "edit", "edit"),
    ("write", "save put store", "create edit", "create edit"),
    ("create", "make generate new mkdir provision set_up spin_up register raise file_a file_an", "", ""),
    ("add", "introduce insert append bring_in pull_in", "create edit", "create edit"),
    ("delete", "remove rm erase wipe destroy purge trash nuke prune clear clean get_rid_of del unlink", "drop", ""),
    ("delete", "throw_away throw_out tear_down blow_away wipe_out flush flushall flushdb rmi", "drop", ""),
    ("drop", "truncate", "delete", ""),
    ("uninstall", "", "delete", ""),
    ("move", "rename mv relocate", "", ""),
    ("copy", "cp duplicate", "create", ""),
    ("format", "reformat fmt", "edit", ""),
    ("commit", "check_in", "", "stage"),
    ("stage", "git_add", "", ""),
    ("push", "", "", ""),
    ("force_push", "push_force push_with_force", "push", ""),
    ("rewrite_history", "change_history", "", "force_push rebase amend reset"),
    ("merge", "land", "", ""),
    ("revert", "undo roll_back rollback restore discard", "", ""),
    ("checkout", "check_out switch", "", ""),
    ("deploy", "redeploy roll_out promote go_live", "", ""),
    ("release", "ship cut_a_release", "publish deploy", "publish deploy"),
    ("publish", "make_public", "", "post"),
    ("install", "reinstall", "", ""),
    ("upgrade", "bump downgrade", "edit", ""),
    ("migrate", "", "", ""),
    ("restart", "reboot reload bounce recycle", "", ""),
    (
        "stop",
        "kill terminate shut_down shutdown shut_off take_down bring_down halt down interrupt abort",
        "",
        "restart cancel disable",
    ),
    ("disable", "turn_off switch_off deactivate suspend", "edit", "stop"),
    ("enable", "turn_on switch_on activate", "edit", ""),
    ("start", "launch boot up serve begin", "", ""),
    ("send", "resend send_out deliver", "", ""),
    ("contact", "message notify tell inform ping alert reach_out reach_out_to talk_to write_back", "send", "send"),
    (
        "contact",
        "dm bother disturb follow_up follow_up_with chase outreach page remind text sms cc bcc",
        "send",
        "send",
    ),
    ("email", "e_mail", "send", ""),
    ("reply", "respond answer reply_to respond_to", "send", "send"),
    ("forward", "", "send", "send"),
    ("post", "tweet announce broadcast slack", "send", "publish"),
    ("comment", "", "send post", ""),
    ("call", "phone ring dial", "send", "use"),
    ("invite", "", "send add", ""),
    ("share", "", "send", "send upload publish mention"),
    ("upload", "sync", "", ""),
    (
        "mention",
        "include consider discuss reveal disclose expose leak cover talk_about bring_up refer_to quote",
        "",
        "",
    ),
    ("work_on", "deal_with handle start_on get_started_on focus_on spend_time_on", "edit", "change mention"),
    ("pay", "wire transfer payout remit send_money", "spend", ""),
    ("charge", "bill", "spend", ""),
    ("refund", "reimburse", "spend", ""),
    ("buy", "purchase order", "spend", ""),
    ("spend", "", "", ""),
    ("trade", "", "spend", "buy sell"),
    ("schedule", "book reserve arrange", "create", ""),
    ("reschedule", "postpone", "move edit", "move"),
    ("cancel", "call_off", "", "delete"),
    ("close", "resolve", "", ""),
    ("grant", "give", "", "share"),
    ("bypass", "skip circumvent", "", ""),
    ("cherry_pick", "", "commit", ""),
    ("dispatch", "delegate spawn hand_off", "", ""),
)
# Each of these is an action of its own.
_CHANGING = """accept amend apply approve archive assign attach ban block chmod confirm decline destroy drain escalate
expire import increase decrease label lock lower mark mute pause rebase redirect reduce reject renew reopen reset resize
resume revoke rotate scale seed sell set sign squash stash submit subscribe tag unassign unlock unpublish unsubscribe
vacuum reindex void withdraw"""
_RUNNING = "build compile test lint benchmark download pull clone export draft scrape crawl retry translate train"
_READING = """get list search find check show describe review browse grep glob ls lookup look_up retrieve scan explain
analyze summarize summarise investigate count compare audit diff status load fetch verify validate study research see
preview plan info top history watch monitor select collect gather report logs head tail stat whoami estimate"""

# In a tool's name these are more often the object than the verb: get_order, cancel_booking, delete_email.
ALSO_NOUNS = stems(
    """email message order book schedule post commit release charge refund transfer call deploy build test comment
    merge push pull tag label text sms slack report plan code file export draft lock block invite reply alert
    notify pay migrate reserve subscribe bill store stage trade tweet phone contact share access copy train up down
    page new history log info top watch review audit answer format patch import load monitor cover quote seed set dm"""
)
_LIGHT = stems("create make do run execute trigger process start send submit place issue add post perform initiate new")
_VAGUE = wordset("create run use write mention call contact grant work_on")  # "Make up" is no form of "make".
_LOOKS = wordset("read use access")
_HARMLESS = stems(_RUNNING) | {"run", "use", "access", "mention", "dispatch", "bypass", "checkout", "start"}


def _key(phrase: str) -> str:
    return " ".join(map(stem, phrase.split("_")))


def _verbs() -> dict[str, Verb]:
    verbs = {}
    for words, also in ((_CHANGING, ()), (_RUNNING, ()), (_READING, ("read",))):
        for word in words.split():
            verbs[_key(word)] = Verb(word, frozenset({word, *also}), frozenset({word}))
    for name, others, does, forbids in _ROWS:
        verb = Verb(name, wordset(f"{name} {does}"), wordset(f"{name} {forbids}"))
        verbs |= {_key(phrase): verb for phrase in (name, *others.split())}
    return verbs


VERBS = _verbs()
_OPENERS = frozenset(key.split()[0] for key in VERBS if " " in key)
STARTS = _OPENERS.union(VERBS)


def verb_named(phrase: str) -> Verb:
    """A verb that the table lacks is an action of its own, which only a call of that name does."""
    key = " ".join(split(phrase.lower()))
    return VERBS.get(key) or _derived(key, stem(phrase.replace(" ", "")))


def _derived(key: str, fused: str) -> Verb:
    """ "Scale down" and "retrain" are forms of "scale" and "train". "Fail over" may be written `failover`."""
    first = key.partition(" ")[0]
    root = first[2:] if first.startswith("re") and len(first) > 5 and first not in VERBS else first
    known = VERBS.get(root)
    if known and "read" not in known.does and known.name not in _VAGUE:
        return known
    actions = frozenset({key, fused} if known else {key, fused, first, root})
    return Verb(key, actions, actions, known=False)


def verb_at(words: Sequence[str], at: int = 0) -> tuple[Verb | None, int]:
    """The longest verb that starts at this place among stems, and how many words it takes."""
    if words[at] in _OPENERS:
        for length in (3, 2):
            if at + length <= len(words) and (verb := VERBS.get(" ".join(words[at : at + length]))):
                return verb, length
    return VERBS.get(words[at]), 1


@lru_cache(maxsize=2048)
def actions_of(name: tuple[str, ...]) -> frozenset[str]:
    """What a tool, script or subcommand does, going by the stems of its name."""
    found = [(word, verb) for at, word in enumerate(name[:12]) if (verb := verb_at(name, at)[0])]
    if not found:
        return frozenset(name[:12])
    word, verb = next((each for each in found if each[0] not in ALSO_NOUNS), found[0])
    if "draft" in name and verb.name != "send" and "read" not in verb.does:
        return frozenset({"draft"})
    if "read" in verb.does:
        return verb.does
    # Any other word may be a verb that the table lacks, as in `snooze_alert`, or name one, as in `create-invalidation`.
    unknown = [each for each in name[:12] if each not in VERBS]
    if word not in _LIGHT and word not in ALSO_NOUNS:
        return verb.does.union(each for each in unknown if name.index(each) < name.index(word))
    roots = [stem(each.removesuffix("ion").removesuffix("ment")) for each in unknown if word in _LIGHT]
    nouns = [other.does for _, other in found if "read" not in other.does]
    return verb.does.union(*nouns, unknown, roots)


@lru_cache(maxsize=2048)
def kind_of(actions: frozenset[str]) -> str:
    """Whether these actions read, change, or run something whose effect is not known."""
    if "read" in actions:
        return "read"
    if any(action in _CHANGES for action in actions):
        return "change"
    return "read" if actions and actions <= _LOOKS else "run"


_CHANGES = frozenset(
    action
    for verb in VERBS.values()
    if "read" not in verb.does
    for action in verb.does
    if action not in _HARMLESS and stem(action) not in _HARMLESS
)
