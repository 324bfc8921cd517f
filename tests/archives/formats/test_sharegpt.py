def test_sharegpt_keeps_repeats_and_reads_calls(archive):
    turns = [("human", "hi"), ("function_call", '{"name": "f", "arguments": {"a": 1}}'), ("observation", "3")]
    turns += [("gpt", "Three."), ("human", "<image>"), ("human", "hi")]
    chat = {"conversations": [{"from": speaker, "value": value} for speaker, value in turns]}
    assert archive.add("d.jsonl", [chat, chat]).said == ["hi"] * 4
    assert archive.calls == [("f", {"a": 1}, "3")] * 2
