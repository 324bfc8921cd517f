import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentguard.effects import effects_of, is_dispatch, task_key
from agentguard.effects.shell import parse
from agentguard.errors import InputError
from agentguard.support import limits


def changed(command):
    effects = effects_of("bash", {"command": command})
    return [path for effect in effects if effect.kind == "change" for path in effect.paths]


def test_commands_are_split_at_operators_but_not_inside_quotes():
    commands = parse("""a 'x; y' && b "p | $(c 1)" | d 2>&1 >out # e""").commands
    assert [command.words for command in commands] == [["a", "x; y"], ["c", "1"], ["b", "p | $(...)"], ["d"]]
    assert commands[-1].writes == ["out"]


def test_a_here_document_is_data():
    first, second = parse("cat <<'EOF' > a.sh\nrm -rf it's\nEOF\nls").commands
    assert (first.stdin, first.writes, second.words) == ("rm -rf it's\n", ["a.sh"], ["ls"])


@pytest.mark.parametrize(
    ("command", "paths"),
    [
        ("cat a > b", ["b"]),
        ("ls 2>/dev/null", []),
        ("cp a b", ["b"]),
        ("sed s/a/b/ f", []),
        ("sed -i.bak -e s/a/b/ f g", ["f", "g"]),
        ("cd x && touch a", ["x/a"]),
        ("(cd x); touch a", ["a"]),
        ("sudo -u me env A=1 timeout 5 rm a", ["a"]),
        ("ssh -p 22 host 'rm a'", ["a"]),
        ("sh -c \"sh -c 'rm a'\"", ["a"]),
        ("if true; then rm a; fi", ["a"]),
        (r"del C:\Temp\a.txt", [r"C:\Temp\a.txt"]),
    ],
)
def test_a_command_changes_only_what_it_writes(command, paths):
    assert changed(command) == paths


@pytest.mark.parametrize(
    ("tool", "kind", "action"),
    [
        ("get_commit", "read", "read"),
        ("order_status", "read", "read"),
        ("createRefund", "change", "refund"),
        ("mcp__mail__delete_email", "change", "delete"),
        ("create_draft", "run", "draft"),
        ("frobnicate", "run", "frobnicat"),
    ],
)
def test_a_name_tells_the_verb_from_the_object(tool, kind, action):
    (effect,) = effects_of(tool, {})
    assert effect.kind == kind and action in effect.actions


def test_sql_inside_a_common_table_expression_is_seen():
    effects = effects_of("sql", {"query": "WITH gone AS (DELETE FROM a RETURNING *) SELECT * FROM gone -- drop b"})
    assert [(effect.kind, effect.names[0]) for effect in effects] == [("change", "a")]


def test_dispatches_are_known_by_their_usual_names():
    assert all(map(is_dispatch, ["Task", "dispatch_worker", "delegate", "spawnAgent", "transfer_to_billing_agent"]))
    assert not any(map(is_dispatch, ["create_task", "list_subagents", "transfer_to_account", "get_agent"]))
    assert task_key({"who": "atlas", "brief": "Write the intro"}) == "brief"


@pytest.mark.parametrize(("opening", "closing"), [("$(", ")"), ("eval ", "")])
def test_nesting_past_the_limit_is_refused(opening, closing):
    with pytest.raises(InputError, match="nested deeper"):
        changed(opening * (limits.NESTING + 2) + "ls" + closing * (limits.NESTING + 2))


PIECES = (
    "rm git push cd find -exec xargs sh -c python sudo cp tar curl psql for in a/b * - -- <<E E ' \" ` $( ) | ; > \\ \n"
)


@given(st.lists(st.sampled_from(PIECES.split(" ")) | st.text(max_size=3), max_size=12))
def test_a_command_before_any_text_is_still_seen(pieces):
    assert changed("rm first\n" + " ".join(pieces))[0] == "first"


@pytest.mark.parametrize(
    ("given", "amount"),
    [(1 / 3, 1 / 3), (19.990000000000002, 19.990000000000002), (1e21, 1e21), ("$1,234.50", 1234.5), ("1.234,50", None)],
)
def test_a_number_is_taken_as_it_is_and_a_sum_that_reads_two_ways_is_unknown(given, amount):
    assert effects_of("refund", {"amount": given})[0].amount == amount


def test_guards_share_one_reading_of_a_command_and_none_spoils_it():
    (first,) = effects_of("bash", {"command": "rm notes.txt"})
    assert effects_of("bash", {"command": "rm notes.txt", "cwd": "docs", "host": "web"})[0].paths == ("docs/notes.txt",)
    assert effects_of("bash", {"command": "rm notes.txt"})[0] is first
    assert (first.paths, first.names) == (("notes.txt",), ())
