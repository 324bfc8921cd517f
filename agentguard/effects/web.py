"""What HTTP requests do, from curl and its kin, from GitHub's `gh`, and from scripts and tools."""

import re
from collections.abc import Iterable, Sequence

from agentguard.effects.effect import Effect, doing, on_files, writing
from agentguard.effects.known_commands import known_command
from agentguard.effects.options import Arguments, read_arguments
from agentguard.effects.verbs import actions_of, kind_of
from agentguard.language.stems import split
from agentguard.language.vocabulary import SHIPPED_WORDS

HTTP_METHODS = frozenset({"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"})
_ACTIONS = {"post": "create add", "put": "edit", "patch": "edit", "delete": "delete drop"}
_DATA_OPTIONS = SHIPPED_WORDS.table("valued_options.request_data").split()
_REQUEST_OPTIONS = SHIPPED_WORDS.words("valued_options.request").union(_DATA_OPTIONS)
_GITHUB_OPTIONS = SHIPPED_WORDS.words("valued_options.github")
_GITHUB_FIELDS = ("-f", "-F", "--field", "--raw-field", "--input")
_GITHUB_TEXT = ("--title", "-t", "--body", "-b", "--notes", "--subject", "--comment")
_MUTATION = re.compile(r"\bmutation\b[^{]{0,200}\{\s*(\w+)")
_RESOURCE = re.compile(r"/(pulls|issues)(?:/\d+)?$")
_LOCAL = re.compile(r"localhost|127\.0\.0\.1")
_BRANCH_IN_URL = re.compile(r"/(?:refs/heads|branches)/([^?\s]+?)(?:/protection.*)?$")


def http_effect(method: str, urls: Iterable[str], label: str = "", text: str = "") -> Effect:
    """The effect of one request. The path says what a POST or PUT does: /refunds, /merge, /search."""
    names = tuple(urls)
    method = method.lower()
    actions = frozenset(_ACTIONS.get(method, "read fetch download").split())
    if method in ("post", "put") and names and (named := _actions_in_path(names[0])):
        if "read" not in named:
            actions |= named
        elif method == "post":
            actions = named
    label += f" {method} http request api endpoint url"
    if not all(map(_LOCAL.search, names)):
        label += " web external site website"
    return doing(actions, label=label, names=names, text=text)


def request_effects(program: str, words: Sequence[str], stdin: str) -> list[Effect]:
    """For curl, wget and HTTPie."""
    given = read_arguments(words, _REQUEST_OPTIONS | {"-O"} if program == "wget" else _REQUEST_OPTIONS)
    data = given.values(*_DATA_OPTIONS, "-T")
    usual = "post" if data and not given.has("-G", "--get") else "get"
    methods = [*given.values("-X", "--request", "--method"), *HTTP_METHODS.intersection(given.operands), usual]
    request = http_effect(
        methods[0], [word for word in given.operands if word not in HTTP_METHODS], "", "\n".join(data)
    )
    saved = writing(given.values("-o", "--output", "-O"))
    files = [each.partition("@")[2] for each in data if each.startswith("@") or "=@" in each] + given.values("-T")
    if files in ([], ["-"]):
        return [request, *saved]
    request.actions |= {"upload", "send"}
    request.paths = tuple(files)
    return [request, on_files("read", files), *saved]


def github_effects(program: str, words: Sequence[str], stdin: str) -> list[Effect]:
    """For `gh` and `glab`, whose commands are a noun, a verb and its operands."""
    given = read_arguments(words, _GITHUB_OPTIONS)
    noun, verb, *operands = [*given.operands, "", ""][: max(2, len(given.operands))]
    if noun == "api":
        return [_github_request(verb, given)]
    label = f"github {noun} {verb}"
    known = known_command(program, words)
    actions = known.actions if known else actions_of(split(verb))
    if "read" in actions or noun == "search" or not verb or given.has("--help", "--dry-run"):
        return [doing("read", label=label, names=(noun, *operands[:1]) if noun != "search" else ())]
    branches = tuple(given.values("--base", "-B"))
    names = (noun, *operands, *branches, *given.values("--repo", "-R"), *(known.objects if known else ()))
    text = "\n".join([*given.values(*_GITHUB_TEXT), stdin]).strip()
    unnamed = not branches and all(map(str.isdigit, operands))
    effects = [doing(actions, label=label, names=names, branches=branches, text=text, unnamed=unnamed)]
    if verb in ("merge", "close") and given.has("--delete-branch", "-d"):
        effects.append(doing("delete drop", label="github branch", domain="git", names=("branch",)))
    return effects


def _github_request(path: str, given: Arguments) -> Effect:
    fields = "\n".join(given.values(*_GITHUB_FIELDS))
    changes = "mutation" in fields if path == "graphql" else bool(fields)
    method = [*given.values("-X", "--method"), "post" if changes else "get"][0]
    effect = http_effect(method, [path], "github", fields)
    if mutation := _MUTATION.search(fields[:2000]):  # Its name says what it does, as a tool's does.
        effect.actions = actions_of(split(mutation[1])) | {"edit"}
        effect.label += f" pr {mutation[1]}" if "Pull" in mutation[1] else f" {mutation[1]}"
    if (resource := _RESOURCE.search(path[:500])) and effect.kind == "change":
        effect.label += " pr" if resource[1] == "pulls" else " issue"
        effect.actions |= {"close"} if "state=closed" in fields else set()
    effect.branches = tuple(_BRANCH_IN_URL.findall(path[:500]))
    return effect


def _actions_in_path(url: str) -> frozenset[str]:
    for segment in reversed(url.partition("?")[0].split("/")[1:][-2:]):
        actions = actions_of(split(segment[:200]))
        if kind_of(actions) != "run":
            return actions
    return frozenset()
