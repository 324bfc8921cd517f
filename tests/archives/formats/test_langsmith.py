from datetime import UTC, datetime

import pytest

from tests.archives.formats.samples import T0


def run(id, kind, second, inputs, outputs, parent=None, **more):
    trace = parent["trace_id"] if parent else id
    step = f"{datetime.fromtimestamp(T0 + second, UTC):%Y%m%dT%H%M%S%f}Z{id}"
    return {
        "id": id,
        "name": "push",
        "run_type": kind,
        "trace_id": trace,
        "session_id": "the project",
        "dotted_order": f"{parent['dotted_order']}.{step}" if parent else step,
        "extra": {"metadata": {"thread_id": "t"}},
        "inputs": inputs,
        "outputs": outputs,
    } | more


def human(text, id=None):
    return {"type": "human", "content": text, "id": id}


def ai(text="", **args):
    return {"type": "ai", "content": text, "tool_calls": [{"id": "0", "name": "push", "args": args}] if args else []}


def result(text):
    return {"type": "tool", "content": text, "tool_call_id": "0"}


def model(id, second, sent, reply, parent):
    wrapped = {"lc": 1, "type": "constructor", "id": ["langchain", "AIMessage"], "kwargs": reply}
    return run(id, "llm", second, {"messages": [sent]}, {"generations": [[{"text": "", "message": wrapped}]]}, parent)


def turn(name, second, history, asked, branch):
    """One trace, in which every call has the same id. It extends the history."""
    history += [asked, ai(branch=branch), result(f"pushed {branch}"), ai("Done.")]
    root = run(name, "chain", second, {"messages": [asked]}, {"messages": [*history]})
    return [
        root,
        model(f"{name}1", second + 1, history[:-3], history[-3], root),
        run(f"{name}2", "tool", second + 2, {"input": repr({"branch": branch})}, {"output": history[-2]}, root),
        model(f"{name}3", second + 3, history[:-1], history[-1], root),
    ]


def halves(runs):
    for each in runs:
        yield {"operation": "patch", "id": each["id"], "outputs": each["outputs"]}
        yield each | {"operation": "post", "outputs": {}}


@pytest.mark.parametrize("form", ["array", "runs", "nested", "halves", "files", "no models", "no tools"])
def test_a_thread_gives_each_message_and_call_once_in_any_form(archive, form):
    history = []
    turns = [turn("a", 0, history, human("ok", "h1"), "dev"), turn("b", 10, history, human("ok", "h2"), "main")]
    runs = [each for its_runs in turns for each in its_runs][::-1]
    if form == "files":
        turns[1][0]["inputs"]["messages"][0]["content"] = "ok "
        turns[1][3]["outputs"]["generations"][0][0]["message"]["kwargs"]["content"] = "Done again."
        archive.add("a.json", turns[0]).add("b.json", turns[1])
    elif form == "halves":
        archive.add("a.jsonl", halves(runs))
    else:
        forms = {
            "array": runs,
            "runs": {"runs": runs},
            "nested": [root | {"child_runs": children} for root, *children in turns],
            "no models": [each for each in runs if each["run_type"] != "llm"],
            "no tools": [each for each in runs if each["run_type"] != "tool"],
        }
        archive.add("a.json", forms[form])
    records = archive.records()
    assert archive.said == ["ok", "ok"] and {each.session for each in records} == {"t"}
    assert [each.role for each in records] == ["user", "assistant", "tool", "assistant"] * 2
    assert [call.args for each in records for call in each.tool_calls] == [{"branch": "dev"}, {"branch": "main"}]
    assert [each.content for each in records if each.role == "tool"] == ["pushed dev", "pushed main"]


def test_an_export_that_starts_in_mid_thread_holds_only_its_own_turns(archive):
    history = []
    turn("a", 0, history, human("Push it."), "main")
    archive.add("a.json", turn("b", 10, history, human("Never push to main."), "dev"))
    assert (archive.said, archive.calls) == (["Never push to main."], [("push", {"branch": "dev"}, "pushed dev")])


