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
    assert cli("locks").out == "No session holds a lock.\n"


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
