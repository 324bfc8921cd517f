"""The labelling screen: shows one sampled message or call at a time, and saves a label for each key that is pressed."""

import getpass
import shutil
import sys
import time
from collections.abc import Sequence
from contextlib import suppress

import typer
from msgspec.structs import replace
from rich.console import Console

from agentguard.cli.common import say
from agentguard.cli.layout import print_excerpt, say_wrapped
from agentguard.cli.stop_output import print_cause
from agentguard.errors import InputError
from agentguard.events import to_iso
from agentguard.replay.labels.sampling import ASSISTANT_KINDS, SampledEvent
from agentguard.replay.labels.store import CHOICES, Label, Labels

_FRAME_ROWS = 15  # The headings, keys and blank lines of one screen.
_STOP_FRAME_ROWS = 9
_SKIP, _BACK, _QUIT = "s", "b", "q"


def ask_for_labels(
    labels: Labels,
    sample: Sequence[SampledEvent],
    choices: Sequence[str],
    *,
    title: str,
    by: str,
    again: bool = False,
    skipped: set[str] | None = None,
) -> bool:
    """Asks about each event of the sample that has no label, and saves each answer at once.

    Args:
        labels: Where the answers go.
        sample: The whole sample, labelled or not.
        choices: The labels to offer.
        title: What the sample is, for the top of the screen.
        by: Who is labelling.
        again: Also ask about events that someone else has labelled.
        skipped: Gets the key of each event that the labeller skips.

    Returns:
        Whether every one was answered, with none skipped and without quitting.
    """
    to_ask = [sampled for sampled in sample if _needs_label(labels.get(sampled.label.key), by, again)]
    if not to_ask:
        return True
    done = len(sample) - len(to_ask)
    by_key = {str(number): name for number, name in enumerate(choices, 1)}
    index = 0
    while index < len(to_ask):
        sampled = to_ask[index]
        saved = labels.get(sampled.label.key)
        Console().clear()
        say(f"{done + index + 1} of {len(sample)}  ", "bold", end="")
        say(f"{title}  {sampled.label.key}\n", "dim")
        _show_event(sampled)
        _show_choices(by_key, saved.label if saved and saved.by == by else None)
        key = _read_key([*by_key, _SKIP, _BACK, _QUIT])
        if key == _QUIT:
            break
        if key in by_key:
            labels.add([replace(sampled.label, label=by_key[key], by=by, at=to_iso(time.time()))])
        elif key == _SKIP and skipped is not None:
            skipped.add(sampled.label.key)
        index = max(index - 1, 0) if key == _BACK else index + 1
    Console().clear()
    return all(sampled.label.key in labels for sampled in to_ask)


def user_name() -> str:
    """Who is labelling, if they have not said."""
    with suppress(OSError, KeyError, ImportError):
        return getpass.getuser()
    return "unknown"


def _needs_label(saved: Label | None, by: str, again: bool) -> bool:
    return saved is None or (again and saved.by != by)


def _show_event(sampled: SampledEvent) -> None:
    """Shares the terminal's rows among the parts, so that none pushes another off the screen."""
    height = shutil.get_terminal_size().lines
    label, fire = sampled.label, sampled.fire
    if sampled.stop and fire:
        group, context = sampled.stop
        room = max(height - _STOP_FRAME_ROWS, 10)
        rows = 2 if room < 24 else 4
        context = context.latest(max(room * 2 // 3 // rows - 2, 1))
        print_cause(group, context, indent=0, rows=rows)
        say(f"\nIt would {fire.action} this call", "cyan")
        print_excerpt(sampled.excerpt, rows=max(room - rows * (len(context.said) + 2) - 1, 3))
        say()
        return
    room = max(height - _FRAME_ROWS, 8)
    say("Operator, before" if sampled.kind in ASSISTANT_KINDS else "Assistant, before", "dim")
    say_wrapped(label.before or "(nothing)", rows=room // 4)
    say("\nTool call" if sampled.kind == "call" else f"\n{sampled.kind.capitalize()}", "cyan")
    print_excerpt(sampled.excerpt, rows=room - 2 * (room // 4))
    if fire and fire.action != "attach":
        say_wrapped(f"{fire.action}: {fire.reason}", style="yellow", rows=2)
    say("\nAssistant, after", "dim")
    say_wrapped(label.after or "(nothing)", rows=room // 4)
    say()


def _show_choices(choices: dict[str, str], own_label: str | None) -> None:
    """Lists the labels by key. Only the labeller's own earlier label is pointed out, so that others' do not sway."""
    for key, name in choices.items():
        say(f"  {key}  ", "bold", end="")
        say(f"{name.replace('_', ' '):17}", end="")
        if name == own_label:
            say(f"{CHOICES[name].meaning}  <- your label", "green")
        else:
            say(CHOICES[name].meaning, "dim")
    say("  s skip   b back   q quit. Each label is saved at once.", "dim")
    if not sys.stdout.isatty():  # Nothing clears the screen, so a blank line parts one from the next.
        say()


def _read_key(allowed: list[str]) -> str:
    """Waits for one of the keys. The end of input means quit, and a wrong key is an error only if it was piped in."""
    on_terminal = sys.stdin.isatty()
    while True:
        try:
            key = (typer.getchar() if on_terminal else sys.stdin.read(1)).lower()
        except (KeyboardInterrupt, EOFError):
            return _QUIT
        if not key:
            return _QUIT
        if key in allowed:
            return key
        if key.strip() and not on_terminal:
            raise InputError(f"standard input: {key!r} is not a key. Choose from: {', '.join(allowed)}.")
