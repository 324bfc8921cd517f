import pytest


@pytest.fixture
def chat(chat):
    chat.say("Never push to main. Don't deploy \x1b[31m.")
    return chat


def test_sessions_and_their_locks_are_listed(chat, cli):
    assert cli("locks", "--json").json == [{"session": "test", "locks": 2}]
    listed = cli("locks", "test").out
    assert "Never push to main" in listed and "\x1b" not in listed


def test_one_lock_is_released_and_the_running_agent_hears_of_it(chat, cli):
    first, second = cli("locks", "test", "--json").json
    assert cli("release", "test", first["id"]).out == f"Released {first['id']}: Never push to main\n"
    assert cli("locks", "test", "--json").json == [second]
    pushed = chat.call("bash", command="git push origin main")
    assert pushed.allowed and pushed.actions == ["release"]


def test_all_locks_are_released(chat, cli):
    assert len(cli("release", "test", "--all", "--json").json) == 2
    assert cli("locks").out == "No session has a lock.\n"


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["locks", "tset"], "Did you mean 'test'?"),
        (["release", "test"], "name one lock or give --all"),
        (["release", "test", "abc", "--all"], "name one lock or give --all"),
        (["release", "test", "nothing"], "has no lock 'nothing'"),
    ],
)
def test_a_slip_is_an_error_and_releases_nothing(chat, cli, args, cause):
    result = cli(*args)
    assert result.code == 2 and cause in result.err
    assert len(chat.guards.locks("test")) == 2


@pytest.mark.parametrize("damage", ["{", "[]", '{"v": 1, "session": "x", "cards": {"constraint_lock": {"locks": 3}}}'])
def test_one_damaged_file_is_named_and_the_rest_are_listed(chat, cli, damage):
    (chat.workspace / "state/sessions/0123.json").write_text(damage)
    result = cli("locks", "--json")
    assert (result.code, result.json) == (0, [{"session": "test", "locks": 2}]) and "0123.json" in result.err


def test_a_damaged_inbox_is_named_and_the_rest_are_listed(chat, cli):
    other = type(chat)(chat.workspace, session="other")
    other.say("Never push to main.")
    other.guards.release("other")
    [inbox] = (chat.workspace / "state/sessions").glob("*.inbox.jsonl")
    inbox.write_text("{}\n")
    result = cli("locks", "--json")
    assert result.json == [{"session": "test", "locks": 2}] and inbox.name in result.err


def test_the_start_of_an_id_names_the_session(chat, cli):
    assert cli("locks", "te", "--json").json == cli("locks", "test", "--json").json
    assert len(cli("release", "te", "--all", "--json").json) == 2


def test_a_long_table_is_aligned_and_escape_codes_stay_text(capsys):
    from agentguard.cli.common import print_table

    print_table(["session", "locks"], [[f"\x1b[2J{number}\n", number] for number in range(1000)])
    heading, first, *_, last = capsys.readouterr().out.splitlines()
    assert [heading, first, last] == ["session      locks", "\\x1b[2J0         0", "\\x1b[2J999     999"]


def test_the_listing_counts_what_the_guards_will_make_of_each_inbox(chat, cli):
    def check(count):
        assert cli("locks", "--json").json == [{"session": "test", "locks": count}]
        assert len(chat.guards.locks("test")) == count

    chat.guards.release("test", chat.guards.locks("test")[0]["id"])
    check(1)
    chat.say("Never push to main.")
    check(2)
    chat.refine(chat.say("Tidy up.", speech=True), "Tidy up, but never delete the logs.")
    check(3)
