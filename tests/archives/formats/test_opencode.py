import pytest

from tests.archives.formats.samples import T0


def said(id, role, *parts, **more):
    return {"info": {"id": id, "role": role, "time": {"created": T0 * 1000}} | more, "parts": list(parts)}


def text(words, **more):
    return {"type": "text", "text": words} | more


def tool(id, **state):
    return {"type": "tool", "tool": "bash", "callID": id, "state": {"input": {"command": id}} | state}


def test_only_plain_text_parts_were_typed_and_each_step_is_one_reply(archive):
    steps = [
        *(text("Looking."), tool("a", output="1", metadata={"exit": 0}), tool("b", output="2", metadata={"exit": 1})),
        *({"type": "step-finish"}, tool("c", status="error", error="No."), tool("d", status="running")),
    ]
    messages = [
        said("1", "user", text("Fix it."), text("Never push.", synthetic=True), {"type": "file", "url": "file:///a"}),
        said("2", "assistant", {"type": "reasoning", "text": "Hm."}, *steps),
        said("3", "user", {"type": "subtask", "prompt": "Review."}),
        said("4", "assistant", text("So far…"), summary=True),
    ]
    archive.add("s.json", {"info": {"id": "ses_1"}, "messages": messages})
    assert (archive.said, archive.replies) == (["Fix it."], ["Looking."])
    records = archive.records()
    assert [len(each.tool_calls) for each in records if each.role == "assistant"] == [2, 2]
    assert [(each.tool_call_id, each.error) for each in records if each.role == "tool"] == [
        ("a", False),
        ("b", True),
        ("c", True),
    ]
    assert {each.time for each in records} == {T0}


def test_a_sub_agent_belongs_to_its_parents_session_and_damage_costs_one_message(archive):
    messages = [{"parts": []}, said("1", "user", text("Do not edit."))]
    archive.add("s.jsonl", [{"info": {"id": "ses_2", "parentID": "ses_1"}, "messages": messages}])
    assert [(each.session, each.subagent) for each in archive.records()] == [("ses_1", "ses_2")]
    assert [each.cause for each in archive.damaged] == ["message 1: this opencode record has no 'info'"]


@pytest.mark.parametrize("gap", ["", "\n"])
def test_an_export_is_read_after_the_commands_status_line(archive, gap):
    archive.add("s.json", {"info": {"id": "ses_1"}, "messages": [said("1", "user", text("Fix it."))]})
    file = archive.folder / "s.json"
    file.write_text(f"Exporting session: ses_1{gap}{file.read_text()}")
    assert archive.said == ["Fix it."]
