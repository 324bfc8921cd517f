"""What any other program does: the vocabulary's `commands` say, or else a verb in its name or first operands."""

import re
from collections.abc import Sequence

from agentguard.effects.effect import Effect, doing, writing
from agentguard.effects.known_commands import known_command
from agentguard.effects.options import Arguments, looks_like_file, read_arguments
from agentguard.effects.verbs import actions_of, kind_of, known_verbs
from agentguard.language.stems import split, table
from agentguard.language.vocabulary import SHIPPED_WORDS

_TEXT_OPTIONS = SHIPPED_WORDS.table("valued_options.text").split()
_OUTPUT_OPTIONS = SHIPPED_WORDS.table("valued_options.output").split()
_NO_TARGET = SHIPPED_WORDS.words("valued_options.no_target").union(_TEXT_OPTIONS, _OUTPUT_OPTIONS)
VALUED = _NO_TARGET | SHIPPED_WORDS.words("valued_options.place")

_TOPICS = table(SHIPPED_WORDS.table("program_topics"))
_RUNNERS = SHIPPED_WORDS.words("programs.task_runners") | SHIPPED_WORDS.words("programs.package_managers")
_CHECKING = SHIPPED_WORDS.stems("checking_words")
_WEAK_SIGNS = SHIPPED_WORDS.words("weak_signs")
_IMPLIED = {"migrate": "database schema", "start": "dev server app"}
_CHANGES_NOTHING = ("--dry-run", "--dryrun", "--help", "--version", "--check", "--plan", "--list")
_MONGO_CHANGE = re.compile(r"(?:(\w{1,80})\.)?\b(drop|delete|remove|update|insert)\w{0,20}\(")
_LEADING_OPERANDS = 4
_MOST_TARGETS = 20


def subcommand_effects(program: str, words: Sequence[str]) -> list[Effect]:
    """`program` is the bare name in lower case, and `words` are its arguments."""
    if program in ("make", "gmake"):
        return _make(program, words)
    given = read_arguments(words, VALUED)
    outputs = filter(looks_like_file, given.values(*_OUTPUT_OPTIONS))
    effect = _effect(program, words, given)
    if effect.kind == "change" and looks_like_file(program) and kind_of(effect.actions - _WEAK_SIGNS) != "change":
        effect.kind = "run"
    return [effect, *writing(outputs)]


def _make(program: str, words: Sequence[str]) -> list[Effect]:
    """Each target is run by itself, with all the settings."""
    given = read_arguments(words, ("-C", "-f", "--directory", "--file"))
    if given.has("-n", "--just-print"):
        return [doing("read")]
    settings = [operand for operand in given.operands if "=" in operand]
    targets = [operand for operand in given.operands if "=" not in operand and not operand.isdigit()]
    if not 1 < len(targets) <= _MOST_TARGETS:
        return [_effect(program, words, Arguments(targets + settings, given.options))]
    return [_effect(program, [target], Arguments([target, *settings], given.options)) for target in targets]


def _effect(program: str, words: Sequence[str], given: Arguments) -> Effect:
    leading = _leading_words(given.operands)
    actions, objects = _meaning(program, words, given, leading)
    values = [value for option, values in given.options.items() if option not in _NO_TARGET for value in values]
    targets = [word for word in dict.fromkeys(given.operands + values) if " " not in word]
    prose = [word for word in given.operands if " " in word]
    return doing(
        actions,
        label=" ".join([_TOPICS.get(program, ""), *leading, *(_IMPLIED.get(action, "") for action in actions)]),
        paths=tuple(word for word in targets + prose if _is_path(word)),
        names=(*(word for word in targets if not _is_path(word)), *objects),
        text="\n".join(given.values(*_TEXT_OPTIONS) + prose),
        unnamed=_names_nothing(targets + prose),
    )


def _meaning(
    program: str, words: Sequence[str], given: Arguments, leading: list[str]
) -> tuple[frozenset[str], tuple[str, ...]]:
    """The command's actions, and any words for what they affect that it does not spell out."""
    if _changes_nothing(given) or "help" in leading:
        return frozenset({"read"}), ()
    if known := known_command(program, words):
        return known.actions, known.objects
    if program.startswith("mongo") and (change := _MONGO_CHANGE.search(" ".join(words))):
        return actions_of(split(change[2])), (change[1] or "", "data")
    return _with_direction(_named_actions(program, leading), given.operands), ()


def _changes_nothing(given: Arguments) -> bool:
    return given.has(*_CHANGES_NOTHING) and given.values("--dry-run") not in (["none"], ["false"])


def _is_path(word: str) -> bool:
    return looks_like_file(word) and (" " not in word or word.startswith(("/", "./", "../", "~/")))


def _names_nothing(targets: list[str]) -> bool:
    verbs = known_verbs()
    return all(word in verbs or word.isdigit() for target in targets for word in split(target))


def _leading_words(operands: list[str]) -> list[str]:
    """The operands that may be subcommands."""
    return [word for word in operands[:_LEADING_OPERANDS] if not looks_like_file(word) and " " not in word]


def _named_actions(program: str, leading: list[str]) -> frozenset[str]:
    """What follows a word such as `test` only chooses the tests: `cargo test delete_user` deletes nothing."""
    phrase: list[str] = []
    for name in _telling_names(program, leading):
        words = [word for word in split(name[:200]) if word not in ("run", "exec")]
        if words and words[0] in _CHECKING and _only_checks(words):
            return actions_of((*phrase, words[0])[:12]) | actions_of((words[0],)) - {"read", "check"}
        phrase += words
        if words and words[-1] in _CHECKING:
            break
    actions = actions_of(tuple(phrase[:12]))
    return actions - {"create"} if "migrate" in actions else actions


def _telling_names(program: str, leading: list[str]) -> list[str]:
    """In an unknown program, a later operand of several words is a name: `tool show old-cleanup` cleans nothing."""
    if program in _RUNNERS or program in _TOPICS:
        return leading
    subcommands = leading[: 2 if leading[:1] == ["run"] else 1]
    return [program, *subcommands, *filter(str.isalpha, leading[len(subcommands) :])]


def _only_checks(words: list[str]) -> bool:
    """Not `lint:fix` or `build-and-push`."""
    return not {"fix", "and", "writ", "updat", "push", "deploy"}.intersection(words[1:])


def _with_direction(actions: frozenset[str], operands: list[str]) -> frozenset[str]:
    """A copy to a URL uploads, and a copy from one downloads."""
    if "copy" not in actions or not any("://" in operand for operand in operands):
        return actions
    return actions | {"upload"} if "://" in operands[-1] else frozenset({"download"})
