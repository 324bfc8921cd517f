"""`Guards`, the one object that an application holds."""

import json
import os
import time
import uuid
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from agentguard.config.cards import Defaults
from agentguard.errors import InputError, suggest
from agentguard.events import Memory
from agentguard.fires import Fire
from agentguard.live.conversation import Conversation
from agentguard.live.plain_loop import Ask, Session
from agentguard.live.runtime import Clock, Runtime
from agentguard.privacy import mask
from agentguard.support.files import sha256
from agentguard.workspace import Workspace
from agentguard.world import World


class Guards:
    """The guards of one workspace. Share one among all threads and sessions.

    workspace   a folder; else AGENTGUARD_WORKSPACE, else the current folder
    lookups     functions that cards may name, such as a live registry
    defaults    by card, the options to use while its file names no tools
    on_fire     called with each fire as it is logged
    keep_cards  go on showing a hidden card on later turns, so the prompt's prefix never changes
    run         names this run in consume receipts
    """

    def __init__(
        self,
        workspace: str | os.PathLike[str] | None = None,
        *,
        lookups: Mapping[str, Callable[..., Any]] | None = None,
        defaults: Defaults | None = None,
        on_fire: Callable[[Fire], None] | None = None,
        keep_cards: bool = False,
        run: str | None = None,
        clock: Clock = time,
    ) -> None:
        self.workspace = Workspace(workspace)
        self.run = run or uuid.uuid4().hex[:12]
        world = World(self.workspace.root, lookups=lookups)
        self._runtime = Runtime(
            self.workspace, world, defaults=defaults, on_fire=on_fire, keep_cards=keep_cards, run=self.run, clock=clock
        )

    def session(self, id: str, *, ask: Ask | None = None) -> Session:
        """Guards for a turn loop of your own. `ask` answers holds; without it they block."""
        return Session(self._runtime, str(id), ask=ask)

    def refine(self, session: str, message_id: str, text: str) -> None:
        """Passes on a later transcription of a spoken message. Safe on any thread, also during a turn."""
        with self._runtime.writing():
            self._runtime.post(session, {"refines": str(message_id), "content": mask(text)}, keep_unsaved=True)

    def command(self, session: str, card: str, name: str, /, **args: Any) -> None:
        """Stores the operator's command. The card gets it at the session's next step."""
        self.workspace.card_path(card)
        self._runtime.post(session, {"card": card, "name": name, "args": json.loads(json.dumps(args))})

    def memory(self, session: str, card: str) -> Memory:
        """What a card remembered at the session's last lock or release, with later commands applied."""
        return Conversation.preview(self._runtime, session, self._runtime.card(card))

    def locks(self, session: str) -> list[dict[str, Any]]:
        """The session's locks. Each has an `id` and the `text` that made it."""
        return list(self.memory(session, "constraint_lock").get("locks", ()))

    def release(self, session: str, lock: str | None = None) -> list[dict[str, Any]]:
        """Ends the lock with this id, or all of the session's. Returns those that ended."""
        held = self.locks(session)
        ended = [each for each in held if lock in (None, each["id"])]
        if lock is not None and not ended:
            raise InputError(f"session {session!r} has no lock {lock!r}. {suggest(lock, (h['id'] for h in held))}")
        self.command(session, "constraint_lock", "release", lock=lock, among=[each["id"] for each in ended])
        return ended

    def consume(self, path: str | os.PathLike[str], identifier: str | None = None) -> bytes:
        """Reads a prompt or skill file of your own, and records that this run loaded those bytes."""
        file = Path(path).absolute()
        identifier = identifier or file.name
        try:
            data = file.read_bytes()
        except OSError:
            self._runtime.consume(identifier, file, None, "missing")
            raise
        self._runtime.consume(identifier, file, sha256(data), "read")
        return data


def runtime_of(guards: Guards) -> Runtime:
    """For this package's adapters. It is no part of the public surface."""
    return guards._runtime
