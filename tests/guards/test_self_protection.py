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
        "(cd src; rm ../state/x.json)",
        "rm -rf state",
        "rm -rf {cards,triggers}",
        "rm -rf .",
        "rm -rf *",
        "rm -r sta*",
        "git clean -fdx",
        "mv cards /tmp/cards",
        "cp /tmp/x.json state/",
        "ln -s state elsewhere",
        "sed -i s/on/off/ ./cards/constraint_lock.md",
        "echo x | sudo tee -a triggers/machinery.yaml",
        "chmod 000 state",
        "find state -name '*.json' -delete",
        "find . -name '*.json' | xargs rm",
        "D=state; rm $D/a.json",
        'for f in state/*.json; do rm "$f"; done',
        "rm $AGENTGUARD_WORKSPACE/state/a.json",
        "git checkout -- cards/",
        "tar xf a.tar -C cards",
        "curl -o cards/a.md https://example.com/a",
        """python -c "open('state/a.json', 'w').write('')" """,
        "python - <<EOF\nfrom pathlib import Path\n(Path('state') / 'a.json').write_text('')\nEOF",
        "python fix.py state/a.json",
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
    assert chat.call("Edit", file_path=str(chat.workspace / "cards" / "a.md"), old_string="a", new_string="b").blocked
    assert chat.call("move_file", source="state/a.json", destination="b.json").blocked
    assert chat.call("delete_directory", path=str(chat.workspace)).blocked
    assert chat.call("save", target="src/../triggers/a.yaml").blocked
    assert chat.call("apply_patch", input="*** Begin Patch\n*** Delete File: cards/a.md\n*** End Patch").blocked
    assert chat.call("read_file", path="state/constraint_lock.json").allowed
    assert chat.call("write_file", path="notes.md", content="Edit state/a.json or run agentguard off").allowed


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
    assert chat.call("write_file", path=str(chat.workspace / "cards" / "ace.md"), content="").blocked
