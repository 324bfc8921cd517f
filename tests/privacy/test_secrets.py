import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentguard.privacy import Screen, mask
from benchmarks.figures.eligibility import FORMATS, PLACES, UNKNOWN
from tests.privacy.texts import kinds, made


@pytest.mark.parametrize("template", [*FORMATS.values(), *UNKNOWN])
def test_a_key_is_caught_and_masked_wherever_it_stands(template):
    key = made(template)
    for place in PLACES:
        value = place(key)
        assert "secret" in kinds(value)
        assert key[-12:] not in json.dumps(Screen().redact(value)) + str(Screen().findings(value))
        if isinstance(value, str) and not template.startswith("-"):
            assert key[-12:] not in mask(value)


@pytest.mark.parametrize(
    "template",
    [
        'password = "correct horse battery"',
        "password: swordfish",
        "password=letmein",
        "password=MQSjtZvPwnbl",
        "PGPASSWORD=tulip{d2} psql",
        "DB_PASS=tulip{d2}",
        '{"dbPassword": "tulips"}',
        "**Password:** tulip{d2}",
        "password = “tulips”",
        "The password is tulip{d2}.",
        "the password for the staging admin is 'tulips'",
        "Log in with password Tulip&{d2}x and retry",
        "Use the login admin / Tulip{d4}!",
        "pwd: T{l6}!x",
        "<password>tulips</password>",
        "mysql -u root -ptulips shop",
        "curl -u admin:tulips https://example.org",
        "psql --password tulip{d2}",
        "CREATE USER app WITH PASSWORD 'tulips';",
        "postgres://admin:password@db:5432/app",
        "mongodb+srv://app:p@ss{d3}@cluster0.example.net/db",
        "amqp://app:{a4}/{a4}#x@broker:5672",
        "app:{a8}@tcp(db:3306)/shop",
        "jdbc:mysql://db/shop?user=app&password=tulips",
        "Driver=x;Server=db;Uid=sa;Pwd=tulips;",
        "Authorization: Basic YWRtaW46{a8}",
        "Authorization: Bearer {h32}",
        "api_key={h32}",
        "DD_APP_KEY={h40}",
        "the Datadog key is {h32}.",
        "client_secret: '{h8}-{h4}-{h4}-{h4}-{h12}'",
        "Use {h40} as the access token",
        "x-api-key: {a14}",
        "https://example.org/file?sig={a20}%3D&se=1",
        "pat{a14}.{h64}",
        "pat-na1-{h8}-{h4}-{h4}-{h4}-{h12}",
        "password = MyPassword",
        'env has {"name": "API_TOKEN", "value": "{h32}"}',
        "ghp_" + "a1" * 18,
        "clé → {a40} ← ici",
        "The root password is swordfish.",
        'wifi password "sunnyday"',
        "machine example.org login mira password tulips",
        "postgres://user:password@db.internal/prod",
        "log: first\\nAKIA{B16}",
        "log: first\\npat-na1-{h8}-{h4}-{h4}-{h4}-{h12}",
    ],
)
def test_passwords_and_labelled_credentials_are_secrets(template):
    text = made(template)
    assert "secret" in kinds(text)
    assert "[secret]" in mask(text)
    assert mask(mask(text)) == mask(text)


def test_masking_keeps_the_words_of_other_scripts():
    assert mask(made("请看这个文件{a40}然后告诉我")) == "请看这个文件[secret]然后告诉我"


def test_ordinary_text_and_hashes_do_not_load_the_scanner():
    text = made("Don't push src/agentguard/guards/grounding.py; commit {h40}, call toolu_01{a22}")
    code = f"import sys, agentguard.privacy as p; p.mask({text!r}); sys.exit('kingfisher_sdk' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_kingfisher_decides_what_looks_like_a_hash():
    assert "secret" in kinds(made("heroku = {h8}-{h4}-{h4}-{h4}-{h12}."))


@given(
    st.lists(
        st.sampled_from(["password", "=", ": ", '"', "\\", "\n", " ", "é", "\ud800", made("{a32}"), "x1", "://", "@"])
    )
)
def test_masking_leaves_no_random_token(parts):
    assert made("{a32}") not in mask("".join(parts))
