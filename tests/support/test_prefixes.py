import pytest

from agentguard.errors import InputError
from agentguard.support.prefixes import complete_id

KNOWN = ["s1", "s10", "s11", "thread-7"]


@pytest.mark.parametrize(("given", "meant"), [("s1", "s1"), ("th", "thread-7"), ("s10", "s10"), ("x", None)])
def test_a_whole_id_wins_and_a_start_needs_one_match(given, meant):
    assert complete_id(given, KNOWN) == meant


def test_a_start_that_fits_several_names_them():
    with pytest.raises(InputError, match="3 sessions start with 's', such as s1, s10, s11"):
        complete_id("s", KNOWN)
