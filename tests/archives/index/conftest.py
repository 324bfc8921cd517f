import gzip

import pytest

from tests.archives.index.logs import index_two_agents
from tests.paths import V1

FIXTURE = V1 / "index" / "index.db.gz"


@pytest.fixture
def fleet(cli, tmp_path):
    index_two_agents(cli, tmp_path)


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    path = tmp_path_factory.mktemp("released") / "index.db"
    path.write_bytes(gzip.decompress(FIXTURE.read_bytes()))
    return path
