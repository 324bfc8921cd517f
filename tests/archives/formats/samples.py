"""A folder of made-up archives for the readers' tests to fill and read back."""

import json

from agentguard import archives
from agentguard.config.machinery import Machinery
from agentguard.workspace import Workspace

T0 = 1_790_000_000


class Archive:
    def __init__(self, folder):
        self.folder = folder
        self.machinery = Machinery(Workspace(folder).machinery_paths())
        self.damaged = []

    def add(self, name, value):
        text = "".join(json.dumps(line) + "\n" for line in value) if ".jsonl" in name else json.dumps(value, indent=1)
        (self.folder / name).write_text(text, "utf-8")
        return self

    def records(self, path=None):
        return list(archives.read([path or self.folder], damaged=self.damaged.append))

    def typed(self, path=None):
        users = [each for each in self.records(path) if each.role == "user" and not (each.machine or each.subagent)]
        judged = [(each, *self.machinery.classify(each.content)) for each in users]
        return [(record, text) for record, author, text in judged if author == "operator"]

    @property
    def said(self):
        texts = [text for _, text in self.typed()]
        assert self.damaged == []
        return texts

    @property
    def replies(self):
        return [each.content for each in self.records() if each.role == "assistant" and each.content]

    @property
    def calls(self):
        """Each call's name and arguments, with its result."""
        records = self.records()
        results = {each.tool_call_id: each.content for each in records if each.role == "tool"}
        calls = [call for each in records for call in each.tool_calls]
        return [(c.name, json.loads(c.args) if isinstance(c.args, str) else c.args, results.get(c.id)) for c in calls]
