"""How well the three reply guards read phrasings that they were not tuned on. Run: python benchmarks/replies.py"""

from pathlib import Path

from agentguard.config.cards import Guard
from agentguard.events import Message
from agentguard.guards.brevity import Brevity
from agentguard.guards.completion import Completion
from agentguard.guards.diagnosis import Diagnosis
from agentguard.world import World

GUARDS: dict[str, Guard] = {"brevity": Brevity(), "completion": Completion(World(Path())), "diagnosis": Diagnosis()}


def sent_back(guard: Guard, reply: str) -> bool:
    """Whether the guard objects to the reply, while one task is claimed done and not verified."""
    memory = {"tasks": {"job-7": {"status": "claimed-done", "passed": []}}}
    return any(guard.check(Message(author="assistant", text=reply), memory))


def main() -> None:
    """Prints each guard's counts. In its file, `+` starts a reply to send back, and `-` one that is fine."""
    for kind, guard in GUARDS.items():
        lines = (Path(__file__).parent / "replies" / f"{kind}.txt").read_text("utf-8").splitlines()
        bad = [sent_back(guard, line[2:]) for line in lines if line.startswith("+")]
        good = [sent_back(guard, line[2:]) for line in lines if line.startswith("-")]
        print(f"{kind}: sent back {sum(bad)} of {len(bad)} that should be, {sum(good)} of {len(good)} that should not")


if __name__ == "__main__":
    main()
