import json

from ollama import Message

from agentguard import Guards, ToolCall, Verdict
from tests.ways import configure, edit


def user(text, **extra):
    return {"role": "user", "content": text, **extra}


def turn(session, messages, reply, tools=()):
    messages.append(session.respond(messages, lambda prompt: reply))
    messages += session.run_tools(messages[-1], tools)
    return messages[-1]["content"]


def bash(command):
    return {"ran": command}


def test_ollama_and_openai_messages_are_both_understood(tmp_path):
    function = {"name": "bash", "arguments": {"command": "git push origin main"}}
    from_ollama = Message(role="assistant", tool_calls=[{"function": function}])
    encoded = {"name": "bash", "arguments": '{"command": "ls"}'}
    from_openai = {"role": "assistant", "content": None, "tool_calls": [{"id": "c1", "function": encoded}]}
    session, messages = Guards(tmp_path).session("s"), [user("Never push to main.")]
    assert turn(session, messages, from_ollama, [bash]).startswith("Blocked by constraint_lock")
    assert turn(session, messages, from_openai, [bash]) == '{"ran": "ls"}'
    assert messages[-1]["tool_call_id"] == "c1"


def test_the_model_is_not_shown_our_own_keys_and_the_history_is_untouched(tmp_path):
    messages = [user("Never use emoji.", id="m", source="speech")]
    shown = []
    Guards(tmp_path).session("s").respond(messages, lambda prompt: shown.extend(prompt) or "Fine.")
    assert shown[0].keys() == {"role", "content"}
    assert "<guard" in shown[0]["content"]
    assert messages == [user("Never use emoji.", id="m", source="speech")]


def test_the_same_words_fire_each_time_in_a_sliding_window(chat):
    chat.switch("challenge_card", "on")
    session, messages = chat.guards.session("s"), [user("What is 17 times 3?")]
    turn(session, messages, "51.")
    for _ in range(4):
        messages = [*messages[-2:], user("That's wrong.")]
        turn(session, messages, "51.")
    assert len(chat.fires) == 4


def test_a_call_to_an_unknown_tool_still_gets_its_result(tmp_path):
    reply = {"role": "assistant", "tool_calls": [{"name": "bsh", "args": {}}]}
    assert "Did you mean 'bash'?" in turn(Guards(tmp_path).session("s"), [user("Go.")], reply, [bash])


def test_a_loop_may_stream_unless_a_reply_gate_is_on(chat):
    assert chat.guards.session("s").may_stream
    chat.switch("brevity", "on")
    assert not chat.guards.session("s").may_stream


def test_a_tool_that_raises_loses_no_other_result(tmp_path):
    wanted = [{"name": "bash", "args": {"command": "ls"}}, {"name": "bash", "args": {"invented": 1}}]
    results = Guards(tmp_path).session("s").run_tools({"role": "assistant", "tool_calls": wanted}, [bash])
    assert [result["content"][:16] for result in results] == ['{"ran": "ls"}', "Error: TypeError"]


def test_an_older_session_object_sees_locks_taken_since(tmp_path):
    older = Guards(tmp_path).session("s")
    turn(older, [user("Hello.")], "Hi.")
    turn(Guards(tmp_path).session("s"), [user("Never push to main.")], "Understood.")
    push = {"role": "assistant", "tool_calls": [{"name": "bash", "args": {"command": "git push origin main"}}]}
    assert turn(older, [user("Carry on.")], push, [bash]).startswith("Blocked")


def openai_call(id, **args):
    return {"id": id, "type": "function", "function": {"name": "dispatch", "arguments": json.dumps(args)}}


def test_openai_is_shown_only_its_own_keys_with_distinct_ids_and_the_edited_call(tmp_path):
    configure(tmp_path)
    session = Guards(tmp_path).session("s", ask=lambda question: {"decisions": [edit("dispatch", worker="beacon")]})
    made = [openai_call("", worker="harbor"), openai_call("c", worker="harbor"), openai_call("c", worker="bacon")]
    messages, shown = [{"role": "user", "content": "Send them."}], []
    messages.append(session.respond(messages, lambda prompt: {"role": "assistant", "tool_calls": made}))
    messages += session.run_tools(messages[-1], {"dispatch": lambda worker: worker})
    session.respond(messages, lambda prompt: shown.extend(prompt) or "Done.")
    ids = [call["id"] for call in shown[1]["tool_calls"]]
    assert len(set(filter(None, ids))) == 3
    assert shown[1]["tool_calls"][2] == openai_call(ids[2], worker="beacon")
    results = zip(ids, ["harbor", "harbor", "beacon"], strict=True)
    assert shown[2:] == [{"role": "tool", "tool_call_id": id, "content": text} for id, text in results]


def test_a_call_whose_result_was_lost_is_not_said_never_to_have_run(tmp_path):
    session, shown = Guards(tmp_path).session("s"), []
    messages = [{"role": "user", "content": "Send it."}]
    messages.append(session.respond(messages, lambda prompt: {"role": "assistant", "tool_calls": [openai_call("c")]}))
    session.run_tools(messages[-1], {"dispatch": lambda: "sent"})
    session.respond([*messages, {"role": "user", "content": "Well?"}], lambda prompt: shown.extend(prompt) or "Done.")
    assert "may have run" in shown[2]["content"]


def test_guards_read_the_context_that_a_session_is_given(tmp_path):
    class GoldOnly:
        def check(self, event, memory):
            if isinstance(event, ToolCall) and event.context["tier"] != "gold":
                yield Verdict.block("Refunds are for gold members.")

    guards = Guards(tmp_path, cards={"gold_only": GoldOnly()})
    reply = {"role": "assistant", "tool_calls": [{"id": "c", "name": "refund", "args": {}}]}
    for tier, runs in (("gold", True), ("basic", False)):
        session = guards.session(tier, context={"tier": tier})
        given = session.respond([{"role": "user", "content": "Refund me."}], lambda prompt: reply)
        [result] = session.run_tools(given, {"refund": lambda: "done"})
        assert (result["content"] == "done") is runs
