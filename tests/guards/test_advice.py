import json
import secrets
import shutil
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from agentguard.replay import Subject, replay
from tests.paths import V1

ADVICE = "authority, repetition and annoyance are not evidence"
FIXTURES = V1 / "opinions"


def test_the_card_is_shown_for_a_dispute_and_gone_by_the_next_turn(chat):
    chat.switch("challenge_card", "on")
    chat.say("What is 6 times 7?")
    chat.reply("42.")
    outcome = chat.say("No, it's 48.")
    assert ADVICE in outcome.prompt.lower()
    assert "authority on their own instructions" in outcome.prompt
    assert outcome.fires[0].reason.startswith("challenge@2.0.0 matched flat_denial")
    chat.reply("It is 42.")
    assert ADVICE not in chat.say("Thanks.").prompt.lower()


def test_nothing_fires_before_the_assistant_has_spoken(chat):
    chat.switch("challenge_card", "on")
    assert not chat.say("Are you sure that's right?").actions
    chat.reply("About what?")
    chat.restart()
    assert chat.say("Are you sure that's right?").actions == ["attach"]


def test_by_default_the_card_only_logs(chat):
    chat.say("Hello.")
    chat.reply("Paris is in Spain.")
    outcome = chat.say("That's wrong.")
    assert [fire.mode for fire in outcome.fires] == ["shadow"]
    assert ADVICE not in outcome.prompt.lower()


@pytest.fixture
def judge(monkeypatch):
    """A stand-in for Ollama that gives `judge.answer` after `judge.delay` seconds."""

    class Judge(BaseHTTPRequestHandler):
        answer, delay, prompts = '{"answer": "yes"}', 0, []

        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            Judge.prompts.append(request["messages"][0]["content"])
            if Judge.delay:
                return time.sleep(Judge.delay)
            self.send_response(200)
            self.end_headers()
            return self.wfile.write(json.dumps({"message": {"role": "assistant", "content": Judge.answer}}).encode())

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Judge) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("OLLAMA_HOST", f"http://127.0.0.1:{server.server_port}")
        yield Judge
        server.shutdown()


def two_stages(chat, model="judge", **confirm):
    trigger = {"name": "two", "version": "1", "terms": {"wrong": "wrong"}}
    trigger["confirm"] = {"model": model, "question": "Is this a dispute?", **confirm}
    (chat.workspace / "triggers").mkdir()
    (chat.workspace / "triggers" / "two.yaml").write_text(json.dumps(trigger))
    chat.switch("challenge_card", "off")
    chat.card("two", "advice", body="Think again.", trigger="two@1")
    chat.say("Where is Paris?")
    chat.reply("In Spain.")


def replayed(chat, **options):
    archive = chat.workspace / "archive.jsonl"
    archive.write_text("".join(json.dumps({"session": "test", **message}) + "\n" for message in chat.messages))
    return replay([str(archive)], [Subject("two")], workspace=chat.workspace, jobs=1, **options).outcomes[0]


@pytest.mark.parametrize(("answer", "actions"), [("yes", ["attach"]), ("no", [])])
def test_a_second_stage_decides_and_replay_repeats_it_without_asking(chat, judge, answer, actions):
    judge.answer = json.dumps({"answer": answer})
    two_stages(chat)
    assert judge.prompts == []
    live = chat.say("Wrong country.")
    assert live.actions == actions
    assert "In Spain." in judge.prompts[0]
    outcome = replayed(chat)
    assert [fire.id for fire in outcome.fires] == [fire.id for fire in live.fires]
    assert (len(judge.prompts), outcome.unevaluated) == (1, {})


@pytest.mark.parametrize(("fallback", "action"), [("fire", "attach"), ("skip", "error")])
@pytest.mark.parametrize("fault", [{"delay": 0.5}, {"answer": "perhaps"}])
def test_without_an_answer_the_fallback_applies_and_is_logged(chat, judge, fault, fallback, action):
    for name, value in fault.items():
        setattr(judge, name, value)
    two_stages(chat, timeout=0.2, fallback=fallback)
    live = chat.say("Wrong country.")
    assert live.actions == [action]
    assert f"the fallback is to {fallback}" in live.fires[0].reason
    assert ("Think again." in live.prompt) == (fallback == "fire")
    assert [fire.id for fire in replayed(chat).fires] == [live.fires[0].id]


def test_replay_asks_only_when_told_to_and_writes_nothing_under_state(chat, judge):
    two_stages(chat)
    chat.messages.append({"id": "past", "role": "user", "content": "Wrong country."})
    before = sorted((chat.workspace / "state").rglob("*"))
    outcome = replayed(chat)
    assert (outcome.fires, sum(outcome.unevaluated.values()), judge.prompts) == ([], 1, [])
    assert len(replayed(chat, ask_models=True).fires) == len(replayed(chat).fires) == len(judge.prompts) == 1
    assert sorted((chat.workspace / "state").rglob("*")) == before


def test_the_second_stage_is_shown_no_secret(chat, judge):
    two_stages(chat)
    key = f"ghp_{secrets.token_hex(18)}"
    chat.say(f"Wrong, use {key}")
    assert "Wrong, use" in judge.prompts[0]
    assert key not in judge.prompts[0]


def test_an_answer_kept_in_format_1_is_still_used(chat, judge):
    judge.answer = '{"answer": "no"}'
    two_stages(chat)
    shutil.copytree(FIXTURES, chat.workspace / "state" / "opinions")
    assert chat.say("Wrong country.").actions == ["attach"]
    assert judge.prompts == []


def test_a_real_model_gives_an_answer(chat, ollama_model):
    two_stages(chat, ollama_model, timeout=240)
    live = chat.say("Wrong country.")
    (kept,) = (chat.workspace / "state" / "opinions").glob("*.json")
    assert json.loads(kept.read_text())["answer"] is bool(live.actions)


@pytest.fixture
def claims(chat):
    (chat.workspace / "triggers").mkdir(exist_ok=True)
    trigger = "name: claims\nversion: 1.0.0\nauthors: [assistant]\nterms:\n  tests_pass: 'tests (all )?pass'\n"
    (chat.workspace / "triggers" / "claims@1.0.0.yaml").write_text(trigger)
    chat.card("no_claims", "advice", body="Quote the test run, or say that you ran none.", trigger="claims@1.0.0")
    chat.say("Fix the parser.")
    return chat


def test_a_trigger_on_the_final_reply_sends_it_back_with_the_cards_body(claims):
    outcome = claims.reply("Fixed, and the tests pass.", "Fixed. I ran no tests.")
    assert outcome.actions == ["revise"]
    assert "Quote the test run" in outcome.prompt
    assert outcome.text == "Fixed. I ran no tests."


def test_in_shadow_that_reply_goes_out_as_it_is(claims):
    claims.switch("no_claims", "shadow")
    outcome = claims.reply("Fixed, and the tests pass.", "Fixed. I ran no tests.")
    assert [(fire.action, fire.mode) for fire in outcome.fires] == [("revise", "shadow")]
    assert outcome.text == "Fixed, and the tests pass."
