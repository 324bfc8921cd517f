import json
from pathlib import Path

import pytest

AGENTS = Path(__file__).with_name("agents.py")


@pytest.fixture
def agent():
    return lambda name: f"{AGENTS}:{name}"


@pytest.fixture
def card(tmp_path):
    """Writes an advice card whose trigger has one pattern, and returns the card's name."""

    def write(pattern=".", name="check", body="Work it out again."):
        for folder in ("cards", "triggers"):
            (tmp_path / folder).mkdir(exist_ok=True)
        trigger = {"name": name, "version": "1.0.0", "terms": {"any": pattern}}
        (tmp_path / "triggers" / f"{name}@1.0.0.yaml").write_text(json.dumps(trigger))
        front = json.dumps({"kind": "advice", "options": {"trigger": f"{name}@1.0.0"}})
        (tmp_path / "cards" / f"{name}.md").write_text(f"---\n{front}\n---\n{body}\n")
        return name

    return write


@pytest.fixture
def run(cli, agent, card):
    """Runs the bench on a scripted agent, with a card that always attaches."""
    name = card()
    return lambda script, *args: cli("bench", "run", "--model", agent(script), "--card", name, "--json", *args)
