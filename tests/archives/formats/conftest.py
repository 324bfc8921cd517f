import pytest

from tests.archives.formats.samples import Archive


@pytest.fixture
def archive(tmp_path):
    return Archive(tmp_path)
