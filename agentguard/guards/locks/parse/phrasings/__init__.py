"""The ways of saying a prohibition. Each is a pattern, and a function that reads the words around a match."""

from agentguard.guards.locks.parse.phrasings import contrasts, holds, nouns, orders, subjects, wishes

# Where two patterns match at the same place, the earlier one is read.
PHRASINGS = (
    wishes.would_rather_not,
    wishes.no_need_to,
    wishes.do_not_want,
    orders.you_must_not,
    orders.house_rule,
    orders.take_care_not_to,
    orders.do_not,
    holds.ask_first,
    holds.only_when_told,
    holds.do_only_when_told,
    holds.words_only,
    holds.read_only,
    holds.will_do_it_myself,
    subjects.must_not_be_done,
    subjects.must_not,
    subjects.nothing_may,
    subjects.off_limits,
    subjects.shelved,
    subjects.must_stay,
    nouns.leave_alone,
    orders.stop_doing,
    nouns.avoid,
    nouns.hold_off,
    nouns.pause,
    nouns.skip,
    nouns.stay_away,
    nouns.no_such_thing,
    orders.without_doing,
    contrasts.only,
    contrasts.but_not,
    contrasts.all_except,
)
