import html
import json

from tests.archives.formats.samples import T0


def test_open_webui_reads_the_tree_once_in_order(archive):
    args = html.escape(json.dumps(json.dumps({"q": "x"})))
    markup = '<details type="reasoning" done="true">\nhm</details>\n'
    markup += (
        f'<details type="tool_calls" id="c1" name="old" arguments="{args}" result="&quot;r1&quot;"></details>\nOne.'
    )
    output = [
        {"type": "reasoning", "content": [{"text": "hm"}]},
        {"type": "function_call", "call_id": "c2", "name": "new", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "c2", "output": [{"type": "input_text", "text": "r2"}]},
        {"type": "message", "content": [{"type": "output_text", "text": "Two."}]},
    ]
    tree = {
        "d": {"role": "assistant", "content": "", "output": output, "parentId": "c", "childrenIds": ["gone"]},
        "c": {"role": "user", "content": "second", "parentId": "b"},
        "b": {"role": "assistant", "content": markup, "parentId": "a"},
        "a": {"role": "user", "content": "first", "parentId": None, "timestamp": T0},
    }
    chat = {"id": "", "history": {"messages": tree, "currentId": "d"}, "messages": list(tree.values())}
    assert archive.add("chats.json", [{"id": "outer", "chat": chat}]).said == ["first", "second"]
    assert (archive.replies, archive.calls) == (["One.", "Two."], [("old", {"q": "x"}, "r1"), ("new", {}, "r2")])
    assert {each.session for each in archive.records()} == {"outer"}
