"""Which labels may prove a change, and the way from a card's file to an install."""

import io
import json
import os
import shlex
import sys
import time
import uuid

import pytest

from agentguard.config.switches import read_mode
from agentguard.events import to_iso
from agentguard.replay.labels.store import Label, Labels
from agentguard.testing import Chat
from tests.replay.history import write_archive

INSTALL = "install", "steady.md", "--replay", "log.jsonl"


@pytest.fixture
def operator(cli, tmp_path, monkeypatch):
    """Somebody with the draft card steady.md, which fires on "hurry" in sessions s0 to s59."""

    class Operator:
        file = tmp_path / "replay" / "labels" / "deadline.jsonl"

        def write_trigger(self, pattern="hurry", name="deadline"):
            trigger = {"name": name, "version": "1.0.0", "terms": {"rush": pattern}}
            (tmp_path / "triggers" / "mine.yaml").write_text(json.dumps(trigger))
            self.write_card(name=name)

        def write_card(self, body="Be brief.", name="deadline"):
            (tmp_path / "steady.md").write_text(f"---\nkind: advice\noptions: {{trigger: {name}@1.0.0}}\n---\n{body}")

        def label(self, numbers, value="should_fire", *, at=None, message="m", file=None):
            at = to_iso(time.time() + 0.001) if at is None else at
            Labels(file or self.file).add(Label(key=f"s{n}#{message}", label=value, at=at) for n in numbers)

        def type(self, keys, *command, terminal=False):
            monkeypatch.setattr(sys, "stdin", io.StringIO(keys))
            monkeypatch.setattr("agentguard.cli.proving.can_ask", lambda as_json: terminal)
            return cli(*command)

        def evaluation(self):
            return cli(*INSTALL, "--json").json["receipts"]["evaluation"]

    (tmp_path / "triggers").mkdir()
    write_archive(tmp_path, ["hurry up"] * 60 + ["no rush"] * 30, per_day=3)
    Operator().write_trigger()
    return Operator()


def fill_in(sheet):
    sheet.write_text(sheet.read_text().replace('#m","",', '#m","should fire",'))


def next_command(run):
    return shlex.split(run.out.rpartition("Next: agentguard ")[2])


def test_a_trigger_fitted_to_its_labels_is_installed_only_after_unseen_ones(operator, cli, tmp_path, space):
    operator.type("1" * 22, "label", "log.jsonl", "--card", "steady.md", "--size", 22)
    fitted = set(Labels(operator.file))
    run = cli(*INSTALL)
    assert run.code == 1 and "unknown" in run.out and "22 made before the proposal" in run.out
    assert "needs about 12 more labels" in run.out and not (tmp_path / "cards").exists()
    assert cli("install", "change-001").code == 1

    labelled = operator.type("1" * 12, *next_command(run))
    assert len(set(Labels(operator.file)) - fitted) == 12
    assert cli(*next_command(labelled)).code == 0
    change = cli("change", "show", "change-001", "--json").json
    assert change["receipts"]["evaluation"]["result"]["items"] == 12 and change["missing"] == ["consume"]
    assert change["receipts"]["failure"]["class"] == "new_card" and read_mode(space, "steady") == "on"
    assert cli("ledger", "verify").code == 0


def test_on_a_terminal_one_command_asks_until_it_can_decide(operator, cli, tmp_path):
    run = operator.type("2" * 4 + "1" * 50, *INSTALL, terminal=True)
    assert run.code == 0 and 12 < len(Labels(operator.file)) < 50
    assert (tmp_path / "cards" / "steady.md").read_bytes() == (tmp_path / "steady.md").read_bytes()
    assert cli(*INSTALL).code == 0 and len(cli("change", "show", "--json").json) == 1


def test_several_archives_may_follow_one_replay_option(operator, cli, tmp_path):
    (tmp_path / "more.jsonl").write_text(json.dumps({"session": "x", "id": "m", "role": "user", "content": "hurry"}))
    evaluation = cli(*INSTALL, "more.jsonl", "--json").json["receipts"]["evaluation"]
    assert evaluation["held_out"]["disagreements"] == 61


def test_quitting_keeps_the_labels_and_the_same_command_goes_on(operator):
    assert operator.type("111q", *INSTALL, terminal=True).code == 1
    run = operator.type("1" * 11, *INSTALL, terminal=True)
    assert run.code == 0 and run.out.startswith("1 of 6") and "the policy check needs more" in run.out


def test_no_label_is_asked_for_a_card_that_the_gate_would_refuse(operator, tmp_path):
    (tmp_path / "strict.yaml").write_text("max_fires_per_day: 0.1")
    run = operator.type("1" * 12, *INSTALL, "--policy", "strict.yaml", terminal=True)
    assert run.code == 1 and "over the limit" in run.err and not operator.file.exists()


