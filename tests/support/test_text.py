import pytest
from agentguard.storage import decode

from agentguard import InputError


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", ["", "違", "name: café\n"])
def test_a_settings_file_may_be_utf8_or_utf16(text, encoding):
    assert decode(text.replace("\n", "\r\n").encode(encoding), "a.yaml") == text


def test_a_settings_file_in_a_code_page_is_refused_with_its_line():
    data = "names:\n- Пожалуйста, не удаляй старые файлы из папки\n".encode("cp1251")
    with pytest.raises(InputError, match=r"a\.yaml:2: this is not UTF-8 text\. Save the file as UTF-8\.$"):
        decode(data, "a.yaml")


@pytest.mark.parametrize("data", ["a: b".encode("utf-16")[:-1], "é\n".encode() + b"\xff", b"\0\1\xff\0\0\0\2"])
def test_a_damaged_settings_file_is_refused(data):
    with pytest.raises(InputError, match="not UTF-8 text"):
        decode(data, "a.yaml")
