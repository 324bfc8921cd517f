"""`Guards`, the one object that an application holds."""

import json
import logging
import os
import time
import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any

from agentguard.config.cards import Card, Guard
from agentguard.config.in_code import given_cards, plain_json
from agentguard.config.switches import MODES, Mode, write_mode
from agentguard.errors import InputError, suggest
from agentguard.events import Memory
from agentguard.fires import Fire
from agentguard.live.inbox import PostedCommand, PostedRefinement
from agentguard.live.plain_loop import AskOperator, Session
from agentguard.live.runtime import Clock, Runtime
from agentguard.live.saved import LOCK_CARD
from agentguard.privacy import mask
from agentguard.support.files import sha256
from agentguard.workspace import InCode, Speaker, Workspace, as_reference, workspace_root
from agentguard.world import World


class Guards:
    """The guards of one workspace. Share one among all threads and sessions.

    Args:
        workspace: A folder with `cards/`, `triggers/` and `state/`. By default `AGENTGUARD_WORKSPACE`, or else the
            current folder. What it lacks comes from the shipped files.
        rules: Standing rules, which nothing said in a chat can lift: sentences, or dictionaries with a CEL
            expression as `when`. They make a card named `rules`.
        cards: More cards, by name: each a guard, or a card's front matter as a dictionary, with its text as `body`.
            They are on unless they say otherwise.
        modes: By card, or by rule as `CARD.RULE`, its mode while it has no state file.
        speaker: Who is chatting. A `customer` takes and lifts only the locks that the lock's card allows them.
        staff_answer_holds: With a customer chatting, True says that holds go to staff. Otherwise they are refused.
        log_context: The keys of the run's context that each fire is to carry, such as a tenant's.
        store: A LangGraph `BaseStore` or a Postgres URL, in which replicas share switches, sessions, commands and
            fires. By default those are files under `state/`.
        lookups: Functions that cards may call by name, such as a live registry.
        defaults: By card, the options to use while its file names no tools.
        on_fire: Called with each fire as it is logged.
        keep_cards: Go on showing a hidden card on later turns, so that the prompt's prefix never changes.
        run: Names this run in the receipts that prove which files it loaded. By default, a random name.
        clock: An object with `time()` and `sleep(seconds)`, for tests.

    Raises:
        InputError: If the folder is missing, or a card, a rule or a trigger is at fault.

    Example:
        >>> guards = Guards()
        >>> agent = create_agent(model, tools, middleware=[GuardMiddleware(guards)], checkpointer=saver)
    """

    def __init__(
        self,
        workspace: str | os.PathLike[str] | None = None,
        *,
        rules: Sequence[str | Mapping[str, Any]] | None = None,
        cards: Mapping[str, Guard | Mapping[str, Any]] | None = None,
        modes: Mapping[str, Mode] | None = None,
        speaker: Speaker = "operator",
        staff_answer_holds: bool = False,
        log_context: Iterable[str] = (),
        store: object = None,
        lookups: Mapping[str, Callable[..., Any]] | None = None,
        defaults: Mapping[str, Mapping[str, Any]] | None = None,
        on_fire: Callable[[Fire], None] | None = None,
        keep_cards: bool = False,
        run: str | None = None,
        clock: Clock = time,
    ) -> None:
        if as_reference(workspace):
            raise InputError(f"workspace: {workspace} names a Guards object. Import that object, or give a folder.")
        in_code = InCode(
            cards=given_cards(cards, rules),
            modes=dict(modes or {}),
            defaults=plain_json(defaults or {}, "defaults"),
            speaker=speaker,
            log_context=(log_context,) if isinstance(log_context, str) else tuple(log_context),
        )
        self.workspace = Workspace(workspace_root(workspace), in_code, store=store)
        self.run = run or uuid.uuid4().hex[:12]
        world = World(self.workspace.root, lookups=lookups)
        self._runtime = Runtime(
            self.workspace,
            world,
            holds_answered=speaker == "operator" or staff_answer_holds,
            on_fire=on_fire,
            keep_cards=keep_cards,
            run=self.run,
            clock=clock,
        )
        self._warn_of_unread_variables(has_folder=bool(workspace))

    def _warn_of_unread_variables(self, *, has_folder: bool) -> None:
        """The commands obey these settings, so they would report on other guards than these."""
        workspace, report = self.workspace, self._runtime.problems.report
        if workspace.store is not None:
            return
        if os.environ.get("AGENTGUARD_STORE"):
            message = (
                f"AGENTGUARD_STORE is set, but these guards use {workspace.state}, so switches and releases in the"
                ' store do not reach them. To use it: Guards(store=os.environ["AGENTGUARD_STORE"])'
            )
            report("store variable", message, logging.WARNING)
        named = as_reference(os.environ.get("AGENTGUARD_WORKSPACE"))
        if named and not has_folder and not workspace.in_code.card_names:
            message = (
                f"AGENTGUARD_WORKSPACE names {named}, which only the commands import."
                f" These guards have the cards of {workspace.root}, and no others."
            )
            report("workspace variable", message, logging.WARNING)

    def switch(self, card: str, mode: Mode) -> None:
        """Switches a card, or one rule as `CARD.RULE`, for every agent of this workspace, from its next turn.

        Args:
            card: The card's name.
            mode: `on`, `off`, or `shadow` to log what it would do and change nothing.

        Raises:
            InputError: If there is no such card or mode.
        """
        if mode not in MODES:
            raise InputError(f"{mode!r} is not a mode. {suggest(str(mode), MODES)}")
        switches = self._runtime.card(card.partition(".")[0]).default_modes
        if card not in switches:
            raise InputError(f"there is no rule named {card!r}. {suggest(card, switches)}")
        write_mode(self.workspace, card, mode)

    def session(self, id: str, *, ask: AskOperator | None = None, context: Mapping[str, Any] | None = None) -> Session:
        """The guards for one thread of a turn loop of your own.

        Args:
            id: The thread's id. Its locks are kept under it, also across restarts.
            ask: Given `{"action_requests": [...], "review_configs": [...]}` about held calls, returns
                `{"decisions": [{"type": "approve"}, ...]}`. Without it, a held call is refused.
            context: The run's context, as rules read it: who the customer is, say.

        Raises:
            InputError: If the context is not a mapping.
        """
        if not isinstance(context, Mapping | None):
            raise InputError(f"context: expected a dictionary, and not {type(context).__name__}")
        return Session(self._runtime, str(id), ask=ask, context=context)

    def refine(self, session: str, message_id: str, text: str) -> None:
        """Passes on a later transcription of a spoken message. Safe on any thread, also during a turn.

        Args:
            session: The thread's id.
            message_id: The id of the message that was spoken.
            text: The whole message, as transcribed now.
        """
        item = PostedRefinement(_new_id(), self._runtime.clock.time(), str(message_id), mask(text))
        self._runtime.store.post(str(session), item, keep_unsaved=True)

    def command(self, session: str, card: str, name: str, /, **args: Any) -> None:
        """Stores the operator's command. The card gets it as a `Command` at the session's next step.

        Args:
            session: The thread's id.
            card: The card's name.
            name: The command, as the card's guard knows it.
            **args: Its details, as plain JSON.

        Raises:
            InputError: If there is no such card, or it says that it has no such command.
        """
        _check_command(self._runtime.card(card), name, args)
        item = PostedCommand(_new_id(), self._runtime.clock.time(), card, name, json.loads(json.dumps(args)))
        self._runtime.store.post(str(session), item)

    def memory(self, session: str, card: str) -> Memory:
        """What a card remembered at the session's last lock or release, with the commands since then applied.

        It is a copy, and reading it logs nothing. For a session that is not known, it is empty.
        """
        self._runtime.card(card)
        saved, inbox = self._runtime.store.read(str(session))
        return self._runtime.memory_after(inbox, card, str(session), saved)

    def locks(self, session: str) -> list[dict[str, Any]]:
        """The session's locks, oldest first. Each has an `id`, and the operator's words as `text`."""
        return list(self.memory(session, LOCK_CARD).get("locks", ()))

    def release(self, session: str, lock: str | None = None) -> list[dict[str, Any]]:
        """Ends the lock with this id, or with no id all of the session's, from its next step on.

        Returns:
            The locks that ended, as `locks` gives them.

        Raises:
            InputError: If the session has no such lock.
        """
        held = self.locks(session)
        ended = [each for each in held if lock in (None, each["id"])]
        if lock is not None and not ended:
            known = [each["id"] for each in held]
            raise InputError(f"session {session!r} has no lock {lock!r}. {suggest(lock, known)}")
        self.command(session, LOCK_CARD, "release", lock=lock, among=[each["id"] for each in ended])
        return ended

    def forget(self, session: str | None = None, *, older_than: float | timedelta | None = None) -> dict[str, int]:
        """Erases a session's words from everything that agentguard stores, or those of every old session.

        The host's checkpoints are not touched, and a thread that goes on from them is stored again.

        Args:
            session: The thread's id.
            older_than: In its place, an age in days. Every session with no trace since then is forgotten.

        Returns:
            How many records were erased, by place. It is empty if nothing was stored.

        Raises:
            InputError: If a place cannot be erased. The others have been.
        """
        from agentguard.erasure import Eraser  # It knows every place, so it lies above all the other layers.

        if (session is None) == (older_than is None):
            raise InputError("forget takes either a session or older_than")
        if older_than is None:
            self._runtime.drop(str(session))
            return Eraser(self.workspace).erase([str(session)])
        days = older_than / timedelta(days=1) if isinstance(older_than, timedelta) else older_than
        if not isinstance(days, int | float) or not days >= 0:
            raise InputError(f"older_than: expected a number of days or a timedelta, and not {older_than!r}")
        forgotten, erased = Eraser(self.workspace).erase_before(self._runtime.clock.time() - days * 86_400)
        for each in forgotten:
            self._runtime.drop(each)
        return erased

    def consume(self, path: str | os.PathLike[str], identifier: str | None = None) -> bytes:
        """Reads a prompt or skill file of your own, and writes a receipt that this run loaded those bytes.

        Args:
            path: The file.
            identifier: Its name in the receipts. By default, the file's name.

        Returns:
            The file's bytes.
        """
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
    """The inside of a `Guards`, for this package's adapters. It is no part of the public surface."""
    return guards._runtime


def _check_command(card: Card, name: str, args: Mapping[str, Any]) -> None:
    """A guard may list its commands, or map each to its arguments. One that does neither is sent any."""
    if card.obeys is None:
        return
    if name not in card.obeys:
        raise InputError(
            f"{card.name} has no command {name!r}. {suggest(name, card.obeys)}"
            " To forbid something in every session, use Guards(rules=[...])."
        )
    known = card.obeys[name] if isinstance(card.obeys, Mapping) else args
    if unknown := min(args.keys() - set(known), default=None):
        raise InputError(f"{card.name}'s {name} takes no {unknown!r}. {suggest(unknown, known)}")


def _new_id() -> str:
    return uuid.uuid4().hex[:16]
