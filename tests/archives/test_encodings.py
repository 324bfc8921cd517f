import csv
import gzip
import io
import json
import subprocess
import sys
import zipfile

import pytest

from agentguard import InputError
from agentguard.archives import find, read

FORMS = ["csv", "json", "jsonl", "csv.gz", "jsonl.gz", "json.zip"]
RUSSIAN = "Пожалуйста, не удаляй старые файлы из папки с отчётами"
FILLER = [f"please check the logs again, {number} " + "and again " * 50 for number in range(2000)]


def as_text(form, texts):
    messages = [{"id": f"m{number}", "role": "user", "content": text} for number, text in enumerate(texts)]
    if form.startswith("jsonl"):
        return "".join(json.dumps(message, ensure_ascii=False) + "\n" for message in messages)
    if form.startswith("json"):
        return json.dumps(messages, ensure_ascii=False)
    file = io.StringIO()
    csv.writer(file).writerows([messages[0].keys(), *(message.values() for message in messages)])
    return file.getvalue().rstrip()


def save(folder, form, data):
    path = folder / f"chat.{form}"
    if form.endswith(".zip"):
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("chat", data)
    else:
        path.write_bytes(gzip.compress(data, 1) if form.endswith(".gz") else data)
    return path


def contents(path):
    return [record.content for record in read([path])]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_unicode_is_read_without_a_warning(tmp_path, caplog, form, encoding):
    texts = ["café", "違います 🙂" * 2000, RUSSIAN]
    assert contents(save(tmp_path, form, as_text(form, texts).encode(encoding))) == texts
    assert caplog.messages == []


@pytest.mark.parametrize("form", FORMS)
def test_utf16_without_its_mark_is_refused_by_name(tmp_path, form):
    with pytest.raises(InputError, match="UTF-16 without a byte-order mark"):
        contents(save(tmp_path, form, as_text(form, ["café", "ok"]).encode("utf-16-le")))


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("before", [[], FILLER], ids=["at once", "a megabyte in"])
@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "“That’s 5 €”, said José"),
        ("cp1251", RUSSIAN),
        ("cp932", "古い表のファイルを削除しないでください"),  # The second byte of 表 is a backslash.
    ],
)
def test_a_code_page_is_read_and_named_once(tmp_path, caplog, form, before, encoding, text):
    path = save(tmp_path, form, as_text(form, [*before, text]).encode(encoding))
    assert contents(path) == [*before, text]
    [warning] = caplog.messages
    assert str(path) in warning and f"assumed to be {encoding}" in warning


@pytest.mark.parametrize("text", ["é", "café", "naïve résumé", "è vero", "réunion à 10h", "ø ä", "x × y", "½ cup"])
def test_a_few_accents_are_taken_for_windows_1252(tmp_path, text):
    assert contents(save(tmp_path, "csv", as_text("csv", [text]).encode("cp1252"))) == [text]


def test_a_code_page_that_is_not_told_apart_is_never_misread_in_silence(tmp_path, caplog):
    text = "Proszę, nie usuwaj starych plików z folderu, są ważne"
    contents(save(tmp_path, "csv", as_text("csv", [text]).encode("cp1250")))
    assert "chat.csv: this is not UTF-8, so its encoding was assumed to be" in caplog.text


def test_a_file_in_a_code_page_is_read_whole_in_one_encoding(tmp_path, caplog):
    path = save(tmp_path, "jsonl", as_text("jsonl", [RUSSIAN, *FILLER, "Да"]).encode("koi8-r"))
    [source] = find([path]).sources
    assert (source.encoding, source.packed, source.resumable) == ("koi8-r", True, False)
    assert contents(path)[-1] == "Да"
    assert len(caplog.messages) == 1


def test_an_accent_several_megabytes_into_a_table_is_read_right(tmp_path):
    assert contents(save(tmp_path, "csv", as_text("csv", [*FILLER * 6, "café"]).encode("cp1252")))[-1] == "café"


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_bad_bytes_beyond_the_search_for_an_encoding_are_reported(tmp_path, caplog, form):
    path, damaged = save(tmp_path, form, as_text(form, [*["a" * 2**16] * 260, "café"]).encode("cp1252")), []
    list(read([path], damaged=damaged.append))
    [message] = [*caplog.messages, *(each.cause for each in damaged)]
    assert "UTF-8" in message


@pytest.mark.parametrize("form", ["csv", "json", "jsonl"])
def test_damaged_utf16_is_replaced_with_a_warning(tmp_path, caplog, form):
    path = save(tmp_path, form, as_text(form, ["a\ud800b", "ok"]).encode("utf-16", "surrogatepass"))
    assert contents(path) == ["a\ufffdb", "ok"]
    assert "not valid utf-16" in caplog.text


@pytest.mark.parametrize("texts", [["BAD", "café"], ["café", "BAD"], ["BAD", *FILLER, "café"]], ids=range(3))
@pytest.mark.parametrize("damage", [b"\xff\xfe \x80\x81 \xe9\xe9", b'"' + b"\0" * 9])
def test_a_damaged_line_of_utf8_costs_only_that_line(tmp_path, caplog, texts, damage):
    path, damaged = save(tmp_path, "jsonl", as_text("jsonl", texts).encode().replace(b"BAD", damage)), []
    assert [record.content for record in read([path], damaged=damaged.append)] == [t for t in texts if t != "BAD"]
    assert ([each.line for each in damaged], caplog.messages) == ([texts.index("BAD") + 1], [])


@pytest.mark.parametrize("form", ["csv", "json"])
def test_a_damaged_byte_in_a_utf8_table_or_document_is_replaced_with_a_warning(tmp_path, caplog, form):
    path = save(tmp_path, form, as_text(form, ["café", "aBADb", "naïve"]).encode().replace(b"BAD", b"\xff"))
    assert contents(path) == ["café", "a\ufffdb", "naïve"]
    assert str(path) in caplog.text and "utf-8" in caplog.text


def test_utf8_never_loads_the_detector(tmp_path):
    for form in FORMS:
        save(tmp_path, form, as_text(form, [RUSSIAN * 300]).encode("utf-8-sig"))
    code = "import sys, agentguard.archives as a; list(a.read(sys.argv[1:])); assert 'chardet' not in sys.modules"
    subprocess.run([sys.executable, "-c", code, tmp_path], check=True)
