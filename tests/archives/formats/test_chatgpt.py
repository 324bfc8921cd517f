import json
import zipfile

import pytest

from tests.archives.formats.samples import T0


def node(parent, role, *parts, kind="text", **more):
    message = {"author": {"role": role}, "create_time": T0, "content": {"content_type": kind, "parts": list(parts)}}
    return {"parent": parent, "message": message | more}


def chatgpt():
    mapping = {
        "kept": node("a", "user", {"asset_pointer": "x"}, {"content_type": "audio_transcription", "text": "spoken"}),
        "edited": node("a", "user", "first try"),
        "root": {"parent": None, "message": None},
        "about": node("root", "user", content={"content_type": "user_editable_context"}, create_time=None),
        "hidden": node("about", "user", "x", metadata={"is_visually_hidden_from_conversation": True}),
        "q": node("hidden", "user", "question"),
        "think": node("q", "assistant", "hm", kind="thoughts"),
        "call": node("think", "assistant", content={"content_type": "code", "text": "1+1"}, recipient="python"),
        "out": node("call", "tool", content={"content_type": "execution_output", "text": "2"}),
        "a": node("out", "assistant", "Two."),
    }
    return {"id": "c1", "mapping": mapping, "current_node": "kept"}


@pytest.mark.parametrize("wrap", [lambda c: [c], lambda c: c, lambda c: {"conversations": [c]}])
def test_chatgpt_reads_every_branch_with_the_visible_one_last(archive, wrap):
    assert archive.add("conversations.json", wrap(chatgpt())).said == ["question", "first try", "spoken"]
    assert (archive.replies, archive.calls) == (["Two."], [("python", {"input": "1+1"}, "2")])


def test_a_downloaded_zip_survives_loops_dangling_links_and_a_bad_node(archive):
    mapping = {"a": node("b", "user", "one"), "b": node("a", "user", "two"), "c": {"parent": "x", "message": {"id": 1}}}
    with zipfile.ZipFile(archive.folder / "export.zip", "w") as export:
        export.writestr("conversations-000.json", json.dumps([{"id": "z", "mapping": mapping, "current_node": "gone"}]))
        export.writestr("conversations-001.json", json.dumps([chatgpt()]))
        export.writestr("user.json", '{"id": "u"}')
    assert len(archive.typed()) == 5
    assert [damage.cause for damage in archive.damaged] == ["message c: this chatgpt record has no 'author'"]
