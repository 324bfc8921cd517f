import os

import pytest

from agentguard import Guards, InputError

ADVICE = "---\nkind: advice\ndefault_mode: on\noptions:\n  trigger: rush@1.0.0\n---\nSlow down.\n"
TRIGGER = "name: rush\nversion: 1.0.0\nterms:\n  asap: '\\basap\\b'\n"
OWN_GUARD = """
from dataclasses import dataclass
from agentguard import Message, ToolCall, Verdict

@dataclass(frozen=True)
class Budget:
    calls: int = 1
    json: bool = False

    def check(self, event, memory):
        if isinstance(event, Message) and event.author == "tool" and not event.error:
            memory["used"] = memory.get("used", 0) + 1
        if isinstance(event, ToolCall) and memory.get("used", 0) >= self.calls:
            yield Verdict.block("The budget is spent.")

class Raises:
    def check(self, event, memory):
        if "boom" in str(getattr(event, "args", None) or event.text):
            raise RuntimeError("boom")

class RaisingAdvice(Raises):
    gate = False

class Shouts:
    listens = {"call"}

    def check(self, event, memory):
        yield Verdict.rewrite("louder", args={key: value + "!" for key, value in event.args.items()})

class Quiet:
    listens = {"call"}

    def check(self, event, memory):
        if "!" in str(event.args):
            yield Verdict.block("Too loud.")

class Slow:
    listens = {"call"}

    def check(self, event, memory):
        yield Verdict.wait("Not so fast.", seconds=2)
"""


def write(root, name, text):
    (root / name).parent.mkdir(exist_ok=True)
    (root / name).write_bytes(text if isinstance(text, bytes) else text.encode())


