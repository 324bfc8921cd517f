"""The screen of `label`: shows one sampled message at a time, and saves a label for each key that is pressed."""

import shutil
import sys
import time

import typer
from msgspec.structs import replace
from rich.console import Console

from agentguard.cli.common import say
from agentguard.cli.results import print_excerpt
from agentguard.errors import InputError
from agentguard.events import to_iso
from agentguard.replay.labels.sampling import ASSISTANT_KINDS, SampledEvent
from agentguard.replay.labels.store import CHOICES, Label
from agentguard.replay.report.card import CardReport

_FRAME_ROWS = 16  # The headings, keys and blank lines of one screen.
_MAX_LINE_BREAKS = 8  # A message with more is shown as one paragraph.
_SKIP, _BACK, _QUIT = "s", "b", "q"


def ask_for_labels(report: CardReport, sample: list[SampledEvent], *, by: str, again: bool) -> None:
    """Asks about each event of the sample that has no label, and saves each answer at once to `report.labels`.

    Args:
        report: The card whose sample it is.
        sample: The whole sample, labelled or not.
        by: Who is labelling.
        again: Also ask about events that someone else has labelled.
    """
    labels = report.labels
    to_ask = [sampled for sampled in sample if _needs_label(labels.get(sampled.label.key), by, again)]
    if not to_ask:
        return
    done = len(sample) - len(to_ask)
    choices = {str(number): name for number, name in enumerate(labels.choices(report.outcome.card), 1)}
    index = 0
    while index < len(to_ask):
        sampled = to_ask[index]
        saved = labels.get(sampled.label.key)
        Console().clear()
        say(f"{done + index + 1} of {len(sample)}  ", "bold", end="")
        _show_event(report, sampled)
        _show_choices(choices, saved.label if saved and saved.by == by else None)
        key = _read_key([*choices, _SKIP, _BACK, _QUIT])
        if key == _QUIT:
            break
        if key in choices:
            labels.add([replace(sampled.label, label=choices[key], by=by, at=to_iso(time.time()))])
        index = max(index - 1, 0) if key == _BACK else index + 1
    Console().clear()


def _needs_label(saved: Label | None, by: str, again: bool) -> bool:
    return saved is None or (again and saved.by != by)


def _show_event(report: CardReport, sampled: SampledEvent) -> None:
    label = sampled.label
    fire = report.fired_on.get(label.key)
    width, height = shutil.get_terminal_size()
    line_breaks = label.text.count("\n")
    text_rows = len(label.text) // width + min(line_breaks, _MAX_LINE_BREAKS)
    turn_rows = max((height - _FRAME_ROWS - text_rows) // 2, 2)

    say(f"{report.name} {'fired' if fire else 'did not fire'}  {label.key}\n", "dim")
    say("Operator, before" if sampled.kind in ASSISTANT_KINDS else "Assistant, before", "dim")
    say(f"{_fit(label.before, turn_rows, width, keep_end=True)}\n")
    say("Tool call" if sampled.kind == "call" else sampled.kind.capitalize(), "cyan")
    print_excerpt(sampled.excerpt, one_line=line_breaks > _MAX_LINE_BREAKS)
    say(f"{fire.action}: {fire.reason}\n" if fire and fire.action != "attach" else "", "yellow")
    say("Assistant, after", "dim")
    say(f"{_fit(label.after, turn_rows, width, keep_end=False)}\n")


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


def _fit(text: str, rows: int, width: int, *, keep_end: bool) -> str:
    """Cuts a turn down to `rows`, so that it does not push the message off the screen."""
    if sum(len(line) // width + 1 for line in text.split("\n")) <= rows:
        return text or "(nothing)"
    paragraph, size = " ".join(text.split()), rows * width - 2
    if len(paragraph) <= size:
        return paragraph
    return f"…{paragraph[-size:]}" if keep_end else f"{paragraph[:size]}…"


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
