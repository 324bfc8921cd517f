import pytest

from agentguard.privacy import Screen, mask
from benchmarks.figures.eligibility import PUBLIC
from tests.privacy.texts import kinds, made


@pytest.mark.parametrize(
    "template",
    [
        *PUBLIC,
        "The password reset flow now rejects an expired token.",
        "Password: must have twelve characters.",
        "The password is stored in the vault, and the password was rotated.",
        "Password hashing moved to argon2id; the password is 12 characters long.",
        "password = os.environ['DB_PASSWORD']",
        "connect(password=password, token=self.token)",
        "password: str",
        'Fix the password "confirm" field in main.4f3aB9c1.chunk.DxK92mQa.js',
        "The password is optional. The password is hashed. The password is case-sensitive.",
        "Stop logging the secret ({h40}), see fix-{h40}",
        "Tests pass: 120/120. All checks pass: 1234",
        "org-123456@github.com:example/tool.git",
        "log: first\\n{h40}",
        "PASSWORD=$DB_PASSWORD and api_key=<your key> and token: ${{ secrets.TOKEN }}",
        "OPENAI_API_KEY=sk-... or sk-your-key-here or ghp_" + "x" * 36,
        "postgres://user:password@localhost/db and postgres://app:${PASSWORD}@db/app and redis://localhost:6379/0",
        "Tests pass: 120 of 120. Second pass: 2026-10-12. max_tokens=4096, token: identifier",
        "Send a bearer authentication header. The secret: patience.",
        "A file that starts with -----BEGIN PRIVATE KEY----- is refused.",
        "sk-learn-compatible-estimators and hf_hub_download_with_retries",
        "The token bug was fixed in commit {h40}; cache key {h64}",
        "card_hash: {h64}, md5 {h32}, v1.2.0-14-g{h7}, build-{h40}.tar.gz",
        "deploy-{h40} passed test_k8s_s3_ec2_i18n_l10n_e2e_v2; API call 1234567 took 200-300-4000 ms",
        "User: the person at the keyboard.\nModel: the language model that you configure.",
        'labels = {"password": "Enter your password"}',
        "integrity sha512-{b86}==",
        "Pod web-5fbxq7w9kd-zv8rq and /tmp/pytest-of-ci/tmpx8k2j9qz/out.txt",
        "AbstractSingletonProxyFactoryBean, XMLHttpRequestUpload2 and x86_64-unknown-linux-gnu",
        "numpy-2.1.0-cp312-cp312-manylinux_2_17_x86_64.manylinux2014_x86_64.whl",
        "https://example.org/home/about, GET /users/42, GET /home/feed and app/Users/list.tsx",
        "/home/<user>/project, /Users/$USER/src, C:\\Users\\<name>, ~/.config/tool and /usr/local/bin",
        "It took ~5/10 of the time, +1200 -300 lines, 1 000 000 rows, at 10.0.0.1:8080",
        "icon@2x.png, react@18.2.0, challenge@2.0.0.yaml, @types/node and ssh://git@example.org/a.git",
        "Order 1234567890 at 1760000000, ISBN 978-3-16-148410-0, 2026-10-12 07:15, CVE-2026-123456",
        "user: postgres\nmodel: small\nagent: scout",
        "Human role: the operator reviewed it. The agent: a planner.",
        "Before: we retried.\nAfter: we stop.\nBefore: you waited.",
        "Operator: approved the change.\nModel: smollm2",
        'client.chat(messages=[{"role": "user", "content": "Hello"}])',
    ],
)
def test_ordinary_text_is_fit_to_publish(template):
    text = made(template)
    assert Screen().findings(text) == []
    assert mask(text) == text


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("see /home/mira/notes.md", "private_path"),
        ("(/Users/mira)", "private_path"),
        ("echo hi >/home/mira/a", "private_path"),
        ("**/home/mira/a**", "private_path"),
        ("路径/Users/mira/a", "private_path"),
        ("user: fix it\nassistant: the fix is in", "transcript"),
        ("C:\\Users\\Mira Holt\\notes.md", "private_path"),
        ("c:/users/mira/notes.md", "private_path"),
        ("'D:\\\\Users\\\\mira'", "private_path"),
        ("file:///home/mira/a.html", "private_path"),
        ("vscode://file/Users/mira/a.py", "private_path"),
        ("/mnt/c/Users/mira/a", "private_path"),
        ("\\\\wsl$\\Ubuntu\\home\\mira", "private_path"),
        ("PATH=/bin:/home/mira/bin", "private_path"),
        ("~/.ssh/id_ed25519", "private_path"),
        ("/root/.aws/credentials", "private_path"),
        ("?path=%2Fhome%2Fmira%2Fa", "private_path"),
        ("write to mira.holt+x@example.org.", "contact"),
        ("mira [at] example [dot] org", "contact"),
        ("+44 20 7946 0958", "contact"),
        ("on +1 (415) 555-0132.", "contact"),
        ("Mira, 415-555-0132", "contact"),
        ("020 7946 0958", "contact"),
        ("Phone:4155550132", "contact"),
        ("call me at 555-0132", "contact"),
        ("12 Alder Street, Leeds", "contact"),
        ("User: is it down?\nAssistant: Yes.", "transcript"),
        ("user: restart it\nassistant: done", "transcript"),
        ("It went: Human: stop. AI: Stopping.", "transcript"),
        ("**User:** hi\n\n**Claude:** Hello", "transcript"),
        ("## User\nfix it\n## Assistant\nFixed it now", "transcript"),
        ("[10:02] Mira: can you look?\n[10:03] Tom: on it", "transcript"),
        ("Mira: did it ship?\nTom: not yet\nMira: why", "transcript"),
        ("<|im_start|>user\nhello", "transcript"),
        ('log: {"role": "user", "content": "hello"}', "transcript"),
    ],
)
def test_private_text_is_found_and_redacted(text, kind):
    assert kinds(text) == {kind}
    assert kinds(Screen().redact(text)) == set()


