"""Made-up logs to index, and short ways to ask the command line about them."""

import json


def line(content, role="user", **fields):
    return json.dumps({"role": role, "content": content, **fields}) + "\n"


def append(path, *lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.writelines(lines)


def texts(cli, *args):
    result = cli("search", "--json", *args)
    assert result.code == 0, result.err
    return [message["content"] for message in result.json]


def counts(cli, source, *args):
    report = cli("replay", source, "--json", "--jobs", 1, *args).json
    return [report[key] for key in ("messages", "tool_calls", "sessions")], [r["fires"] for r in report["results"]]


def index_two_agents(cli, tmp_path):
    call = {"id": "c", "name": "sql", "args": {"query": "ALTER TABLE fares\nADD zone"}}
    append(
        tmp_path / "logs" / "scout" / "a.jsonl",
        line("Migrate the schema.", session="a", id="1", time="2026-03-01T09:00:00Z"),
        line("Migrating now.", "assistant", session="a", id="2", time="2026-03-02T23:59:59.5Z", tool_calls=[call]),
        line("That's wrong.", session="a", id="3", time="2026-03-03T00:00:00Z"),
    )
    append(
        tmp_path / "logs" / "clerk" / "b.jsonl",
        line("[cron:night] schema migrated", session="b", id="1", time="2026-03-02T01:00:00Z"),
        line("Café 数据库迁移完成", "assistant", session="b", id="2"),
    )
    assert cli("index", "logs", "--json").json["agents"] == {"clerk": 2, "scout": 3}
