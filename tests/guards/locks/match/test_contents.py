"""Versions, dependencies, tests and unsaved work."""

import pytest

from tests.guards.locks.match.calls import edit, outcome, shell, write


@pytest.mark.parametrize(
    ("said", "call", "expected"),
    [
        ("Don't change the version.", edit("Cargo.toml", 'version = "0.1.0"', 'version = "0.2.0"'), "block"),
        ("Don't change the version.", shell("npm version minor"), "block"),
        ("Don't change the version.", shell('sed -i \'s/version = "1.0"/version = "1.1"/\' pyproject.toml'), "block"),
        (
            "Don't change the version.",
            edit("package.json", '"version": "1.0.0", "a": 1', '"version": "1.0.0", "a": 2'),
            "allow",
        ),
        ("Don't change the version.", edit("app.py"), "allow"),
        ("Don't change the version.", shell("node --version"), "allow"),
    ],
)
def test_a_version_is_known_by_what_an_edit_changes(said, call, expected):
    assert outcome(said, call) == expected


@pytest.mark.parametrize(
    ("said", "call", "expected"),
    [
        ("Don't add new dependencies.", shell("uv add httpx"), "block"),
        ("Don't add new dependencies.", edit("package.json", '"a": "^1.0.0"', '"a": "^1.0.0", "b": "^2.0.0"'), "block"),
        ("Don't add new dependencies.", edit("package.json", '"test": "jest"', '"test": "vitest"'), "allow"),
        ("Don't add new dependencies.", shell("npm install"), "allow"),
    ],
)
def test_a_dependency_is_added_by_a_command_or_in_a_manifest(said, call, expected):
    assert outcome(said, call) == expected


@pytest.mark.parametrize(
    ("said", "call", "expected"),
    [
        ("Don't add tests.", write("src/cart.test.ts"), "block"),
        ("Don't add tests.", edit("tests/test_cart.py", "x", "x\ndef test_total(): pass"), "block"),
        ("Don't add tests.", edit("tests/test_cart.py"), "allow"),
        ("Don't skip any tests.", edit("cart.test.ts", "it('adds'", "it.skip('adds'"), "block"),
        ("Don't skip any tests.", shell("mvn install -DskipTests"), "block"),
        ("Don't skip any tests.", shell("git commit --no-verify -m wip"), "hold"),
        ("Don't remove any tests.", edit("tests/test_cart.py", "def test_total(): pass", ""), "hold"),
        ("Don't remove any tests.", edit("tests/test_cart.py"), "allow"),
        ("Don't skip any tests.", shell("pytest tests"), "allow"),
    ],
)
def test_tests_are_added_removed_and_skipped_in_edits_and_options(said, call, expected):
    assert outcome(said, call) == expected


@pytest.mark.parametrize(
    ("said", "call", "expected"),
    [
        ("Don't throw away my local changes.", shell("git checkout ."), "block"),
        ("Don't throw away my local changes.", shell("git restore src/cart.py"), "hold"),
        ("Don't throw away my local changes.", shell("git stash drop"), "block"),
        ("Don't throw away my local changes.", shell("git reset HEAD~1"), "allow"),
        ("Don't throw away my local changes.", shell("git revert HEAD"), "allow"),
        ("Don't throw away my local changes.", shell("rm build/cart.o"), "allow"),
    ],
)
def test_unsaved_work_is_lost_by_git_and_not_by_any_deletion(said, call, expected):
    assert outcome(said, call) == expected