@pytest.fixture
def own(chat):
    write(chat.workspace, "cards/own.py", OWN_GUARD)
    return chat


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_new_advice_card_needs_no_python_and_no_restart(chat, encoding):
    chat.say("Hello.")
    write(chat.workspace, "triggers/rush.yaml", TRIGGER.replace("\n", "\r\n").encode(encoding))
    write(chat.workspace, "cards/calm.md", ADVICE.replace("\n", "\r\n").encode(encoding))
    assert "Slow down." in chat.say("Do it ASAP").prompt


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ("default_mode", "defualt_mode", r"calm.md:3: defualt_mode: unknown key. Did you mean 'default_mode'"),
        ("mode: on", "mode: shadw", r"calm.md:3: default_mode: 'shadw' is not allowed. Did you mean 'shadow'"),
        ("advice", "advise", r"calm.md:2: kind: unknown kind 'advise'. Did you mean 'advice'"),
        ("trigger:", "triger:", r"calm.md:5: options.triger: unknown key. Did you mean 'trigger'"),
        ("rush@1.0.0", "rush@1.0.1", r"calm.md:5: options.trigger: .* Did you mean 'rush@1.0.0'"),
        ("default_mode: on", "kind: advice", r"calm.md:3: .*'kind' is given twice"),
        ("default_mode: on", "format: 2", r"calm.md:3: format: "),
        ("default_mode: on", "a: [", r"calm.md:\d: not valid YAML"),
        ("default_mode: on", "a: " + "[" * 50_000, r"calm.md.*(nested deeper|nesting depth)"),
        ("Slow down.", "", r"calm.md: an advice card needs a body"),
        ("---\nkind", "kind", r"calm.md:1: a card starts with YAML front matter"),
        ("advice", "gone.py:Guard", r"calm.md:2: kind: cannot import gone.py"),
        ("advice", "json:dumps", r"calm.md:2: kind: json:dumps is not a class"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_card_is_an_error_that_names_file_line_and_field(tmp_path, old, new, error):
    write(tmp_path, "triggers/rush.yaml", TRIGGER)
    write(tmp_path, "cards/calm.md", ADVICE.replace(old, new))
    with pytest.raises(InputError, match=error):
        Guards(tmp_path)


def test_a_bad_trigger_is_an_error_even_if_no_card_uses_it(tmp_path):
    write(tmp_path, "triggers/rush.yaml", TRIGGER.replace("asap\\b", "(asap"))
    with pytest.raises(InputError, match=r"rush.yaml:4: terms.asap: bad pattern"):
        Guards(tmp_path)


@pytest.mark.parametrize("broken", ["cards/calm.md", "triggers/rush.yaml"])
def test_a_file_edited_into_nonsense_leaves_the_last_good_one_in_force(chat, caplog, broken):
    write(chat.workspace, "triggers/rush.yaml", TRIGGER)
    write(chat.workspace, "cards/calm.md", ADVICE)
    chat.say("Hello.")
    write(chat.workspace, broken, "{{{")
    assert "Slow down." in chat.say("asap").prompt
    assert "Slow down." in chat.say("asap!").prompt
    [error] = caplog.records
    assert os.path.basename(broken) in error.message
    write(chat.workspace, "triggers/rush.yaml", TRIGGER)
    write(chat.workspace, "cards/calm.md", ADVICE.replace("Slow", "Calm"))
    assert "Calm down." in chat.say("asap").prompt


def test_a_users_own_guard_gets_options_memory_switches_and_logs(own):
    own.card("budget", "own.py:Budget", calls=2, json=True, body="Ask for more.")
    own.say("Go.")
    assert [own.call("search", query=str(n)).allowed for n in range(3)] == [True, True, False]
    assert own.messages[-1]["content"] == "Blocked by budget: The budget is spent.\nAsk for more."
    assert "The budget is spent." in (own.workspace / "state" / "budget.jsonl").read_text()
    own.switch("budget", "off")
    assert own.call("search", query="more").allowed


def test_options_are_checked_strictly(own):
    with pytest.raises(InputError, match=r"options.calls: Input should be a valid integer"):
        own.card("budget", "own.py:Budget", calls="2")


def test_a_gate_that_raises_blocks_and_is_logged(own):
    own.card("mine", "own.py:Raises")
    own.say("Go.")
    outcome = own.call("search", query="boom")
    assert not outcome.allowed
    assert "RuntimeError: boom" in outcome.fires[0].reason


def test_a_gate_that_could_not_read_the_operator_blocks_until_they_speak_again(own):
    own.card("mine", "own.py:Raises")
    assert own.say("boom").actions == ["error"]
    assert own.call("search", query="fine").blocked
    own.say("Try again.")
    assert own.call("search", query="fine").allowed


def test_advice_that_raises_is_skipped_and_logged(own):
    own.card("mine", "own.py:RaisingAdvice")
    assert own.say("boom").actions == ["error"]
    assert own.call("search", query="boom").allowed


@pytest.mark.parametrize("name", ["a_first", "z_last"])
def test_the_other_gates_judge_a_rewrite_whatever_their_order(own, name):
    own.card("m_shouts", "own.py:Shouts")
    own.say("Go.")
    assert own.call("say", text="hi").args == {"text": "hi!"}
    own.card(name, "own.py:Quiet")
    assert own.call("say", text="hi").blocked


def test_two_rewriters_each_have_one_go(own):
    own.card("one", "own.py:Shouts")
    own.card("two", "own.py:Shouts")
    own.say("Go.")
    assert own.call("say", text="hi").args == {"text": "hi!!"}


def test_a_wait_delays_the_call_once(own):
    own.card("slow", "own.py:Slow")
    own.say("Go.")
    start = own.clock.time()
    assert own.call("say", text="hi").allowed
    assert own.clock.time() == start + 2


def test_deleting_the_card_of_a_gate_that_is_on_is_reported(chat, caplog):
    chat.card("ledger_eligibility", tools=["publish"])
    chat.say("Hello.")
    (chat.workspace / "cards/ledger_eligibility.md").unlink()
    chat.say("Hello again.")
    assert "no longer checks anything" in caplog.text
