"""docs/commands.md and docs/python.md say what the code says."""

import re
from importlib import import_module

import pytest
import typer
from markdown_it import MarkdownIt

from agentguard.cli import build
from docs import reference
from tests.paths import ROOT

MARKDOWN = MarkdownIt("commonmark").enable("table")


@pytest.fixture(scope="module")
def pages():
    return {path.name: text for path, text in reference.pages().items()}


def as_read(markdown):
    """The text that a reader of the rendered page sees, a paragraph or a cell to a line."""
    lines = [token.children for token in MARKDOWN.parse(markdown) if token.type == "inline"]
    return ["".join(piece.content for piece in pieces if piece.type in ("text", "code_inline")) for pieces in lines]


@pytest.mark.parametrize("name", ["commands.md", "python.md"])
def test_the_page_is_up_to_date(pages, name):
    is_current = (ROOT / "docs" / name).read_text("utf-8") == pages[name]
    assert is_current, f"docs/{name} is out of date. Run: make reference"


def test_the_pages_do_not_depend_on_the_terminal_or_the_folder(pages, monkeypatch, tmp_path):
    monkeypatch.setenv("COLUMNS", "40")
    monkeypatch.chdir(tmp_path)
    assert list(reference.pages().values()) == list(pages.values())
    assert str(ROOT) not in "".join(pages.values())


def test_every_command_shows_each_of_its_flags_with_its_help(pages):
    text = "\n".join(as_read(pages["commands.md"]))
    sections = dict(re.findall(r"^#{3,4} ([^\n]+)\n(.*?)(?=^#)", pages["commands.md"], re.MULTILINE | re.DOTALL))
    for name, command in list(reference.commands_under("", typer.main.get_command(build())))[1:]:
        for parameter in command.params:
            assert parameter.help.replace("`", "") in text
            if parameter.param_type_name == "option":
                assert re.search(f"`{parameter.opts[0]}[`, ]", sections[name.strip()])


@pytest.mark.parametrize("module", reference.MODULES)
def test_every_exported_name_is_on_the_page_and_has_a_docstring(pages, module):
    for name in getattr(import_module(module), "__all__", ()):
        assert f"`{name}`" in pages["python.md"]
    for name in reference.described(module):
        assert hasattr(import_module(module), name)
        assert reference.find(module, name).doc, f"{module}.{name} has no docstring"


def test_every_name_that_the_manual_imports_is_on_the_page(pages):
    manual = "\n".join(page.read_text("utf-8") for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")])
    imported = re.findall(r"^ *from agentguard\S* import (.+)", manual, re.MULTILINE)
    names = {name for line in imported for name in line.split(", ")}
    assert "Guards" in names
    assert [name for name in names if f"`{name}`" not in pages["python.md"]] == []


@pytest.mark.parametrize("name", ["commands.md", "python.md"])
def test_each_link_within_a_page_has_one_heading(pages, name):
    headings = re.findall(r"^#+ (.+)", pages[name], re.MULTILINE)
    anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
    assert [link for link in re.findall(r"\]\(#(.+?)\)", pages[name]) if anchors.count(link) != 1] == []


def test_help_that_looks_like_markdown_shows_as_it_was_written():
    text = r"*.py or *.md, <NAME>, __all__, [a](b), &amp; and \d | more"
    assert as_read(reference.table(("a", "b"), [("`x|y`", reference.escape(text))])) == ["a", "b", "x|y", text]
