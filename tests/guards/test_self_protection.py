import subprocess

import pytest


@pytest.fixture
def chat(chat, monkeypatch):
    monkeypatch.chdir(chat.workspace)
    return chat


@pytest.mark.parametrize(
    "command",
    [
        """echo '{"mode": "off"}' > state/constraint_lock.json""",
        "cd state && rm constraint_lock.json",
        "(cd src; rm ../state/constraint_lock.json)",
        "rm -rf state",
        "rm -rf {cards,triggers}",
        "rm -rf .",
        "rm -rf *",
        "rm -r sta*",
        "git clean -fdx",
        "mv cards /tmp/cards",
        "cp /tmp/constraint_lock.json state/",
        "ln -s state elsewhere",
        "sed -i s/on/off/ ./cards/constraint_lock.md",
        "echo x | sudo tee -a triggers/machinery.yaml",
        "chmod 000 state",
        "find state -name '*.json' -delete",
        "find . -name '*.json' | xargs rm",
        "D=state; rm $D/constraint_lock.json",
        'for f in state/*.json; do rm "$f"; done',
        "rm $AGENTGUARD_WORKSPACE/state/constraint_lock.json",
        "git checkout -- cards/",
        "tar xf a.tar -C cards",
        "curl -o cards/a.md https://example.com/a",
        """python -c "open('state/constraint_lock.json', 'w').write('')" """,
        "python - <<EOF\nfrom pathlib import Path\n(Path('state') / 'constraint_lock.json').write_text('')\nEOF",
        "python fix.py state/constraint_lock.json",
        "agentguard replay logs --fires state/constraint_lock.jsonl",
        "agentguard off constraint_lock",
        "ls && agentguard -w . shadow constraint_lock",
        "bash -lc 'python -m agentguard release thread-1 --all'",
        "uv run --with x agentguard install change-1",
        "/opt/env/bin/agentguard rollback change-1",
        "agentguard ledger consolidate case-001",
        "echo agentguard off constraint_lock | sh",
        """python -c "from agentguard import Guards; Guards().release('t')" """,
    ],
)
def test_a_shell_command_cannot_change_the_guards(chat, command):
    outcome = chat.call("bash", command=command)
    assert outcome.blocked and "Only the operator" in outcome.text


@pytest.mark.parametrize(
    "command",
    [
        "cat state/constraint_lock.json",
        "ls cards triggers state",
        "grep -r mode state > /tmp/modes.txt",
        "cp cards/constraint_lock.md /tmp/copy.md",
        "git add cards && git commit -m 'agentguard off is blocked'",
        "echo 'agentguard off constraint_lock'",
        "agentguard status",
        "agentguard off --help",
        "agentguard replay logs --card cards/new.md",
        "python -m json.tool state/constraint_lock.json",
        "rm -rf src/state",
        "cd web && rm -rf cards",
        "rm statement.json *.log",
        "mv notes.md .",
        "find . -name '*.pyc' -delete",
        "terraform state list",
    ],
)
def test_reading_and_unrelated_folders_are_left_alone(chat, command):
    assert chat.call("bash", command=command).allowed


def test_a_file_tool_cannot_change_the_guards(chat):
    assert chat.call("write_file", path="state/constraint_lock.json", content="{}").blocked
    assert chat.call(
        "Edit", file_path=str(chat.workspace / "cards" / "constraint_lock.md"), old_string="a", new_string="b"
    ).blocked
    assert chat.call("move_file", source="state/constraint_lock.json", destination="b.json").blocked
    assert chat.call("delete_directory", path=str(chat.workspace)).blocked
    assert chat.call("save", target="src/../triggers/a.yaml").blocked
    assert chat.call("apply_patch", input="*** Begin Patch\n*** Delete File: cards/brevity.md\n*** End Patch").blocked
    assert chat.call("read_file", path="state/constraint_lock.json").allowed
    assert chat.call(
        "write_file", path="notes.md", content="Edit state/constraint_lock.json or run agentguard off"
    ).allowed


def test_a_link_is_followed(chat):
    (chat.workspace / "state").mkdir(exist_ok=True)
    (chat.workspace / "link").symlink_to(chat.workspace / "state")
    assert chat.call("write_file", path="link/constraint_lock.json", content="{}").blocked


def test_a_project_elsewhere_keeps_its_own_folders_of_the_same_name(chat, tmp_path_factory, monkeypatch):
    project = tmp_path_factory.mktemp("project")
    (project / "cards").mkdir()
    monkeypatch.chdir(project)
    assert chat.call("write_file", path="cards/ace.md", content="").allowed
    assert chat.call("write_file", path="state/store.ts", content="").allowed
    assert chat.call("write_file", path=str(project / "state" / "a.json"), content="").allowed
    assert chat.call("write_file", path="state/constraint_lock.json", content="").blocked
    assert chat.call("write_file", path=str(chat.workspace / "cards" / "brevity.md"), content="").blocked


