"""Every snippet in the README and the docs runs, a page at a time, in an empty folder.

An `output` block quotes what the page's snippets print, with `...` for lines that it leaves out.
"""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from agentguard.cli import build

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^( *)```(\w*)(?: title="([^"]+)")?\n(.*?)^\1```$', re.MULTILINE | re.DOTALL)

# Runs in its own process. Python blocks share a namespace; a titled block is a file.
RUNNER = """
import pathlib, subprocess, sys
sys.path.insert(0, "")
for language, title, code in {blocks!r}:
    if title:
        pathlib.Path(title).parent.mkdir(parents=True, exist_ok=True)
        pathlib.Path(title).write_text(code, "utf-8")
    elif language == "python":
        exec(compile(code, code.splitlines()[0], "exec"), sys.modules["__main__"].__dict__)
    elif language == "sh":
        subprocess.run(["bash", "-e", "-o", "pipefail", "-c", code], check=True)
"""


def blocks(page):
    found = BLOCK.findall(page.read_text("utf-8"))
    return [(language, title, re.sub(f"(?m)^{indent}", "", code)) for indent, language, title, code in found]


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def anchors(page):
    """The names that GitHub gives to a page's headings."""
    headings = re.findall(r"^#+ (.+)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / (path or page.name)
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_pages_snippets_run(page, tmp_path):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = [sys.executable, "-c", RUNNER.format(blocks=blocks(page))]
    options = {"cwd": tmp_path, "env": os.environ | {"PATH": path}, "stdin": subprocess.DEVNULL, "timeout": 600}
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout[-2000:] + result.stderr[-2000:]
    printed = " ".join(result.stdout.split())  # Where a line wraps depends on the terminal.
    quoted = [line for language, _, code in blocks(page) if language == "output" for line in code.splitlines()]
    assert [line for line in quoted if line.strip() != "..." and " ".join(line.split()) not in printed] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_that_need_a_model_or_a_keyboard_name_real_commands_and_flags(page):
    root = typer.main.get_command(build())
    lines = "\n".join(code for language, _, code in blocks(page) if language == "console").replace("\\\n", " ")
    for line in re.findall(r"^\$ (?:\w+=\S+ )*agentguard ([^|&>;\n]*)", lines, re.MULTILINE):
        words, command = shlex.split(line, comments=True), root
        while hasattr(command, "commands") and words and not words[0].startswith("-"):
            command = command.commands[words.pop(0)]
        known = {
            "--help",
            *(flag for parameter in command.params for flag in parameter.opts + parameter.secondary_opts),
        }
        assert {word.split("=")[0] for word in words if word.startswith("--")} <= known, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)\s]+)", prose(page))
    assert [link for link in links if not leads_somewhere(link, page)] == []


def test_the_pages_that_code_and_cards_name_exist():
    patterns = ("agentguard/**/*.py", "agentguard/**/*.yaml", "cards/*", "triggers/*.yaml", "graphs/*.py")
    texts = [file.read_text("utf-8") for pattern in patterns for file in ROOT.glob(pattern)]
    links = {link for text in texts for link in re.findall(r"\bdocs/[\w-]+\.md(?:#[\w-]+)?", text)}
    assert links
    assert [link for link in links if not leads_somewhere(link, ROOT / "README.md")] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
