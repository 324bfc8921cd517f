import json

import pytest

from agentguard import archives
from agentguard.events import ToolCall, from_iso
from agentguard.replay import replay, sessions

FORMATS = ("codex", "openclaw-pi", "chatgpt", "claude-ai", "sharegpt", "open-webui", "otel", "langfuse")


def test_public_archives_give_the_expected_messages_and_times(archive, data):
    expected = json.loads((data / "archives" / "expected.json").read_text("utf-8"))["files"]
    files = {name: want for name, want in expected.items() if want["format"] in FORMATS}
    assert {want["format"] for want in files.values()} == set(FORMATS)
    for name, want in files.items():
        path = data / "archives" / name
        assert archives.find([path]).sources[0].format == want["format"]
        typed, records = [record for record, _ in archive.typed(path)], archive.records(path)
        assert len(typed) == want["operator"], name
        if "operator_lines" in want:
            assert [record.line for record in typed] == want["operator_lines"], name
        if want["first_timestamp"] is None:
            assert {record.time for record in records} == {None}
            continue
        first, last = (from_iso(want[f"{end}_operator_timestamp"]) for end in ("first", "last"))
        assert span(typed) == pytest.approx((first, last), abs=0.001, rel=0), name
        first, last = (from_iso(want[f"{end}_timestamp"]) for end in ("first", "last"))
        if want["format"] in ("codex", "openclaw-pi", "otel", "langfuse"):  # With headers and silent spans.
            assert first <= span(records)[0] <= span(records)[1] <= last + 0.001, name
        else:
            assert span(records) == pytest.approx((first, last), abs=0.001, rel=0), name


def span(records):
    times = [record.time for record in records if record.time is not None]
    return min(times), max(times)


def test_the_further_archives_give_the_expected_counts(data):
    for name, want in json.loads((data / "more-archives/expected.json").read_text("utf-8"))["files"].items():
        result = replay([data / "more-archives" / name], jobs=1)
        assert (result.formats, result.skipped) == ({want["format"]: 1}, 0), name
        assert (result.messages["operator"], result.tool_calls) == (want["operator"], want["tool_calls"]), name


def test_every_result_follows_its_call_and_names_it(data):
    folders = [path for name in ("archives", "more-archives") for path in (data / name).iterdir() if path.is_dir()]
    for session, events in sessions(folders, jobs=1):
        calls = set()
        for event in events:
            if isinstance(event, ToolCall):
                calls.add((event.id, event.name))
            elif event.author == "tool" and event.call != "call_oc_gone":  # That log has lost the call.
                assert (event.call, event.tool) in calls, (session, event.id)
