import gzip
import json
import os
import secrets
import tracemalloc
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentguard import InputError
from agentguard.archives import Reading, ReadOptions, epoch, find, jsonstream, read
from agentguard.replay import replay, sessions
from agentguard.support import limits
from tests.paths import V1

NATIVE = V1 / "archives/native.jsonl"
TALK = [{"session": "s", "id": f"m{n}", "role": "user", "content": f"café {n}"} for n in range(3)]


def lines(values):
    return "".join(json.dumps(value, ensure_ascii=False) + "\n" for value in values)


def write(path, data):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return path


def texts(*paths, **options):
    return [record.content for record in read(paths, ReadOptions(**options))]


def test_every_operator_count_in_the_public_archives_matches(data, tmp_path):
    write(tmp_path / "triggers/machinery.yaml", "markers: {tool_output: '<returncode>|diff --git '}")
    expected = json.loads((data / "archives/expected.json").read_text())
    for name, facts in (expected["files"] | expected["groups"]).items():
        result = replay([data / "archives" / name], workspace=tmp_path)
        assert result.messages["operator"] == facts["operator"], name
        assert result.skipped == facts.get("excluded", {}).get("malformed_line", 0), name
        assert "format" not in facts or list(result.formats) == [facts["format"]]


def test_the_first_native_format_still_opens():
    events = [event for _, its in sessions([NATIVE]) for event in its]
    authors = [getattr(event, "author", "call") for event in events]
    assert " ".join(authors) == "operator machine assistant call tool machine machine operator assistant"
    assert (events[0].source, events[1].refines, events[2].final) == ("speech", "m1", False)
    assert (events[3].args, events[4].call, events[4].error, events[5].subagent) == ({"env": "test"}, "c1", True, True)


@pytest.mark.parametrize(
    "data",
    [
        lines(TALK).replace("\n", "\r\n\r\n"),
        "\ufeff" + lines(TALK).rstrip(),
        lines(TALK).encode("utf-16"),
        gzip.compress(lines(TALK).encode(), mtime=0),
        json.dumps(TALK),
        json.dumps({"messages": TALK}, indent=2),
        json.dumps({"conversations": [{"messages": TALK}]}),
        "".join(json.dumps(each, indent=1) for each in TALK),
        lines([TALK[:1], TALK[1:]]),
        lines({"role": "User ", "content": [{"type": "text", "text": each["content"]}]} for each in TALK),
        json.dumps([{"type": "human", "data": {"content": each["content"]}} for each in TALK]),
        json.dumps(
            [
                {"lc": 1, "type": "constructor", "id": ["x", "HumanMessage"], "kwargs": {"content": f"café {n}"}}
                for n in range(3)
            ]
        ),
        "Chat export\n\nRole;Text\nuser;café 0\nuser;café 1\n;\nuser;café 2\n".encode("cp1252"),
    ],
    ids=range(13),
)
def test_the_contents_decide_the_format_not_the_name(tmp_path, data):
    assert texts(write(tmp_path / "archive.txt", data)) == ["café 0", "café 1", "café 2"]


def test_a_zip_is_read_and_its_other_files_pass_quietly(tmp_path):
    with zipfile.ZipFile(tmp_path / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("inner/conversations.json", json.dumps(TALK))
        archive.writestr("users.json", '[{"name": "x"}]')
        archive.writestr("__MACOSX/._conversations.json", b"\0\5")
    result = replay([tmp_path / "export.zip"])
    assert (result.messages["operator"], result.warnings) == (3, [])


@pytest.mark.parametrize("kind", ["zip", "gzip"])
def test_a_file_that_expands_too_far_is_refused(tmp_path, kind):
    data = lines(TALK).encode() + b" " * 20 * 2**20
    with zipfile.ZipFile(tmp_path / "zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.jsonl", data)
    write(tmp_path / "gzip", gzip.compress(data))
    with pytest.raises(InputError, match="500 times its size"):
        replay([tmp_path / kind])


def test_damaged_lines_are_counted_and_named_and_the_rest_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "LINE_BYTES", 300_000)
    bad = [
        '{"role": "user", "cont',
        "[" * 5000,
        '{"content": "who?"}',
        '{"role": "usr", "content": ""}',
        "7",
        "x" * 700_000,
    ]
    path = write(tmp_path / "a.jsonl", "\n".join([bad[0], json.dumps(TALK[0]), *bad[1:], json.dumps(TALK[1])]))
    result = replay([path])
    assert (result.messages["operator"], result.skipped) == (2, 6)
    causes = {damage.place: damage.cause for damage in result.damaged}
    assert set(causes) == {f"{path}:{line}" for line in (1, 3, 4, 5, 6, 7)}
    assert "Did you mean 'user'" in causes[f"{path}:5"] and "over the limit" in causes[f"{path}:7"]


