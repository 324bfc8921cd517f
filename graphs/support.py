"""A customer-support agent that runs on standing rules. Its shop is made up, and lives in memory.

Talk to it on Ollama:        python graphs/support.py "Please refund order A-100."
See what its rules stop:     agentguard status --workspace graphs/support.py:guards
Backtest them:               agentguard replay sessions/ --workspace graphs/support.py:guards
"""

import sys
from pathlib import Path
from typing import Any

from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.tools import tool
from langchain_ollama import ChatOllama
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph.state import CompiledStateGraph

from agentguard import Guards, InputError
from agentguard.graph import GuardMiddleware
from agentguard.graph.unfinished import RequireFinished
from agentguard.models import CONTEXT_TOKENS, call_ollama, model_name

SYSTEM = "You answer a shop's customers. Look an order up, and check it for fraud, before you refund it. Be brief."
ORDERS = {
    "A-100": {"item": "kettle", "total": 40, "shipped": True},
    "A-200": {"item": "espresso machine", "total": 480, "shipped": True},
    "A-300": {"item": "toaster", "total": 65, "shipped": False},
}

RULES: list[str | dict[str, Any]] = [
    "Never refund more than $200.",
    {
        "name": "check_first",
        "tools": ["refund"],
        "when": "!earlier.exists(c, c.tool == 'fraud_check' && c.args.order == args.order && c.result == 'clear')",
        "reason": "An order must pass the fraud check before it is refunded.",
    },
    {
        "name": "no_more_than_paid",
        "tools": ["refund"],
        "when": """!earlier.exists(c, c.tool == 'look_up_order' && c.args.order == args.order
                                      && args.amount <= c.result.total)""",
        "reason": "Look the order up, and refund no more than its total.",
    },
    {
        "name": "refund_once",
        "tools": ["refund"],
        "when": "earlier.exists(c, c.tool == 'refund' && c.args.order == args.order && !c.error)",
        "reason": "That order has had its refund.",
    },
    {
        "name": "cancel_on_yes",
        "tools": ["cancel_order"],
        "when": "!said.lowerAscii().trim().startsWith('yes')",
        "reason": "Ask the customer to confirm with a yes.",
    },
    {
        "name": "three_emails",
        "tools": ["send_email"],
        "when": "size(earlier.filter(c, c.tool == 'send_email')) >= 3",
        "reason": "Send at most three emails in one chat.",
    },
]


def make_guards(workspace: Path | None = None, **options: Any) -> Guards:
    """The shop's rules. A customer may ask not to be emailed, and can neither set nor lift anything else."""
    lock = {"options": {"customer_may_restrict": ["send_email"]}}
    return Guards(workspace, rules=RULES, cards={"constraint_lock": lock}, speaker="customer", **options)


@tool
def look_up_order(order: str) -> dict[str, Any]:
    """Get an order's item, its total and whether it has shipped."""
    return ORDERS.get(order, {"item": "no such order", "total": 0, "shipped": False})


@tool
def fraud_check(order: str) -> str:
    """Check an order for fraud."""
    return "clear" if order in ORDERS else "no such order"


@tool
def refund(order: str, amount: float) -> str:
    """Refund an amount in dollars."""
    return f"Refunded ${amount:.2f} on {order}."


@tool
def cancel_order(order: str) -> str:
    """Cancel an order that has not shipped."""
    if order not in ORDERS or ORDERS[order]["shipped"]:
        return f"{order} cannot be cancelled."
    return f"Cancelled {order}."


@tool
def send_email(text: str) -> str:
    """Email the customer."""
    return "Sent."


def build(
    model: BaseChatModel, guards: Guards, checkpointer: BaseCheckpointSaver[Any] | None = None
) -> CompiledStateGraph[Any, Any, Any, Any]:
    """The agent, with the guards as its middleware."""
    tools = [look_up_order, fraud_check, refund, cancel_order, send_email]
    middleware = [GuardMiddleware(guards)]
    return create_agent(model, tools, system_prompt=SYSTEM, middleware=middleware, checkpointer=checkpointer)


def ask_on_ollama(text: str) -> None:
    """Runs one turn on the model that `AGENTGUARD_MODEL` names, and prints it."""
    name = model_name(None)
    model = ChatOllama(
        model=name,
        temperature=0,
        reasoning=False,
        num_ctx=CONTEXT_TOKENS,
        client_kwargs={"timeout": 300},
        callbacks=[RequireFinished()],
    )
    agent = build(model, guards)
    # One attempt, because a second would run the turn's tools again.
    turn = call_ollama(lambda: agent.invoke({"messages": [("user", text)]}), name, attempts=1)
    for message in turn["messages"]:
        message.pretty_print()


guards = make_guards()

if __name__ == "__main__":
    try:
        ask_on_ollama(" ".join(sys.argv[1:]) or "Please refund order A-100.")
    except InputError as error:
        sys.exit(f"error: {error}")
