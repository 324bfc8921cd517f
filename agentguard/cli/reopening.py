"""`agentguard reopening`: exclusion records, their audit and their pilot."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from agentguard.cli.common import JsonOption, print_json, print_table, say

reopening = typer.Typer(
    no_args_is_help=True,
    help="Keep why a route was ruled out, and see whether it still is.",
    epilog="Example: agentguard reopening audit",
)


@reopening.command(epilog="Example: agentguard reopening assess records.jsonl --json")
def assess(
    file: Annotated[Path, typer.Argument(help="JSON Lines of records: premises, grounds and coverage.")],
    as_json: JsonOption = False,
) -> None:
    """Say of each record whether its route is still ruled out."""
    from agentguard.guards.reopening.prose import either
    from agentguard.reopening.files import read_records

    assessed = [(record, record.assess()) for record in read_records(file)]
    if as_json:
        return print_json([result.as_json() for _, result in assessed])
    rows = (
        [number, record.candidate, result.disposition, either(result.remaining_support_sets), result.claim_disposition]
        for number, (record, result) in enumerate(assessed, 1)
    )
    print_table(["#", "candidate", "disposition", "live grounds", "claim"], ([c or "-" for c in row] for row in rows))
    return say("Reconsidering a route is neither accepting it nor permission to take it.", "dim")


@reopening.command(epilog="Example: agentguard reopening audit --premises 4")
def audit(
    premises: Annotated[int, typer.Option(help="How many premises the rules range over, from 1 to 5.")] = 3,
    as_json: JsonOption = False,
) -> None:
    """Count the errors forced on a summary that keeps only the verdict and the names of the reasons."""
    from agentguard.reopening.audit import audit as enumerate_rules

    result = enumerate_rules(premises)
    if as_json:
        return print_json(asdict(result))
    for count, what in (
        (result.rules, f"rules over {premises} premise{'s' * (premises > 1)}"),
        (result.pairs, "pairs of a rule and an update"),
        (result.compressed_inputs, "compressed inputs: first verdict, names of the reasons, supported premises"),
        (result.ambiguous_inputs, "of those are ambiguous"),
        (result.minimum_errors, "errors at least, for any updater that sees only those inputs and must choose"),
    ):
        say(f"{count:>7,}  {what}")
    return say(f"\n{result.example.in_words()}" if result.example else "\nNo two rules compress alike.")
