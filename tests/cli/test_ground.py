import pytest


@pytest.fixture(autouse=True)
def registry(tmp_path):
    (tmp_path / "w.yaml").write_text("[falcon, cedar, seeder, worker-2]")


def test_ground_reports_each_name_and_exits_1_for_an_unknown_one(cli):
    assert cli("ground", "Worker Two", "--registry", "w.yaml").code == 0
    result = cli("ground", "FALCON", "falkon", "--registry", "w.yaml", "--json")
    assert result.code == 1
    assert [(row["name"], row["match"], row["candidates"][0]) for row in result.json] == [
        ("FALCON", "falcon", "falcon"),
        ("falkon", None, "falcon"),
    ]


def test_an_alias_saved_by_command_reaches_the_guard_and_can_be_forgotten(cli, chat):
    chat.card("registry_grounding", arguments={"dispatch": ["worker"]}, registry="./w.yaml")
    assert cli("ground", "falkon", "--alias-of", "falcon", "--registry", "w.yaml").code == 0
    assert chat.call("dispatch", worker="falkon").args == {"worker": "falcon"}
    assert cli("ground", "falkon", "--forget").code == 0
    assert chat.call("dispatch", worker="falkon").held


def test_an_alias_cannot_take_over_a_name(cli):
    result = cli("ground", "cedar", "--alias-of", "seeder", "--registry", "w.yaml")
    assert result.code == 2 and "already stands for 'cedar'" in result.err


def test_the_check_warns_of_sound_alikes(cli):
    result = cli("ground", "--check", "--registry", "w.yaml")
    assert result.code == 1 and "cedar and seeder" in result.out
