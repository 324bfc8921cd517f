import json
import secrets

from tests.archives.index.logs import append, line


def test_no_credential_reaches_the_index_file(cli, tmp_path):
    keys = [f"ghp_{secrets.token_hex(18)}" for _ in range(2)] + [f"tulip{secrets.randbelow(10**6)}"]
    args = {"env": [f"A=1\n{keys[1]}"], "password": keys[2], "retries": 3}
    calls = [{"name": "deploy", "args": args}, {"function": {"name": "deploy", "arguments": json.dumps(args)}}]
    append(tmp_path / "a.jsonl", line(f"use {keys[0]}."), *(line("", "assistant", tool_calls=[c]) for c in calls))
    cli("index", "a.jsonl")
    stored = b"".join(path.read_bytes() for path in tmp_path.glob("index.db*"))
    assert not [key for key in keys if key[4:].encode() in stored]
    for message in cli("search", "deploy", "--json").json:
        assert message["tool_calls"][0]["args"] == {"env": ["A=1\n[secret]"], "password": "[secret]", "retries": 3}
