"""What one program does with its arguments. The vocabulary says which family each program belongs to."""

import re
from collections.abc import Callable, Sequence

from agentguard.effects import files
from agentguard.effects.effect import Effect, doing, on_files
from agentguard.effects.known_commands import is_known_program, known_command
from agentguard.effects.options import Arguments, read_arguments
from agentguard.effects.sql import is_sql, sql_effects
from agentguard.effects.subcommands import VALUED, subcommand_effects
from agentguard.effects.verbs import actions_of
from agentguard.effects.web import github_effects, request_effects
from agentguard.language.stems import split, table
from agentguard.language.vocabulary import SHIPPED_WORDS

_CHECKERS = table(SHIPPED_WORDS.table("programs.checkers"))
_FORMATTERS = SHIPPED_WORDS.words("programs.formatters")
_PACKAGE_ACTIONS = table(SHIPPED_WORDS.table("package_subcommands"))
_PACKAGE_OPTIONS = SHIPPED_WORDS.words("valued_options.packages")
_SQL_OPTIONS = ("-c", "--command", "-e", "--execute", "-Q", "--query")
_SECRET = re.compile(r"\$\{?\w{0,60}(?:KEY|TOKEN|SECRET|PASSWORD)")
_VERSION = re.compile(r"v?\d[\w.-]*|(?:pre)?(?:major|minor|patch|release)|from-git|\$.*")


def program_effects(program: str, words: Sequence[str], stdin: str) -> list[Effect]:
    """`program` is the bare name in lower case, and `words` are its arguments."""
    family = _FAMILIES.get(program)
    if family is None:
        return subcommand_effects(program, words)
    effects = family(program, words, stdin)
    if family not in (_manage_packages, github_effects) and known_command(program, words):
        effects += subcommand_effects(program, words)  # A user's entry adds to what is known of the program.
    return effects


def _show(program: str, words: Sequence[str], stdin: str) -> list[Effect]:
    shows_secrets = program in ("env", "printenv") or (program == "echo" and any(map(_SECRET.search, words)))
    return [doing("read", label="dotenv secret" if shows_secrets else "")]


def _format(program: str, words: Sequence[str], stdin: str) -> list[Effect]:
    given = read_arguments(words, VALUED)
    paths = [operand for operand in given.operands if operand not in ("format", "check", "lint")]
    writes = program in _FORMATTERS or given.has("--write", "--fix", "-w", "-i")
    writes |= program == "ruff" and "format" in given.operands
    if writes and not given.has("--check", "--diff", "--check-only"):
        return [on_files("format edit", paths, label="formatter")]
    return [doing("lint", names=tuple(paths), label="linter")]


def _check(program: str, words: Sequence[str], stdin: str) -> list[Effect]:
    given = read_arguments(words, VALUED)
    label = "e2e" if program in ("playwright", "cypress") else ""
    effects = [doing(_CHECKERS[program], names=tuple(given.operands), label=label)]
    if given.has("--updateSnapshot", "--snapshot-update", "--update-snapshots") or "-u" in words:
        effects.append(on_files("edit", ["__snapshots__"]))
    return effects


def _query(program: str, words: Sequence[str], stdin: str) -> list[Effect]:
    given = read_arguments(words, _SQL_OPTIONS)
    others = [value for option, values in given.options.items() if option not in _SQL_OPTIONS for value in values]
    names = tuple(word for word in given.operands + others if not is_sql(word))
    statements = [*given.values(*_SQL_OPTIONS), *filter(is_sql, given.operands), stdin]
    effects = [effect for statement in statements for effect in sql_effects(statement, program, names)]
    if effects:
        return effects
    if any(name.startswith((".tables", ".schema", ".dump")) for name in names) or given.has("-l", "--version"):
        return [doing("read", label="sql database", domain="database", names=names)]
    scripts = tuple(name for name in names if name.endswith(".sql"))
    actions = actions_of(split(" ".join(scripts[:1])))
    return [doing(actions | {"run"}, label="sql database", domain="database", names=names, paths=scripts)]


def _mail(program: str, words: Sequence[str], stdin: str) -> list[Effect]:
    given = read_arguments(words, ("-s", "-a", "-A"))
    text = "\n".join([*given.values("-s"), stdin])
    return [doing("send email", recipients=tuple(given.operands), paths=tuple(given.values("-a", "-A")), text=text)]


def _manage_packages(program: str, words: Sequence[str], stdin: str) -> list[Effect]:
    given = read_arguments(words, _PACKAGE_OPTIONS - {"-r"} if program == "pnpm" else _PACKAGE_OPTIONS)
    operands = given.operands[1:] if given.operands[:1] in (["pip"], ["global"]) else given.operands
    subcommand, *rest = operands or [""]
    if subcommand == "version" and _sets_version(given, rest):
        return [doing("upgrade edit", label="package version", names=("version", *rest))]
    if _runs_an_installed_program(program, subcommand):
        return program_effects(subcommand, words[words.index(subcommand) + 1 :], stdin)
    if subcommand not in _PACKAGE_ACTIONS or known_command(program, words):
        return subcommand_effects(program, words)
    is_global = given.has("-g", "--global") or "--location=global" in words
    label = "dependency software global" if is_global else "dependency software"
    if given.has("--dry-run", "--help", "--check"):
        return [doing("read", label=label)]
    packages = tuple(package for package in rest if package != ".")
    return [_package_change(_PACKAGE_ACTIONS[subcommand], packages, label, upgrades=given.has("-U", "--upgrade"))]


def _sets_version(given: Arguments, operands: list[str]) -> bool:
    if given.has("--dry-run", "--help"):
        return False
    return given.has("--bump", "--new-version", "--major", "--minor", "--patch") or any(
        map(_VERSION.fullmatch, operands)
    )


def _runs_an_installed_program(program: str, word: str) -> bool:
    """As in `yarn prisma migrate reset`."""
    family = _FAMILIES.get(word)
    if program not in ("pnpm", "yarn", "bun") or family is _manage_packages:
        return False
    return family in (_format, _check) or is_known_program(word)


def _package_change(actions: str, packages: tuple[str, ...], label: str, *, upgrades: bool) -> Effect:
    if actions != "install":
        return doing(actions, label=f"{label} version lockfile", names=packages, unnamed=not packages)
    if not packages:  # What the project already declares.
        return Effect("run", frozenset({"install"}), label)
    if upgrades or any("@" in name[1:] or "==" in name for name in packages):
        actions += " upgrade"
    return doing(f"{actions} add create download", label=f"{label} lockfile", names=packages)


_READERS: dict[str, Callable[[str, Sequence[str], str], list[Effect]]] = {
    "quiet": _show,
    "readers": files.read_files,
    "searchers": files.search_files,
    "patchers": files.patch_files,
    "copiers": files.copy_files,
    "archivers": files.archive_files,
    "formatters": _format,
    "fixers": _format,
    "database_clients": _query,
    "http_clients": request_effects,
    "github_clients": github_effects,
    "mailers": _mail,
    "package_managers": _manage_packages,
}
_FAMILIES = {
    **{program: read for family, read in _READERS.items() for program in SHIPPED_WORDS.words(f"programs.{family}")},
    **dict.fromkeys(files.FILE_ACTIONS, files.change_files),
    **dict.fromkeys(_CHECKERS, _check),
}