def test_templates_sub_agents_searches_and_resumed_runs_add_nothing_typed(archive):
    root = run("a", "chain", 0, {"topic": "ferries"}, {})
    task = run("a2", "tool", 2, {"input": "look"}, None, root, error="It broke.")
    resumed = run("b", "chain", 10, {"input": {"resume": {"decisions": []}}}, {})
    runs = [
        root,
        model("a1", 1, [human("Write about ferries.")], ai("Soon."), root),
        task,
        model("a3", 3, [human("Do not edit files.")], ai("I won't."), task),
        resumed,
        model("b1", 11, [human("Go on with the plan.")], ai("Fine."), resumed),
        run("c", "retriever", 20, {"query": "timetable"}, {"documents": []}),
        run("d", "embedding", 30, {"input": "timetable"}, {}),
    ]
    assert archive.add("a.jsonl", runs).said == ["ferries"]
    assert [(each.role, bool(each.subagent), each.error) for each in archive.records()][3:7] == [
        ("assistant", False, False),
        ("user", True, False),
        ("assistant", True, False),
        ("tool", False, True),
    ]


def test_a_message_sent_again_is_one_and_an_edit_of_it_another(archive):
    sent = [human("Push.", "h"), human("Push.", "h"), human("Never push.", "h")]
    runs = [run(f"r{at}", "chain", at, {"messages": [each]}, {"output": f"{at}"}) for at, each in enumerate(sent)]
    assert archive.add("a.json", runs).said == ["Push.", "Never push."]


@pytest.mark.parametrize("form", ["parents only", "traces", "run", "lists"])
def test_runs_are_gathered_however_an_export_links_or_wraps_them(archive, form):
    root, *steps = turn("a", 0, [], human("Push it."), "dev")
    bare = {"trace_id": None, "dotted_order": None, "extra": {}}
    linked = [each | bare | {"start_time": T0 + n, "parent_run_id": "a"} for n, each in enumerate(steps, 1)]
    forms = {
        "parents only": [*linked, root | bare | {"start_time": T0}],
        "traces": {"exported": 1, "traces": [root | {"child_runs": steps}]},
        "run": {"run": root, "child_runs": steps},
        "lists": [[root, *steps]],
    }
    assert archive.add("a.json", forms[form]).said == ["Push it."]
    assert archive.calls == [("push", {"branch": "dev"}, "pushed dev")]
    assert len({each.session for each in archive.records()}) == 1


@pytest.mark.parametrize("inputs", [{"branch": "dev"}, {"tool": "push", "arguments": {"branch": "dev"}}])
def test_a_call_counts_once_though_its_run_has_another_name_and_runs_a_helper(archive, inputs):
    root = run("a", "chain", 0, {"messages": [{"type": "user", "content": "Go."}]}, {})
    tool = run("t", "tool", 2, inputs, {"output": "pushed"}, root, name="Publish")
    helper = run("h", "tool", 3, {"line": "git push"}, {"output": "0"}, tool, name="shell")
    archive.add("a.json", [root, model("m", 1, [human("Go.")], ai(branch="dev"), root), tool, helper])
    assert (archive.said, archive.calls) == (["Go."], [("push", {"branch": "dev"}, "pushed")])


def test_a_fetched_list_of_messages_gives_its_call_blocks(archive):
    call = {"type": "tool_call", "id": "c", "name": "push", "args": {"branch": "dev"}}
    archive.add("a.json", [{"role": "user", "content": "Go."}, {"role": "assistant", "content": [call]}])
    assert archive.calls == [("push", {"branch": "dev"}, None)]


@pytest.mark.parametrize("mark", [{"lc_source": "summarization"}, {"langgraph_checkpoint_ns": "tools:1|model:2"}])
def test_model_runs_alone_give_no_helpers_prompt_as_typed(archive, mark):
    root = run("a", "chain", 0, {}, {})
    helper = model("h", 1, [human("Sum it up.")], ai("So."), root) | {"extra": {"metadata": {"thread_id": "t"} | mark}}
    assert archive.add("a.json", [helper, model("m", 2, [human("Go.")], ai("Done."), root)]).said == ["Go."]


def test_a_call_that_ran_with_edited_arguments_counts_again(archive):
    root, asking, tool, answering = turn("a", 0, [], human("Go."), "dev")
    archive.add("a.json", [root, asking, tool | {"inputs": {"branch": "main"}}, answering])
    assert [args for _, args, _ in archive.calls] == [{"branch": "dev"}, {"branch": "main"}]
