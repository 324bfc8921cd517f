import pytest

from tests.archives.index.logs import append, index_two_agents, line, texts


@pytest.fixture
def fleet(cli, tmp_path):
    index_two_agents(cli, tmp_path)


def test_filters_narrow_by_agent_author_session_and_date(cli, fleet):
    assert texts(cli, "schema", "--agent", "scout") == texts(cli, "schema", "--author", "operator")
    assert texts(cli, "schema", "--session", "a") == ["Migrate the schema."]
    assert texts(cli, "--since", "2026-03-02T02:00", "--until", "2026-03-02") == ["Migrating now."]
    assert len(texts(cli, "--agent", "scout", "--agent", "clerk")) == len(texts(cli)) == 5
    assert "without a time" in cli("search", "--since", "2026-01-01").err
    assert "Did you mean 'scout'?" in cli("search", "--agent", "scuot").err


def test_searching_before_indexing_says_what_to_run(cli, tmp_path):
    assert "agentguard index PATH" in cli("search", "x").err
    assert not (tmp_path / "index.db").exists()


def test_an_export_keeps_its_agents_in_another_index(cli, fleet):
    cli("search", "--export", "all.jsonl")
    assert cli("index", "all.jsonl", "--index", "other.db", "--json").json["agents"] == {"clerk": 2, "scout": 3}
    assert cli("search", "--index", "other.db", "--json").json == cli("search", "--json").json


def test_damage_is_named_and_escape_codes_stay_text(cli, tmp_path):
    append(tmp_path / "a.jsonl", line("red \x1b[31m alert", session="\x1b[2J"), "{broken\n")
    assert "a.jsonl:2" in cli("index", "a.jsonl").err
    for output in cli("search", "alert").out, cli("search", "--export", "-").out:
        assert "alert" in output
        assert "\x1b" not in output
