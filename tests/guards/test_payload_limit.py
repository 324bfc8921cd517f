def test_the_limit_counts_bytes_and_allows_exactly_that_many(chat):
    chat.card("payload_limit", max_bytes=100)
    chat.say("Send it.")
    room = 100 - len('{"body": ""}')
    assert chat.call("send", body="x" * room).allowed
    assert chat.call("send", body="x" * (room + 1)).blocked
    assert chat.call("send", body="é" * room).blocked


def test_a_tool_can_have_its_own_limit_or_none(chat):
    chat.card("payload_limit", max_bytes=100, tools=["remote_*"], per_tool={"remote_upload": 1000})
    chat.say("Send it.")
    assert chat.call("remote_run", body="x" * 500).blocked
    assert chat.call("remote_upload", body="x" * 500).allowed
    assert chat.call("local", body="x" * 5000).allowed
