from agentguard.events import from_iso


def test_claude_ai_takes_the_words_once_and_splits_a_reply_at_its_tools(archive):
    text = {"type": "text", "text": "both"}
    used = [{"type": "tool_use", "name": "search", "input": {"q": "x"}}, {"type": "tool_result", "content": [text]}]
    messages = [
        {"sender": "human", "text": "both", "content": [text], "attachments": [{"extracted_content": "a file"}]},
        {"sender": "assistant", "text": "all", "content": [{"type": "thinking"}, *used, text | {"text": "Found."}]},
        {"sender": "human", "text": "", "content": [{"type": "text", "text": ""}]},
        {"sender": "human", "text": "old", "created_at": "2026-09-01T12:00:00+02:00", "updated_at": "2028-01-01"},
    ]
    assert archive.add("conversations.json", {"uuid": "c", "name": "", "chat_messages": messages}).said == [
        "both",
        "old",
    ]
    assert (archive.replies, archive.calls) == (["Found."], [("search", {"q": "x"}, "both")])
    assert archive.records()[-1].time == from_iso("2026-09-01T10:00:00Z")