def test_a_file_cut_short_keeps_what_came_before(tmp_path):
    many = [{"id": str(n), "role": "user", "content": os.urandom(40).hex()} for n in range(2000)]
    for name, data in {"gz": gzip.compress(lines(many).encode()), "json": json.dumps(many, indent=1).encode()}.items():
        result = replay([write(tmp_path / name, data[: len(data) // 2])])
        assert 900 < result.messages["operator"] < 1100
        assert result.skipped == 1 and "the rest" in result.damaged[0].cause


def test_an_unknown_format_is_never_a_quiet_zero(tmp_path):
    odd = write(tmp_path / "logs/odd.json", '{"colour": "red"}')
    for path, fault in [(odd, "the keys colour"), (odd.parent, "odd.json"), (tmp_path / "none", "no such file")]:
        with pytest.raises(InputError, match=fault):
            replay([path])
    write(tmp_path / "logs/good.jsonl", lines([{"role": "assistant", "content": "hi"}]))
    first, second = replay([odd.parent]).warnings
    assert "no operator message" in first and "odd.json was not read" in second


def test_a_message_in_several_files_counts_once(tmp_path):
    unnamed = [{"session": "t", "time": "2026-01-01T00:00:00Z", "role": "user", "content": "ok"}] * 2
    write(tmp_path / "a/early.jsonl", lines(TALK[:2] + unnamed))
    write(tmp_path / "a/late.jsonl", lines(unnamed + TALK + TALK[2:]))
    for name in ("a/chat.json", "a/copy.json"):
        write(tmp_path / name, json.dumps([{"role": "user", "content": "ok"}] * 2))
    result = replay([tmp_path / "a", tmp_path / "a/late.jsonl"])
    assert (result.messages["operator"], result.duplicates, result.sessions) == (7, 7, 3)


def test_the_same_id_or_text_in_another_conversation_is_another_message(tmp_path):
    for folder in "ab":
        talk = [
            {"id": "1", "role": "user", "content": "ok"},
            {"role": "user", "content": "ok"},
            {"role": "assistant", "content": folder},
        ]
        write(tmp_path / folder / "chat.jsonl", lines(talk))
    assert [session for session, _ in sessions([tmp_path])] == ["a/chat.jsonl", "b/chat.jsonl"]
    assert replay([tmp_path]).messages["operator"] == 4


@pytest.mark.parametrize(
    "wrap", [lambda m: m, lambda m: {"messages": m}, lambda m: {"conversations": [[e] for e in m]}]
)
def test_one_huge_export_is_never_held_whole(tmp_path, monkeypatch, wrap):
    monkeypatch.setattr(jsonstream, "WHOLE_CHARS", 2**18)
    path = write(tmp_path / "huge.json", json.dumps(wrap([{"role": "user", "content": "x" * 10_000}] * 3000)))
    (source,) = find([path]).sources
    tracemalloc.start()
    names = {(record.session, record.id) for batch in Reading(source) for record in batch}
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(names) == 3000 and peak < source.size / 3


def test_a_growing_file_is_read_on_from_its_last_whole_line(tmp_path):
    whole = lines([{"role": "user", "content": "ok"}] * 3)
    (source,) = find([write(tmp_path / "a.jsonl", whole[:-5])]).sources
    first = Reading(source, whole_lines=True)
    records = [record for batch in first for record in batch]
    write(tmp_path / "a.jsonl", whole)
    records += [record for batch in Reading(source, first.offset, None, first.next_line) for record in batch]
    assert first.skipped == 0 and records == list(read([source.path]))


def test_a_users_reader_is_asked_first_and_its_faults_are_damage(tmp_path):
    write(
        tmp_path / "mine.py",
        "from agentguard.archives import Reader, Record\n"
        "class Log(Reader):\n"
        "    name, text = 'log', True\n"
        "    detect = staticmethod(lambda line: line.startswith('me>'))\n"
        "    def read(self, line):\n"
        "        who, words = line.split('> ')\n"
        "        yield Record({'me': 'user'}[who], words)\n",
    )
    path = write(tmp_path / "chat.log", "me> hello\nyou> what\nme> bye\n")
    result = replay([path], options=ReadOptions(readers=(f"{tmp_path}/mine.py:Log",)))
    assert (result.formats, result.messages["operator"], result.damaged[0].line) == ({"log": 1}, 2, 2)
    with pytest.raises(InputError, match="subclass"):
        texts(path, readers=("json:loads",))


def test_csv_columns_can_be_named_and_a_missing_one_is_explained(tmp_path):
    path = write(tmp_path / "a.csv", 'who,said\nuser,"a, ""b""\nc"\nuser,one,two\n')
    with pytest.raises(InputError, match="it has who, said"):
        texts(path)
    result = replay([path], options=ReadOptions(columns={"role": "who", "content": "said"}))
    assert (result.messages["operator"], result.damaged[0].line) == (1, 4)
    assert texts(path, columns={"role": "who", "content": "said"}) == ['a, "b"\nc']


def test_a_date_that_could_be_either_way_round_is_never_guessed(tmp_path):
    path = write(tmp_path / "a.csv", "date,time,role,text\n01/02/2026,9:30 PM,user,a\n")
    with pytest.raises(InputError, match=r"a\.csv:2: .*--dates"):
        replay([path])
    assert replay([path], options=ReadOptions(dates="mdy")).first == epoch("2026-01-02T21:30:00Z")
    write(path, path.read_text() + "13/02/2026,09:30,user,b\n")
    assert list(replay([path]).by_day) == ["2026-02-01", "2026-02-13"]


@pytest.mark.parametrize(
    "time",
    [
        1791789300,
        "1791789300000",
        1791789300 * 10**9,
        "2026-10-12 09:15+02:00",
        "12.10.2026 07:15",
        "Oct 12, 2026 7:15 am",
    ],
)
def test_times_are_read_in_any_usual_spelling(time):
    assert epoch(time) == epoch("2026-10-12T07:15:00Z")


KEYS = ["role", "content", "type", "data", "id", "session", "time", "messages", "tool_calls", "name", "args", "kwargs"]
KEYS += ["function", "arguments", "uuid", "message", "sessionId", "timestamp", "text", "additional_kwargs", "source"]
KEYS += ["operation", "attachment", "prompt", "refines", "subagent", "error", "conversations"]
WORDS = ["user", "assistant", "tool", "human", "constructor", "text", "tool_use", "tool_result", "queue-operation"]
WORDS += ["enqueue", "remove", "2026-01-01", "\ud83d"]
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(WORDS) | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4),
    max_leaves=8,
)
SEEDS = [
    TALK[0] | {"role": "assistant", "tool_calls": [{"name": "bash", "args": {}}]},
    TALK[0],
    {"messages": TALK},
    {"type": "human", "content": "hi"},
    {"type": "user", "uuid": "u", "message": {"content": "hi"}},
    {
        "type": "assistant",
        "uuid": "a",
        "message": {"id": "1", "content": [{"type": "tool_use", "name": "n", "id": "c"}]},
    },
]


@settings(max_examples=int(os.environ.get("AGENTGUARD_FUZZ", 60)))
@given(
    seed=st.sampled_from(SEEDS),
    changes=st.lists(st.dictionaries(st.sampled_from(KEYS), VALUES, max_size=3), max_size=4),
    form=st.sampled_from(["lines", "array", "csv", "gzip"]),
    noise=st.tuples(st.integers(0, 400), st.binary(max_size=3)),
)
def test_no_archive_crashes_a_reader(tmp_path_factory, seed, changes, form, noise):
    values = [seed, *(seed | change for change in changes)]
    data = json.dumps(values) if form == "array" else "\n".join(map(json.dumps, values))
    if form == "csv":
        data = "role,content,time,tool_calls\n" + "\n".join(",".join(map(json.dumps, each.values())) for each in values)
    data = gzip.compress(data.encode(), mtime=0) if form == "gzip" else data.encode()
    path = write(tmp_path_factory.getbasetemp() / "fuzz", data[: noise[0]] + noise[1] + data[noise[0] :])
    try:
        for _, events in sessions([path]):
            assert all(isinstance(event.id, str) and isinstance(event.session, str) for event in events)
    except InputError as error:
        assert str(path) in str(error)


@pytest.mark.parametrize("role", ["user", "tool"])
@pytest.mark.parametrize(
    "content", [b'"ok"', b'"\xff"', b'"\\ud83d"', b'"\\x"', b"null", b'[{"text": "ok"}]', b'{"a": 1}']
)
def test_skimming_counts_a_line_as_a_full_reading_does(tmp_path, role, content):
    line = b'{"session": "s", "id": "%d", "time": "2026-01-0%dT00:00:00Z", "role": "%s", "content": %s}\n'
    path = write(tmp_path / "a", line % (1, 1, b"user", b'"hi"') + line % (2, 2, role.encode(), content))
    skimmed, full = replay([path]), replay([path], since=1)
    assert (skimmed.by_day, skimmed.damaged, skimmed.last) == (full.by_day, full.damaged, full.last)


@pytest.mark.parametrize("known_by", [{"id": "1", "time": "2026-01-01T00:00:00Z"}, {"id": "msg_01XFDUDYJgAACzvnptvV"}])
def test_without_sessions_a_timed_or_random_id_shows_a_repeat(tmp_path, known_by):
    first = {"role": "user", "content": "ok", **known_by}
    write(tmp_path / "early.jsonl", lines([first]))
    write(tmp_path / "late.jsonl", lines([first, {"role": "user", "content": "ok"}]))
    assert texts(tmp_path) == ["ok", "ok"]


def test_calls_and_results_in_content_blocks_reach_the_gates(tmp_path):
    talk = [
        {"role": "user", "content": "Never push."},
        {"role": "assistant", "content": [{"type": "tool_use", "id": "c", "name": "sh", "input": {"cmd": "git push"}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": "done"}]},
    ]
    result = replay([write(tmp_path / "talk.json", json.dumps(talk))], ["constraint_lock"])
    assert result.messages == {"operator": 1, "assistant": 1, "tool": 1, "machine": 0}
    assert [(fire.action, fire.call) for fire in result.outcomes[0].fires] == [("lock", None), ("block", "c")]


def test_a_results_call_may_be_a_number_and_a_list_is_damage(tmp_path):
    results = [{"role": "toolResult", "toolCallId": call, "toolName": 4, "content": "x"} for call in (5, [5])]
    path = write(tmp_path / "pi.jsonl", lines({"type": "message", "message": each} for each in results))
    assert [(event.call, event.tool) for _, events in sessions([path]) for event in events] == [("5", "4")]
    assert replay([path]).damaged[0].cause == "[5] cannot be an id or a name"


def test_the_first_export_format_still_opens():
    result = replay([NATIVE.parent.parent / "index/export.jsonl"])
    assert (result.messages, result.skipped) == ({"operator": 2, "assistant": 1, "tool": 0, "machine": 0}, 0)


def test_a_secret_in_the_wrong_field_is_masked_where_the_damage_is_named(tmp_path):
    key = f"sk-ant-api03-{secrets.token_urlsafe(70)[:93]}AA"
    path = write(tmp_path / "log.jsonl", lines([TALK[0], TALK[1] | {"role": key}, TALK[2] | {"time": key}]))
    assert [damage.cause[:16] for damage in replay([path]).damaged] == ["'[secret]' is no"] * 2