@pytest.mark.parametrize("name", ["deadline.jsonl", "first_draft.jsonl"])
def test_a_new_label_in_a_session_that_had_one_is_a_tuning_label(operator, cli, name):
    operator.label(range(20), "should_not_fire", message="a", at="2020-01-01", file=operator.file.with_name(name))
    cli(*INSTALL)
    operator.label(range(20))
    assert "20 made in sessions that had labels already" in cli(*INSTALL).out


@pytest.mark.parametrize("at", ["", "yesterday", "2020-01-01"])
def test_an_old_or_undated_label_that_arrives_later_is_a_tuning_label(operator, cli, at):
    cli(*INSTALL)
    operator.label(range(20), at=at)
    assert operator.evaluation()["held_out"]["tuning"] == 20


def test_deleting_labels_and_giving_them_again_does_not_make_them_unseen(operator, cli):
    operator.label(range(20), at="2999-01-01")
    cli(*INSTALL)
    operator.file.unlink()
    operator.label(range(20))
    assert operator.evaluation()["held_out"]["tuning"] == 20


def test_nor_does_renaming_the_trigger(operator, cli):
    operator.label(range(20), at="2020-01-01")
    operator.write_trigger(name="haste")
    cli(*INSTALL)
    operator.label(range(20), file=operator.file.with_name("haste.jsonl"))
    assert operator.evaluation()["held_out"]["tuning"] == 20


@pytest.mark.parametrize(("saved", "code"), [(-3600, 1), (5, 0)])
def test_a_sheets_labels_were_made_when_it_was_saved(operator, cli, tmp_path, saved, code):
    cli(*INSTALL)
    cli("label", "--change", "change-001", "--export", "todo.csv")
    sheet = tmp_path / "todo.csv"
    fill_in(sheet)
    os.utime(sheet, (time.time() + saved,) * 2)
    assert "12 added" in cli("label", "--import", "todo.csv").out
    assert cli(*INSTALL).code == code


def test_editing_the_trigger_after_the_proposal_unfreezes_the_card(operator, cli):
    cli(*INSTALL)
    operator.label(range(20))
    operator.write_trigger("hurry up")
    run = cli("change", "evaluate", "change-001", "--replay", "log.jsonl")
    assert run.code == 1 and "20 made before the last edit of triggers/mine.yaml" in run.out
    again = cli(*INSTALL, "--json").json
    assert (again["change"], again["decision"]) == ("change-002", "unknown")


def test_set_aside_labels_are_never_shown_and_prove_one_candidate(operator, cli, tmp_path):
    (tmp_path / "theirs.csv").write_text("key,label\n" + "".join(f"s{n}#m,should_fire\n" for n in range(50)))
    assert cli("label", "--import", "theirs.csv", "--set-aside", "--card", "steady.md").code == 0
    [report] = cli("replay", "log.jsonl", "--card", "steady.md", "--examples", 99, "--json").json["results"]
    assert report["precision"]["labelled"] == 0 and len(report["examples"]) == 10
    assert cli("label", "log.jsonl", "--card", "steady.md", "--json").json["sample"] == 10

    assert cli(*INSTALL).code == cli("rollback", "steady").code == 0
    operator.write_card("Be very brief.")
    run = cli(*INSTALL)
    assert run.code == 1 and "50 used on another candidate" in run.out


def test_labels_that_decided_one_of_two_waiting_candidates_do_not_decide_the_other(operator, cli):
    cli(*INSTALL)
    operator.write_card("Be very brief.")
    cli(*INSTALL)
    operator.label(range(12))
    evaluate = "change", "evaluate", "--replay", "log.jsonl"
    assert cli(*evaluate, "change-001").code == 0
    assert "12 used on another candidate" in cli(*evaluate, "change-002").out


def test_labels_on_the_candidates_gains_alone_do_not_hide_its_losses(operator, cli, tmp_path):
    assert operator.type("1" * 12, *INSTALL, terminal=True).code == 0
    (tmp_path / "edited.yaml").write_text((tmp_path / "triggers" / "mine.yaml").read_text().replace("hurry", "rush"))
    install = "install", "edited.yaml", "--replay", "log.jsonl"
    cli(*install)
    operator.label(range(60, 70))
    run = cli(*install)
    assert run.code == 1 and "lopsided" in run.out
    drawn = cli(*next_command(run), "--json").json["items"]
    assert drawn and all(item["text"] == "hurry up" for item in drawn)


def test_the_same_labels_again_cost_no_further_try(operator, cli):
    cli(*INSTALL)
    operator.label(range(7))
    operator.label(range(7, 9), "should_not_fire")
    assert [operator.evaluation()["result"]["items"] for _ in range(6)] == [9] * 6
    operator.label(range(9, 15))
    assert cli(*INSTALL).code == 0


