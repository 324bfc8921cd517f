import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from agentguard.archives.index.search import Query, excerpt, search
from agentguard.errors import InputError
from tests.archives.index.logs import texts


def test_any_form_of_a_word_is_found_newest_first(cli, fleet):
    assert texts(cli, "MIGRATE") == ["Migrating now.", "[cron:night] schema migrated", "Migrate the schema."]
    assert texts(cli, '"schema migrate"') == ["[cron:night] schema migrated"]
    assert texts(cli, "cafe", "迁移") == ["Café 数据库迁移完成"]
    assert texts(cli, "add zone") == ["Migrating now."]


@given(st.text(st.characters() | st.sampled_from('"*():^-+{}\0 ')))
@example('NEAR(a b) AND OR NOT "')
@example("tags : 0u* \ud800")
@example(" ".join(f"w{n}" for n in range(5_000)))
def test_any_text_is_a_valid_query(released, text):
    assert list(search(released, Query(f"{text} zeppelin"))) == []
    assert "".join(excerpt({"content": "some words"}, text)) == "some words"


def test_an_unknown_author_is_refused(released):
    with pytest.raises(InputError, match="Did you mean 'operator'"):
        list(search(released, Query(authors=["operater"])))
