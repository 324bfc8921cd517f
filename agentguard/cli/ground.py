"""`agentguard ground`: look names up as the guard would, check a registry, and keep aliases."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agentguard.cli.common import JsonOption, WorkspaceOption, print_json, print_table, say
from agentguard.errors import InputError

if TYPE_CHECKING:
    from agentguard.names import Registry
    from agentguard.world.registries import RegistrySource


def ground(
    names: Annotated[list[str] | None, typer.Argument(metavar="NAME", help="Names as typed or heard.")] = None,
    registry: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The known names, as YAML, JSON or CSV. Default: the card's registry."),
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Instead, list the registry's names that sound alike.")
    ] = False,
    alias_of: Annotated[str | None, typer.Option(metavar="NAME", help="Save the names as aliases of this one.")] = None,
    forget: Annotated[bool, typer.Option("--forget", help="Remove the names from the saved aliases.")] = False,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check names against your list of known names, as the registry_grounding card does.

    For a name with no match it shows the nearest ones, and exits with 1.

    Example: agentguard ground "Worker Two" falkon --registry workers.yaml
    """
    asked = [check, forget, alias_of is not None]
    if bool(names) == check or asked.count(True) > 1:
        raise InputError("give names to look up, with --alias-of or --forget if you wish, or else --check alone")
    source = _source(registry, workspace)
    if not names:
        all_distinct = _report_sound_alikes(source.read(), as_json)
        raise typer.Exit(0 if all_distinct else 1)
    for name in names:
        if alias_of is not None:
            source.save_alias(name, alias_of)
        elif forget:
            source.forget_alias(name)
    all_match = _report_matches(source.read(), names, as_json)
    raise typer.Exit(0 if all_match or forget else 1)


def _source(registry: Path | None, folder: Path | None) -> "RegistrySource":
    from agentguard.config.loader import Loader
    from agentguard.guards.grounding import RegistryGrounding
    from agentguard.workspace import Workspace
    from agentguard.world import World
    from agentguard.world.registries import RegistrySource

    workspace = Workspace(folder)
    world = World(workspace.root)
    if registry:
        return RegistrySource(world, str(registry.absolute()))
    guard = Loader(workspace, world).named("registry_grounding").guard
    if not isinstance(guard, RegistryGrounding) or not (guard.registry or guard.lookup):
        raise InputError("give --registry FILE, or name a registry in cards/registry_grounding.md")
    return guard.source


def _report_matches(registry: "Registry", names: list[str], as_json: bool) -> bool:
    """Prints each name's match and nearest names, and returns whether all have a match."""
    matches = {name: registry.match(name) for name in names}
    if as_json:
        print_json([{"name": name, "match": matches[name], "candidates": registry.candidates(name)} for name in names])
    else:
        rows = []
        for name in names:
            nearest = [] if matches[name] else registry.candidates(name)
            rows.append((name, matches[name] or "none", ", ".join(nearest)))
        print_table(("Name", "Match", "Nearest"), rows)
    return all(matches.values())


def _report_sound_alikes(registry: "Registry", as_json: bool) -> bool:
    """Prints the groups of names that sound alike, and returns whether there are none."""
    groups = registry.sound_alikes()
    if as_json:
        print_json({"names": len(registry.entries), "sound_alikes": groups})
    elif groups:
        for group in groups:
            say(f"{', '.join(group[:-1])} and {group[-1]} sound alike", "yellow")
        say("A name that is misheard as another real name passes. Rename one of each group.")
    else:
        say(f"No two of the {len(registry.entries):,} names sound alike.")
    return not groups