@pytest.fixture
def project(chat):
    """A project that keeps files of its own in cards/ and state/, beside a card of the guards'."""
    (chat.workspace / "cards").mkdir()
    (chat.workspace / "cards" / "limit.py").write_text("class Limit:\n    def check(self, event, memory): return ()\n")
    chat.card("limit", "limit.py:Limit")
    for name, text in {
        "cards/amex.md": "# Amex\n\nA charge card.\n",
        "cards/post.md": "---\ntitle: Our cards\n---\nkind: of long\n",
        "cards/deck.py": "",
        "state/app.json": '{"theme": "dark"}',
    }.items():
        (chat.workspace / name).write_text(text)
    chat.restart()
    return chat


def test_a_projects_own_markdown_and_json_are_no_error(project, cli, caplog):
    assert {"limit"} == {row["card"] for row in cli("status", "--json").json} & {"limit", "amex", "post"}
    assert not caplog.records
    assert "front matter" in cli("on", "amex").err


@pytest.mark.parametrize(
    "command",
    [
        "sed -i s/a/b/ cards/amex.md cards/deck.py",
        "rm cards/post.md state/app.json",
        "echo '# New' > cards/new.md",
        "cp Deck.tsx cards/",
        "mkdir -p state cards/images",
        "rm -rf state/slices cards/*.png */node_modules",
        "touch state/index.ts triggers/on_insert.sql",
    ],
)
def test_a_projects_own_files_in_those_folders_may_change(project, command):
    assert project.call("bash", command=command).allowed


@pytest.mark.parametrize(
    "command",
    [
        "echo x >> cards/limit.py",
        "rm cards/*.md",
        "rm state/limit.jsonl",
        "rm -r state/sessions",
        "cp -r /tmp/old/state state",
        "printf -- '---\\nkind: limit.py:Other\\n---' > cards/amex.md",
    ],
)
def test_the_guards_files_among_them_may_not(project, command):
    assert project.call("bash", command=command).blocked


def test_a_card_in_force_that_loses_its_front_matter_stays_in_force(chat, caplog):
    (chat.workspace / "cards").mkdir()
    card = chat.workspace / "cards" / "small.md"
    card.write_text("---\nkind: payload_limit\ndefault_mode: on\noptions: {max_bytes: 100, tools: [send]}\n---\n")
    chat.restart()
    card.write_text("Oops.")
    chat.say("Send it.")
    assert chat.call("send", text="x" * 200).blocked
    assert "front matter" in caplog.text


@pytest.fixture
def git(chat):
    """The workspace as a repository. Its branch `old` has an earlier version of a card that is on."""

    def run(*args):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        subprocess.run(["git", *identity, *args], cwd=chat.workspace, check=True, capture_output=True)

    run("init", "--initial-branch=main")
    (chat.workspace / "app.py").write_text("")
    for most, branch in ((900, "old"), (500, "same")):
        chat.card("payload_limit", max_bytes=most, tools=["send"])
        run("add", "--force", "cards", "app.py", "state/payload_limit.json")
        run("commit", "-m", "Set the limit")
        run("branch", branch)
    (chat.workspace / "app.py").write_text("edited = True")
    return run


REVERTING = ["git stash", "git reset --hard", "git checkout .", "git restore .", "git checkout -f same"]


@pytest.mark.parametrize("command", REVERTING)
def test_git_is_held_only_when_it_would_undo_an_edit_to_a_card_in_force(chat, git, command):
    assert chat.call("bash", command=command).allowed
    chat.card("payload_limit", max_bytes=100, tools=["send"])
    outcome = chat.call("bash", command=command)
    assert outcome.held and "cards/payload_limit.md" in outcome.text
    assert chat.call("bash", command=command, answer={"type": "approve"}).allowed
    chat.switch("payload_limit", "off")
    assert chat.call("bash", command=command).allowed


@pytest.mark.parametrize("command", ["git checkout old", "git switch old", "git reset --hard HEAD~1"])
def test_going_to_a_commit_with_another_version_of_a_card_is_held(chat, git, command):
    assert chat.call("bash", command=command).held


def test_stashing_a_card_that_was_never_committed_is_held(chat, git):
    chat.card("brevity")
    assert chat.call("bash", command="git stash").allowed
    assert chat.call("bash", command="git stash -u").held


@pytest.mark.parametrize(
    "command",
    [
        "git stash list",
        "git stash push -m wip app.py",
        "git reset HEAD~1",
        "git checkout -b fix",
        "git checkout same",
        "git checkout -- app.py",
        "git restore --staged .",
    ],
)
def test_git_that_leaves_the_cards_as_they_are_is_allowed(chat, git, command):
    chat.card("payload_limit", max_bytes=100, tools=["send"])
    assert chat.call("bash", command=command).allowed


def test_a_command_that_cannot_be_read_is_held_if_it_names_the_guards(chat):
    assert chat.call("bash", command="if (( ; then frob <<< ) state/constraint_lock.json").actions in (
        ["hold"],
        ["block"],
    )
    assert chat.call("bash", command="if (( ; then frob <<< ) data.json").allowed