def test_a_new_version_of_a_trigger_moves_its_card_to_it(operator, cli, tmp_path):
    assert operator.type("1" * 12, *INSTALL, terminal=True).code == 0
    wider = {"name": "deadline", "version": "1.1.0", "terms": {"rush": "hurry|rush"}}
    (tmp_path / "wider.yaml").write_text(json.dumps(wider))
    assert "must be in" in cli("install", "wider.yaml", "--replay", "log.jsonl").err
    (tmp_path / "wider.yaml").rename(tmp_path / "triggers" / "wider.yaml")
    assert operator.type("1" * 12, "install", "deadline@1.1.0", "--replay", "log.jsonl", terminal=True).code == 0
    assert "deadline@1.1.0" in (tmp_path / "cards" / "steady.md").read_text()


def test_a_dropped_proposal_is_closed_and_an_installed_one_cannot_be_dropped(operator, cli):
    cli(*INSTALL)
    assert cli("change", "drop", "change-001", "--json").json["state"] == "dropped"
    assert "dropped" in cli("install", "change-001").err
    assert "dropped" in cli("change", "evaluate", "change-001", "--replay", "log.jsonl").err
    assert not cli("ledger", "janitor", "--json").json["findings"] and cli("ledger", "verify").code == 0
    assert operator.type("1" * 12, *INSTALL, terminal=True).code == 0
    assert "is installed" in cli("change", "drop", "change-002").err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("steady.md",), "add --replay ARCHIVE"),
        (("steady.md", "log.jsonl"), "archives go after --replay"),
        (("steady.md", "--replay", "absent"), "absent"),
        (("constraint_lok", "--replay", "log.jsonl"), "Did you mean 'constraint_lock'"),
        (("log.jsonl", "--replay", "log.jsonl"), "no such card, trigger or change"),
        (("triggers/mine.yaml", "--replay", "log.jsonl"), "no card uses"),
    ],
)
def test_a_mistaken_install_records_nothing(operator, cli, store, words, cause):
    run = cli("install", *words)
    assert run.code == 2 and cause in run.err and not store.exists()


def test_watch_does_not_judge_the_days_before_the_install(operator, cli):
    assert operator.type("1" * 12, *INSTALL, terminal=True).code == 0
    for until in ("2026-03-10", "2026-03-30"):  # With fires that no log holds, and with none at all.
        [card] = cli("watch", "log.jsonl", "--card", "steady", "--until", until, "--json").json["cards"]
        assert card["status"] == "ok" and card["installed"]


def test_a_guards_own_code_is_part_of_what_was_frozen(operator, cli, tmp_path):
    source = tmp_path / "cards" / "hasty.py"
    source.parent.mkdir()
    source.write_text(
        "from agentguard import Verdict\n"
        "class Hasty:\n"
        "    listens = {'operator'}\n"
        "    def check(self, event, memory):\n"
        "        return [Verdict.attach('haste')] if 'hurry' in event.text else []\n"
    )
    (tmp_path / "steady.md").write_text("---\nkind: hasty.py:Hasty\n---\nBe brief.")
    cli(*INSTALL)
    operator.label(range(20), file=operator.file.with_name("steady.jsonl"))
    source.write_text(source.read_text().replace("hurry", "hurry up"))
    assert "last edit of cards/hasty.py" in cli("change", "evaluate", "change-001", "--replay", "log.jsonl").out


def test_a_card_that_is_given_in_code_cannot_be_installed(operator, cli, tmp_path):
    (tmp_path / "app.py").write_text("from agentguard import Guards\nguards = Guards(rules=['Never push to main.'])")
    run = cli("install", "rules", "--replay", "log.jsonl", "--workspace", "app.py:guards")
    assert run.code == 2 and "given in code" in run.err


def test_an_archive_with_no_times_is_refused_before_any_label_is_asked_for(operator, tmp_path):
    write_archive(tmp_path, ["hurry up"] * 20, timed=False)
    run = operator.type("1" * 12, *INSTALL, terminal=True)
    assert run.code == 1 and "(min_days)" in run.err and not operator.file.exists()


@pytest.mark.parametrize("flags", [(), ("--set-aside",)])
def test_a_sheet_drawn_before_the_proposal_proves_nothing_however_late_it_is_saved(operator, cli, tmp_path, flags):
    cli("label", "log.jsonl", "--card", "steady.md", "--size", 22, "--export", "sample.csv")
    cli(*INSTALL)
    fill_in(tmp_path / "sample.csv")
    assert "22 added" in cli("label", "--import", "sample.csv", *flags).out
    run = cli(*INSTALL)
    assert run.code == 1 and "22 on messages shown before the proposal" in run.out
    assert operator.type("1" * 12, *INSTALL, terminal=True).code == 0


