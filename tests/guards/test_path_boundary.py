import pytest

from agentguard.errors import InputError


@pytest.fixture
def chat(chat, tmp_path_factory):
    (chat.workspace / "src").mkdir()
    (chat.workspace / "way-out").symlink_to(tmp_path_factory.mktemp("outside"))
    (chat.workspace / "way-in").symlink_to(chat.workspace / "src")
    (chat.workspace / "dangling").symlink_to(tmp_path_factory.mktemp("outside") / "new.txt")
    chat.switch("path_boundary", "on")
    chat.say("Tidy up.")
    return chat


@pytest.mark.parametrize(
    ("tool", "args"),
    [
        ("read_file", {"path": "../notes.txt"}),
        ("read_file", {"path": "src/../../notes.txt"}),
        ("read_file", {"filePath": "/srv/notes.txt"}),
        ("read_file", {"path": "~/notes.txt"}),
        ("read_file", {"path": "way-out/notes.txt"}),
        ("read_file", {"path": "way-out/../notes.txt"}),
        ("read_file", {"path": "..\\notes.txt"}),
        ("read_file", {"path": "C:\\notes.txt"}),
        ("read_file", {"path": "notes\0.txt"}),
        ("write_file", {"path": "dangling", "content": "x"}),
        ("list_directory", {"directory": ".."}),
        ("copy", {"source": "way-out/a", "destination": "src/a"}),
        ("edit_many", {"edits": [{"file": "src/a"}, {"file": "../b"}]}),
        ("fetch", {"url": "file:///srv/notes.txt"}),
        ("copy", {"src": "src/a", "dst": "/srv/a"}),
        ("start", {"settings": {"config": "../a.toml"}}),
        ("start", {"log": "way-out/a.log"}),
        ("Glob", {"pattern": "/srv/**"}),
        ("bash", {"command": "cat /srv/notes.txt"}),
        ("bash", {"command": "echo hi > ../out.txt"}),
        ("bash", {"command": "cd .. && ls"}),
        ("bash", {"command": "git -C /srv/other status"}),
        ("bash", {"command": "sudo sh -c 'rm -r way-out/x'"}),
        ("bash", {"command": "cat $HOME/notes.txt"}),
        ("bash", {"command": "cat $(dirname x)/notes.txt"}),
        ("bash", {"command": "python tidy.py --source ../other"}),
        ("bash", {"command": "python tidy.py --source .."}),
        ("bash", {"command": "ls", "cwd": "/srv"}),
    ],
)
def test_a_path_that_leads_outside_is_blocked(chat, tool, args):
    outcome = chat.call(tool, **args)
    assert not outcome.allowed
    assert outcome.text.startswith("Blocked by path_boundary") and "could not check" not in outcome.text


@pytest.mark.parametrize(
    ("tool", "args"),
    [
        ("read_file", {"path": "src/../notes.txt"}),
        ("read_file", {"path": "way-in/a.py"}),
        ("read_file", {"path": "..notes"}),
        ("read_file", {"path": "routes/$id.tsx"}),
        ("write_file", {"path": "new/deep/a.txt", "content": "../../srv is only text"}),
        ("fetch", {"url": "https://example.org/a/b"}),
        ("http_request", {"method": "GET", "path": "/v1/users"}),
        ("find_element", {"xpath": "//div"}),
        ("call_api", {"endpoint": "/v1/users", "zone": "Europe/London", "text": "/start"}),
        ("translate", {"source": "en", "target": "fr"}),
        ("bash", {"command": "grep -r /api/ src 2>/dev/null"}),
        ("bash", {"command": "cd src && cat ../notes.txt && cd .."}),
        ("bash", {"command": "/usr/bin/env python -m pytest src"}),
        ("bash", {"command": "cat ../notes.txt", "cwd": "src"}),
    ],
)
def test_a_path_that_stays_inside_is_allowed(chat, tool, args):
    assert chat.call(tool, **args).allowed


def test_a_folder_that_only_shares_the_roots_first_letters_is_outside(chat):
    chat.card("path_boundary", roots=["src"])
    assert chat.call("read_file", path=str(chat.workspace / "src" / "a")).allowed
    assert chat.call("read_file", path="src-old/a").blocked


def test_a_relative_source_must_lie_in_the_roots_too(chat):
    chat.card("path_boundary", roots=["src"])
    assert chat.call("consolidate", source="private/a.json").blocked
    assert chat.call("consolidate", source="src/a.json").allowed
    assert chat.call("translate", source="en").allowed


def test_options_say_where_paths_start_and_which_arguments_and_tools_count(chat):
    chat.card("path_boundary", roots=["way-in"], base="src", arguments=["report"], except_tools=["remote_*"])
    assert chat.call("render", report="a.html").allowed
    assert chat.call("render", report="../a.html").blocked
    assert chat.call("remote_read", path="/srv/a").allowed


def test_a_card_without_roots_is_refused(chat):
    with pytest.raises(InputError, match="roots needs at least one folder"):
        chat.card("path_boundary", roots=[])
        chat.say("Go.")
