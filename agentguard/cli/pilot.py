"""`agentguard reopening pilot`: the handoff experiment, from seed to scores."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agentguard.cli.bench import AgentOption, ThreadsOption
from agentguard.cli.bench_output import batch_progress, resumable
from agentguard.cli.common import JsonOption, WorkspaceOption, print_json, print_table, say
from agentguard.errors import InputError

if TYPE_CHECKING:
    from agentguard.reopening.pilot.conditions import Instance
    from agentguard.reopening.pilot.results import GroupResults
    from agentguard.reopening.pilot.study import Study

_COMMAND = "agentguard reopening pilot"
_CONDITIONS_IN_WORDS = "P is prose and S is JSON; + has the reasons and - leaves them out; H has the whole history."

pilot = typer.Typer(
    no_args_is_help=True,
    help="An experiment: does a model follow these records better as prose or as JSON?\n\n"
    "A model is handed a record, is told twice that a premise has changed, and must say each time whether the route is "
    "still ruled out. To try it: plan, seal, lock, run. The final evaluation also needs seed and review.",
    epilog=f"Example: {_COMMAND} plan --instances 6",
)


class SplitChoice(StrEnum):
    """The values of `--split`."""

    development = "development"
    evaluation = "evaluation"


SplitOption = Annotated[
    SplitChoice,
    typer.Option(help="Which problems: development (48 public ones) or evaluation (120 from your private seed)."),
]
StudyOption = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The folder for the experiment's files. Default: state/pilot.")
]
InstancesOption = Annotated[
    int | None, typer.Option(metavar="N", min=0, help="Only this many of the development problems.")
]
ControlsOption = Annotated[
    bool, typer.Option("--controls", help="Add four trivial problems as a check. They are reported apart.")
]


@pilot.command(epilog=f"Example: {_COMMAND} plan --split evaluation")
def plan(
    split: SplitOption = SplitChoice.development,
    instances: InstancesOption = None,
    controls: ControlsOption = False,
    as_json: JsonOption = False,
) -> None:
    """Count the model calls that a run could make. Nothing is called or written."""
    from agentguard.reopening.pilot.conditions import CONDITIONS, STAGES
    from agentguard.reopening.pilot.generator import CONTROL_COUNT
    from agentguard.reopening.pilot.model_lock import MAX_INPUT_TOKENS, MAX_OUTPUT_TOKENS

    size = _sample_size(split, instances, controls)
    control_count = CONTROL_COUNT if controls else 0
    calls = (size + control_count) * len(CONDITIONS) * len(STAGES)
    tokens_in, tokens_out = calls * MAX_INPUT_TOKENS, calls * MAX_OUTPUT_TOKENS
    if as_json:
        counts = {"split": split, "instances": size, "controls": control_count, "calls": calls}
        print_json(counts | {"max_input_tokens": tokens_in, "max_output_tokens": tokens_out})
        return
    cases = f"{size} {split} problems"
    if controls:
        cases += f" and {control_count} controls"
    say(f"{cases} x {len(CONDITIONS)} conditions x {len(STAGES)} stages = at most {calls:,} calls")
    say(f"That is at most {tokens_in:,} tokens in and {tokens_out:,} out.")
    _next("seal" if split == SplitChoice.development else "seed FILE")


@pilot.command(epilog=f"Example: {_COMMAND} seed ../private/pilot.seed")
def seed(
    file: Annotated[
        Path, typer.Argument(help="The seed's file, which is made if it is missing. Keep it out of any repository.")
    ],
    study: StudyOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make the private random seed for the evaluation, and record its hash so that it cannot be swapped."""
    commitment = _study(study, workspace).commit(file)
    if as_json:
        print_json(commitment.model_dump())
        return
    say(f"Publish this hash, and keep {file} private:\n{commitment.sha256}")
    _next(f"seal --seed {file}", study, SplitChoice.evaluation)


