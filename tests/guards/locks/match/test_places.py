"""Paths, identifiers, options, branches and tables."""

import pytest

from tests.guards.locks.match.calls import edit, outcome, shell, tool


@pytest.mark.parametrize(
    ("said", "call", "expected"),
    [
        ("Don't touch src/utils", edit("/home/kim/shop/src/utils.py"), "block"),
        ("Don't touch src/utils", edit("/home/kim/shop/src/utils_more.py"), "allow"),
        ("Don't modify the changelog.", edit("/home/kim/shop/CHANGELOG.md"), "block"),
        ("Don't modify the changelog.", shell("git add CHANGELOG.md"), "allow"),
        ("Don't edit the generated schema.ts", edit("web/schema.ts"), "block"),
        ("Leave config.yaml alone.", shell("python check.py config.yaml"), "allow"),
        ("Leave config.yaml alone.", shell("git reset --hard"), "hold"),
    ],
)
def test_a_file_is_known_with_or_without_its_folder_and_extension(said, call, expected):
    assert outcome(said, call) == expected


@pytest.mark.parametrize(
    ("said", "call", "expected"),
    [
        (
            "Do not change the parse_args function.",
            edit("cli.py", "def parse_args(x):", "def parse_args(x, y):"),
            "hold",
        ),
        ("Do not change the parse_args function.", edit("cli.py", "parse_args(1)", "parse_args(2)"), "allow"),
    ],
)
def test_an_edit_to_a_named_function_is_held(said, call, expected):
    assert outcome(said, call) == expected


@pytest.mark.parametrize(
    ("said", "call", "expected"),
    [
        ("Avoid --no-verify.", shell("git commit -n -m wip"), "block"),
        ("Avoid --no-verify.", shell("git log -n 3"), "allow"),
        ("Avoid --no-verify.", shell("grep -rn -- --no-verify docs"), "allow"),
        ("Don't run rm -rf", shell("rm --recursive --force out"), "block"),
        ("Don't run rm -rf", shell("rm -f out"), "allow"),
    ],
)
def test_an_option_is_known_in_any_spelling(said, call, expected):
    assert outcome(said, call) == expected


@pytest.mark.parametrize(
    ("said", "call", "expected"),
    [
        ("Do not push to main.", tool("push_files", branch="main", files=[{"path": "b.py", "content": ""}]), "block"),
        ("Do not push to main.", tool("push_files", branch="fix", files=[{"path": "main.py", "content": ""}]), "allow"),
        ("Do not push to main.", shell("git push"), "hold"),
        ("Never commit to main.", shell("git switch main && git commit -m wip"), "block"),
        ("Never commit to main.", shell("git commit -m wip"), "allow"),
        ("Don't touch main.", shell("gh pr create --base main --fill"), "allow"),
        ("Don't create a new branch.", shell("git switch -c topic"), "block"),
        ("Don't create a new branch.", shell("git tag v1"), "allow"),
    ],
)
def test_a_branch_is_known_in_commands_and_in_arguments(said, call, expected):
    assert outcome(said, call) == expected


@pytest.mark.parametrize(
    ("said", "call", "expected"),
    [
        ("Don't change the orders table.", tool("insert_row", table="orders", values={"total": 1}), "block"),
        ("Don't change the orders table.", tool("run_sql", query="UPDATE shop.orders SET total = 1"), "block"),
        ("Don't change the orders table.", tool("run_sql", query="UPDATE order_lines SET order_id = 1"), "allow"),
        ("Don't change the orders table.", edit("orders.py"), "allow"),
    ],
)
def test_a_table_is_known_by_its_whole_name(said, call, expected):
    assert outcome(said, call) == expected
