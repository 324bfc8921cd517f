"""`on`, `off` and `shadow`. `off` is the emergency stop: it loads no card and works when one is broken."""

from typing import Annotated

import typer

from agentguard.cli.common import JsonOption, StoreOption, WorkspaceOption, print_json, say, warn
from agentguard.config.code_record import CardSummary, recorded_cards
from agentguard.config.switches import Mode, read_mode, write_mode
from agentguard.errors import InputError, suggest
from agentguard.workspace import Workspace

CardArgument = Annotated[
    str, typer.Argument(metavar="CARD", help="A card, or one rule as CARD.RULE. `status` lists them.")
]

_MODE_IN_WORDS = {"on": "on", "off": "off", "shadow": "in shadow (it logs, and changes nothing)"}


def on(
    card: CardArgument, workspace: WorkspaceOption = None, store: StoreOption = None, as_json: JsonOption = False
) -> None:
    """Switch a card on, from the next turn of every running agent.

    Example: agentguard on challenge_card
    """
    _switch(card, "on", Workspace(workspace, store=store), as_json)


def off(
    card: CardArgument, workspace: WorkspaceOption = None, store: StoreOption = None, as_json: JsonOption = False
) -> None:
    """Switch a card off, from the next turn. This works even if the card is broken.

    Example: agentguard off constraint_lock
    """
    _switch(card, "off", Workspace(workspace, store=store), as_json)


def shadow(
    card: CardArgument, workspace: WorkspaceOption = None, store: StoreOption = None, as_json: JsonOption = False
) -> None:
    """Have a card only log what it would do. The agent behaves as if it were off.

    Example: agentguard shadow brevity
    """
    _switch(card, "shadow", Workspace(workspace, store=store), as_json)


def _switch(name: str, mode: Mode, workspace: Workspace, as_json: bool) -> None:
    if mode != "off" or "." in name:
        _check_switch(workspace, name)
    write_mode(workspace, name, mode)
    warn_if_unused(workspace)
    if as_json:
        print_json({"card": name, "mode": mode})
    else:
        say(f"{name} is {_MODE_IN_WORDS[mode]} from the next turn, in {workspace.place}")


def _check_switch(workspace: Workspace, name: str) -> None:
    """Raises `InputError` if the card does not load or has no such rule, and warns if the switch can do nothing yet."""
    from agentguard.config.loader import Loader
    from agentguard.world import World

    card_name, _, rule = name.partition(".")
    card = recorded_cards(workspace).get(card_name)
    card = card or CardSummary.of(Loader(workspace, World(workspace.root)).named(card_name))
    rules = [part.name for part in card.parts]
    if rule and rule not in rules:
        raise InputError(f"{card_name} has no rule named {rule!r}. {suggest(rule, rules)}")
    if not card.configured:
        warn(f"{name} is unconfigured, so it checks nothing yet. {configure_hint(workspace, name)}")
    if rule and (cards_mode := read_mode(workspace, card_name) or card.default_mode) != "on":
        warn(f"the card {card_name} is {_MODE_IN_WORDS[cards_mode]}, and none of its rules does more than that")


def warn_if_unused(workspace: Workspace) -> None:
    """Warns of a store that no agent has run on, which is probably the wrong one."""
    if workspace.store is not None and workspace.backend.read("records", "code") is None:
        warn(f"no agent has used {workspace.place} yet. One does so only with Guards(store=...).")


def configure_hint(workspace: Workspace, card: str) -> str:
    """A sentence that tells the operator where to set a card's options."""
    if (workspace.cards / f"{card}.md").exists():
        return f"Set its options in cards/{card}.md."
    return f"Run `agentguard init`, then set its options in cards/{card}.md."
