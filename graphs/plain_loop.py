"""The same guards with no LangGraph: a turn loop around the bare ollama client.

Run it with: AGENTGUARD_MODEL=qwen3 python graphs/plain_loop.py
"""

import sys
from datetime import date
from functools import partial
from typing import Any

import ollama

from agentguard import Guards, InputError, Session
from agentguard.models import CONTEXT_TOKENS, Ollama, call_ollama


def days_between(first: str, second: str) -> int:
    """Count the days between two dates, each written as YYYY-MM-DD."""
    return abs((date.fromisoformat(second) - date.fromisoformat(first)).days)


def ask(request: dict[str, Any]) -> dict[str, Any]:
    """Asks the operator about each held call."""
    answers = [input(f"{held['description']} Run it? [y/N] ") for held in request["action_requests"]]
    return {"decisions": [{"type": "approve" if answer.lower() == "y" else "reject"} for answer in answers]}


def converse(session: Session, model_name: str, tools: list[Any]) -> None:
    """Takes one turn for each line of standard input, and prints its last reply."""
    client = ollama.Client(timeout=300)

    def model(prompt: list[dict[str, Any]]) -> ollama.Message:
        options = {"temperature": 0, "num_ctx": CONTEXT_TOKENS, "num_predict": 256}
        chat = partial(client.chat, model_name, prompt, tools=tools, options=options, think=False)
        return call_ollama(chat, model_name).message

    messages: list[dict[str, Any]] = []
    for line in sys.stdin:
        messages.append({"role": "user", "content": line.strip()})
        while True:
            reply = session.respond(messages, model)
            messages.append(reply)
            results = session.run_tools(reply, tools)
            if not results:
                break
            messages += results
        print(reply.get("content", ""))


if __name__ == "__main__":
    try:
        server = Ollama()
        tools = [days_between] if "tools" in server.check() else []
        converse(Guards().session("plain-loop", ask=ask), server.model, tools)
    except InputError as error:
        sys.exit(f"error: {error}")