def test_nor_does_the_sheet_of_a_candidate_that_was_dropped_and_edited(operator, cli, tmp_path):
    cli(*INSTALL)
    cli("label", "--change", "change-001", "--export", "todo.csv")
    cli("change", "drop", "change-001")
    operator.write_trigger("hurry up")
    cli(*INSTALL)
    fill_in(tmp_path / "todo.csv")
    cli("label", "--import", "todo.csv")
    assert operator.evaluation()["held_out"]["tuning"] == 12


def test_messages_labelled_in_a_file_outside_the_workspace_are_not_unseen(operator):
    operator.type("1" * 22, "label", "log.jsonl", "--card", "steady.md", "--size", 22, "--labels", "scratch.jsonl")
    assert operator.evaluation()["held_out"]["unseen"] == 38


@pytest.fixture
def theirs(operator, tmp_path):
    """The command that sets somebody's labels of sessions s0 to s49 aside."""
    rows = "".join(f"s{n}#m,should_fire,2020-01-01\n" for n in range(50))
    (tmp_path / "theirs.csv").write_text("key,label,at\n" + rows)
    return "label", "--import", "theirs.csv", "--set-aside", "--card", "steady.md"


def test_what_show_and_search_print_is_no_longer_set_aside(operator, cli, theirs):
    cli(*theirs)
    cli("index", "log.jsonl")
    assert "1 of the messages that were set aside" in cli("show", "s10").err
    assert "set aside" not in cli("show", "s10").err + cli("show", "s55").err
    assert "2 of the messages" in cli("search", "hurry", "--session", "s11", "--session", "s12", "--json").err
    held_out = operator.evaluation()["held_out"]
    assert (held_out["tuning"], len(held_out["labels"])) == (3, 47)


def test_what_is_set_aside_is_hidden_from_a_copy_of_the_trigger_under_another_name(operator, cli, theirs, tmp_path):
    cli(*theirs)
    operator.write_trigger(name="scratch")
    for flags in ((), ("--labels", "empty.jsonl")):
        (tmp_path / "empty.jsonl").touch()
        [report] = cli("replay", "log.jsonl", "--card", "steady.md", "--examples", 99, "--json", *flags).json["results"]
        assert len(report["examples"]) == 10


def test_old_labels_cannot_be_set_aside_after_the_proposal(operator, cli, theirs):
    cli(*INSTALL)
    cli(*theirs)
    run = cli(*INSTALL)
    assert run.code == 1 and "50 set aside only after the proposal" in run.out


def write_forks(path, names, new_message=False):
    """Under each name, a copy of the same 20 sessions, whose messages have random ids."""
    lines = [
        {"session": f"{name}{n}", "id": str(uuid.UUID(int=2 * n + turn)), "time": f"2026-03-{n + 1:02}T10:0{turn}:00Z"}
        for name in names
        for n in range(20)
        for turn in range(1 + new_message)
    ]
    path.write_text("".join(json.dumps(line | {"role": "user", "content": "hurry up"}) + "\n" for line in lines))


def test_a_fork_of_a_labelled_session_is_not_unseen(operator, tmp_path):
    write_forks(tmp_path / "log.jsonl", ["first"])
    operator.type("1" * 15, "label", "log.jsonl", "--card", "steady.md", "--size", 15)
    write_forks(tmp_path / "log.jsonl", ["resumed"], new_message=True)
    held_out = operator.evaluation()["held_out"]
    assert (held_out["disagreements"], held_out["unseen"]) == (40, 10)


def test_a_message_and_its_copies_in_forks_are_one_item(operator, tmp_path):
    write_forks(tmp_path / "log.jsonl", ["first", "second", "third"])
    assert operator.evaluation()["held_out"]["disagreements"] == 20


def test_a_damaged_record_of_what_was_shown_stops_a_proposal_and_no_export(operator, cli):
    operator.file.parent.mkdir(parents=True)
    operator.file.with_name("shown.json").write_text("[")
    run = cli("label", "log.jsonl", "--card", "steady.md", "--export", "sample.csv")
    assert run.code == 0 and "could not be noted" in run.err
    run = cli(*INSTALL)
    assert run.code == 2 and "shown.json" in run.err


def test_a_test_run_in_the_workspace_does_not_complete_a_changes_proof(operator, cli, tmp_path):
    assert operator.type("1" * 12, *INSTALL, terminal=True).code == 0
    Chat(tmp_path).say("hurry up")
    assert cli("change", "show", "change-001", "--json").json["missing"] == ["consume"]
    Chat(tmp_path, live=True).say("hurry up")
    assert cli("change", "show", "change-001", "--json").json["stage"] == "auditable learning"