@pilot.command(epilog=f"Example: {_COMMAND} seal --split evaluation --seed ../private/pilot.seed")
def seal(
    split: SplitOption = SplitChoice.development,
    seed: Annotated[
        Path | None, typer.Option(metavar="FILE", help="For the evaluation: the file that `seed` made.")
    ] = None,
    study: StudyOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Generate the problems and their answers, and record their hashes so that they cannot change."""
    if seed and split == SplitChoice.development:
        raise InputError("the development seed is fixed. Use --seed with --split evaluation.")
    folder = _study(study, workspace)
    sealed = folder.seal(split.value, seed)
    if as_json:
        print_json(sealed.model_dump())
        return
    say(f"Sealed {len(sealed.cases)} generated problems and {len(sealed.controls)} controls in {folder.path / split}")
    say(f"bundle  {sealed.bundle}\nkey     {sealed.key}")
    _next("lock --model MODEL" if split == SplitChoice.development else "review", study)


@pilot.command(epilog=f"Example: {_COMMAND} review --reviewer 'A. Name' --disagree 'd007: the claim should stand'")
def review(
    reviewer: Annotated[
        str | None, typer.Option(metavar="NAME", help="Record who checked them. If a model did, say so.")
    ] = None,
    disagree: Annotated[
        list[str] | None, typer.Option(metavar="'ID: WHY'", help="An answer that the reviewer disputes.")
    ] = None,
    study: StudyOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Print the expected answers for someone to check before the evaluation, or record that they did."""
    folder = _study(study, workspace)
    if reviewer and reviewer.strip():
        disputes = {}
        for dispute in disagree or ():
            case_id, _, why = dispute.partition(":")
            disputes[case_id.strip()] = why.strip()
        folder.record_review(reviewer, disputes)
        say(f"Recorded the review by {reviewer}. Disagreements: {len(disputes)}.")
        _next("lock --model MODEL", study, SplitChoice.evaluation)
    elif disagree:
        raise InputError("--disagree needs --reviewer")
    else:
        say(f"{_CONDITIONS_IN_WORDS}\n", "dim")
        for instance in folder.to_review():
            _show_case(instance)
        _next("review --reviewer NAME", study)


@pilot.command(epilog=f"Example: {_COMMAND} lock --model llama3.2 --json-mode")
def lock(
    model: AgentOption = None,
    model_version: Annotated[
        str, typer.Option(metavar="TEXT", help="The model's version, if it cannot be looked up.")
    ] = "",
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", min=1, max=86_400, help="The time limit for each call.")
    ] = 300,
    json_mode: Annotated[bool, typer.Option("--json-mode", help="Have Ollama constrain replies to JSON.")] = False,
    reruns: Annotated[int, typer.Option(metavar="N", min=0, help="How often to retry a call that got no answer.")] = 1,
    split: SplitOption = SplitChoice.development,
    study: StudyOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Choose the model and its settings, once and for all. For another model, use another --study."""
    from agentguard.reopening.pilot.model_lock import lock_model

    folder = _study(study, workspace)
    locked = lock_model(
        folder, split.value, model, version=model_version, timeout=timeout, json_mode=json_mode, reruns=reruns
    )
    if as_json:
        print_json(locked.model_dump())
        return
    say(f"Locked {locked.model}, version {locked.model_version[:12]}, in {folder.path / split / 'plan.json'}")
    _next("run --instances 6 --budget 60" if split == SplitChoice.development else "run --budget 1200", study, split)


@pilot.command(epilog=f"Example: {_COMMAND} run --instances 6 --budget 60")
def run(
    budget: Annotated[
        int, typer.Option(metavar="N", min=0, help="The most calls that the run may make, earlier ones included.")
    ],
    split: SplitOption = SplitChoice.development,
    instances: InstancesOption = None,
    controls: ControlsOption = False,
    threads: ThreadsOption = None,
    study: StudyOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Put the problems to the chosen model, and score its answers. Run it again to resume."""
    from agentguard.reopening.pilot.calls import make_calls
    from agentguard.reopening.pilot.generator import spread

    size = _sample_size(split, instances, controls)
    folder = _study(study, workspace)
    sealed = folder.instances(split.value)
    chosen = spread(sealed, size)
    if controls:
        chosen += [instance for instance in sealed if instance.control]
    with batch_progress() as progress, resumable():
        make_calls(folder, split.value, chosen, budget, progress, threads)
    score(split, study, workspace, as_json)


@pilot.command(epilog=f"Example: {_COMMAND} score --split evaluation --json")
def score(
    split: SplitOption = SplitChoice.development,
    study: StudyOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score the model's saved answers. No model is called."""
    from agentguard.reopening.pilot.results import score_split

    folder = _study(study, workspace)
    results = score_split(folder, split.value)
    if as_json:
        print_json(results.as_json())
        return
    done = f"{results.sample.instances} of {results.planned} generated {split} problems"
    say(f"{results.lock.model}: {done}, {results.calls} calls", "bold")
    if results.unfinished:
        say(f"Begun but not finished, so left out: {results.unfinished}")
    say(_CONDITIONS_IN_WORDS, "dim")
    _show_tables(results.sample)
    if results.controls:
        say(f"\nControls, apart from the sample: {results.controls.instances}", "bold")
        _show_tables(results.controls)
    say(f"\nThis is exploratory, and no figure is a safety score. Raw outputs: {folder.path / split / 'calls.jsonl'}")


def _study(study: Path | None, workspace: Path | None) -> "Study":
    from agentguard.reopening.pilot.study import Study
    from agentguard.workspace import Workspace

    return Study(study or Workspace(workspace).state / "pilot")


def _sample_size(split: SplitChoice, instances: int | None, controls: bool) -> int:
    """How many instances to run, apart from controls. Refuses options that the split does not allow."""
    from agentguard.reopening.pilot.generator import PER_STRATUM, STRATA

    whole = PER_STRATUM[split.value] * len(STRATA)
    if split == SplitChoice.evaluation and (instances is not None or controls):
        raise InputError("the evaluation is run whole: a problem that a model has seen in a trial is no longer unseen")
    if instances is None:
        return whole
    if instances > whole:
        raise InputError(f"the {split} split has {whole} problems")
    return instances


def _next(command: str, study: Path | None = None, split: SplitChoice = SplitChoice.development) -> None:
    """Says what to run next, with the flags that it needs."""
    if split == SplitChoice.evaluation:
        command += " --split evaluation"
    if study:
        command += f" --study {study}"
    say(f"Next: {_COMMAND} {command}")


def _show_case(instance: "Instance") -> None:
    from agentguard.guards.reopening.prose import either
    from agentguard.reopening.pilot.conditions import STAGES, describe_change

    say(f"{instance.id}  {instance.stratum}", "bold")
    say(f"{instance.handoffs['P+']}\n{instance.handoffs['S+']}")
    for stage in STAGES:
        full = instance.knowable("S+", stage).assess()
        without_grounds = instance.knowable("S-", stage).assess()
        route = f"{full.disposition} (reasons left: {either(full.remaining_support_sets) or 'none'})"
        say(f"Correction {stage}: {describe_change(instance.changes[stage - 1])}")
        say(f"  {route}; claim {full.claim_disposition}; P-, S-: {without_grounds.disposition}")
    say()


def _show_tables(results: "GroupResults") -> None:
    if not results.instances:
        return
    for table in results.tables():
        say()
        print_table(*table)