def test_a_key_gives_its_value_meaning():
    assert kinds({"db": {"password": "tulips"}}) == {"secret"}
    assert kinds({"pin": 48151}) == {"secret"}
    assert kinds({"env": [{"name": "API_TOKEN", "value": made("{h32}")}]}) == {"secret"}
    assert kinds({"phone": "4155550132"}) == {"contact"}
    assert kinds({"commit": made("{h40}"), "password": None, "checksum": made("{b43}=")}) == set()


def test_a_finding_names_the_field_and_never_the_text():
    key = made("ghp_{a36}")
    findings = Screen(private=["Northwind"]).findings({"a": [{"b": key}], key: {"northwind": "x"}})
    assert [finding.field for finding in findings] == ["a[0].b", "[secret]", "[secret].[third party]"]
    assert key not in str(findings)


def test_redaction_keeps_every_entry_under_a_short_key_of_its_own():
    redacted = Screen().redact({f"a{number}@example.org": number for number in range(200)})
    assert list(redacted.values()) == list(range(200)) and max(map(len, redacted)) < 20


def test_escapes_in_embedded_json_hide_nothing():
    assert kinds({"body": '{"note": "\\u002fhome\\u002fmira\\u002fa"}'}) == {"private_path"}


def test_message_records_are_a_transcript():
    assert Screen().redact({"log": [{"role": "user", "content": "hi"}]}) == {"log": ["[transcript]"]}


def test_approval_excuses_only_what_it_covers_and_never_a_secret():
    key = made("ghp_{a36}")
    terms = {"private": ["Northwind", "Mira Holt"], "approved": ["Northwind Open Data", "press@example.org", key]}
    assert kinds("Northwind Open Data, press@example.org, Northwinds", **terms) == set()
    assert kinds("NORTHWIND's outage", **terms) == kinds("ask mira_holt", **terms) == {"third_party"}
    assert kinds("express@example.org", **terms) == {"contact"}
    assert kinds(key, **terms) == {"secret"}
