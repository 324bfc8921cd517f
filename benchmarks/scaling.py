"""What ten times the input costs the guards, up to each limit.

python benchmarks/scaling.py
"""

import itertools
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from agentguard.events import Memory, Message
from agentguard.guards.locks import ConstraintLock
from agentguard.support import limits
from agentguard.testing import Chat

PROSE = "The build of part {} passed, so the report doesn't need a second look. "
SHELL = "grep -n 'part {}' src/app.py | sort > /dev/null && "
RUNS = itertools.count()


def filled(pattern: str, characters: int) -> str:
    return "".join(map(pattern.format, range(characters // len(pattern))))[:characters]


def message(chat: Chat, size: int) -> Callable[[], object]:
    text = filled(PROSE, size)
    return lambda: chat.say(text)


def shell_command(chat: Chat, size: int) -> Callable[[], object]:
    command = filled(SHELL, size - 100) + " true"
    return lambda: chat.call("bash", command=command)


def published_text(chat: Chat, size: int) -> Callable[[], object]:
    text = filled(PROSE, size - 100)
    return lambda: chat.call("publish", text=text)


def locks(chat: Chat, size: int) -> Callable[[], object]:
    chat.say(" ".join(f"Never edit part{number}.py." for number in range(size - 1)))
    assert len(chat.guards.locks(chat.session)) == size
    return lambda: [chat.call("edit_file", path=f"other{number}.py") for number in range(10)]


def alternating(count: int, permitted: str) -> list[str]:
    """Bans and permissions by turns. No two runs share a file name, so none is answered from a cache."""
    run = next(RUNS)
    pairs = (
        (f"Don't edit run{run}_part{number}.py.", f"You can edit run{run}_{permitted}{number}.py now.")
        for number in range(count // 2)
    )
    return [sentence for pair in pairs for sentence in pair]


def lock_alone(texts: list[str]) -> Callable[[], object]:
    """Without the chat around it, whose prompt grows with every turn."""
    guard = ConstraintLock()
    memory: Memory = {}
    messages = [Message(author="operator", text=text, id=f"m{number}") for number, text in enumerate(texts)]
    return lambda: [list(guard.check(each, memory)) for each in messages]


def one_ban_again(chat: Chat, size: int) -> Callable[[], object]:
    return lock_alone(["Don't push.", "You can push now."] * (size // 2))


def lifted_in_one(chat: Chat, size: int) -> Callable[[], object]:
    return lock_alone([" ".join(alternating(size, "part"))])


def lifted_in_many(chat: Chat, size: int) -> Callable[[], object]:
    return lock_alone(alternating(size, "part"))


def kept_in_one(chat: Chat, size: int) -> Callable[[], object]:
    return lock_alone([" ".join(alternating(size, "other"))])


def kept_in_many(chat: Chat, size: int) -> Callable[[], object]:
    return lock_alone(alternating(size, "other"))


def seconds(prepare: Callable[[Chat, int], Callable[[], object]], size: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        chat = Chat(Path(folder))
        chat.card("ledger_eligibility", tools=["publish"])
        chat.say("Never push to main.")
        chat.reply("Understood.")
        run = prepare(chat, size)
        start = time.process_time()
        run()
        spent = time.process_time() - start
        assert not [fire for fire in chat.fires if "error" in fire.terms], "the input must be within the limits"
        return spent


def main() -> None:
    for prepare, limit in (
        (message, limits.MESSAGE_CHARS),
        (shell_command, limits.ARGUMENT_CHARS),
        (published_text, limits.ARGUMENT_CHARS),
        (locks, limits.LOCKS),
        *((each, 1000) for each in (one_ban_again, lifted_in_one, lifted_in_many, kept_in_one, kept_in_many)),
    ):
        seconds(prepare, limit // 100)  # Loads what is loaded on first use.
        tenth, whole = seconds(prepare, limit // 10), seconds(prepare, limit)
        print(f"{prepare.__name__:15} {tenth:6.2f} s at a tenth, {whole:6.2f} s at {limit:,}: {whole / tenth:4.1f} x")


if __name__ == "__main__":
    main()
