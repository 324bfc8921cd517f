"""What one program does with its arguments."""

import re
from collections.abc import Iterator, Sequence

from agentguard.effects.effect import Effect, doing, on_files
from agentguard.effects.options import Arguments, read_arguments
from agentguard.effects.scripts import http_effect
from agentguard.effects.sql import is_sql, sql_effects
from agentguard.effects.verbs import VERBS, actions_of
from agentguard.language.stems import split, table, wordset

_QUIET = wordset(
    "echo printf pwd cd pushd popd export set unset true false : sleep wait which type whereis command date whoami id "
    "uname hostname ps pgrep top free uptime df ss netstat lsof basename dirname seq exit return read test [ [[ man "
    "tr history alias clear mktemp printenv env write-host write-output done fi esac case }"
)
_READERS = wordset(
    "cat head tail less more bat nl tac wc ls dir tree stat file du diff cmp comm sort uniq cut paste column strings "
    "xxd od hexdump base64 md5sum shasum sha1sum sha256sum realpath readlink source . zcat open get-content fd "
    "get-childitem journalctl json.tool glow"
)
# Their first operand is a pattern or a program, not a file.
_SEARCHERS = wordset("grep egrep fgrep rg ag ack sed awk gawk perl jq yq select-string")
_SEARCH_OPTIONS = wordset("-e -A -B -C -m -g -t --glob --type --include --exclude --exclude-dir --regexp --expression")
_FILE_ACTIONS = table(
    {
        "delete drop": "rm rmdir unlink shred trash trash-put del erase rd rimraf remove-item",
        "move": "mv move ren rename move-item rename-item",
        "create add": "mkdir touch new-item",
        "edit write create": "tee sponge set-content add-content out-file",
        "edit": "vi vim nvim nano emacs ed ex truncate patch gzip gunzip xz bzip2 dos2unix",
        "edit chmod": "chmod chown chgrp chattr setfacl",
    }
)
_COPIERS = wordset("cp copy copy-item rsync scp install ln")
_FORMATTERS = wordset("black isort rustfmt autopep8 yapf")
_FIXERS = wordset("prettier eslint ruff biome gofmt goimports clang-format rubocop stylelint")
_CHECKERS = table(
    {
        "test": "pytest py.test jest vitest mocha tox nox rspec phpunit unittest playwright cypress ctest",
        "lint": "flake8 pylint mypy pyright shellcheck yamllint hadolint golangci-lint",
        "build": "tsc gcc g++ clang javac rustc webpack cmake ninja",
    }
)
_DATABASES = wordset("psql mysql mariadb sqlite3 sqlite duckdb sqlcmd clickhouse-client bq snowsql")
_MANAGERS = wordset(
    "npm pnpm yarn bun pip pip3 pipx uv poetry pipenv pdm conda mamba cargo go gem bundle composer apt apt-get brew "
    "dnf yum apk pacman dotnet choco"
)
_INSTALLS = table(
    {
        "install": "install i add get ci sync require",
        "uninstall delete": "uninstall remove rm un purge",
        "upgrade edit install": "upgrade update up lock",
    }
)
# Where the program, or the program and its subcommand, mean more than their words say.
_KNOWN = table(
    {
        "deploy apply": "kubectl:apply kubectl:set kubectl:replace terraform:apply tofu:apply pulumi:up helm:install "
        "helm:upgrade ansible-playbook vercel argocd:sync railway:up",
        "migrate": "alembic:upgrade alembic:downgrade liquibase:update goose:up dbmate:up prisma:push prisma:deploy",
        "create start": "aws:run-instances",
        "create": "alembic:revision manage.py:makemigrations",
        "publish upload": "twine:upload gem:push",
        "push publish": "docker:push podman:push",
        "stop": "kill pkill killall poweroff halt taskkill stop-process",
        "stop restart": "shutdown",
        "restart": "reboot",
        "upgrade edit": "npm:version poetry:version",
        "start": "uvicorn gunicorn nodemon npm:dev pnpm:dev yarn:dev next:dev flask:run manage.py:runserver",
        "delete drop": "dropdb redis-cli:del",
        "edit": "redis-cli:set crontab ufw:allow ufw:deny",
        "read": "pg_dump mysqldump terraform:plan vercel:ls vercel:logs alembic:current manage.py:showmigrations "
        "docker:ps docker:images ping dig nslookup",
    }
)
_TOPICS = table(
    {
        "kubernetes cluster infrastructure": "kubectl helm",
        "infrastructure": "terraform tofu pulumi ansible-playbook aws gcloud az",
        "container": "docker podman docker-compose",
        "service server": "systemctl service supervisorctl pm2 launchctl nginx",
        "process server": "kill pkill killall",
        "server machine host": "reboot shutdown poweroff",
        "database": "dropdb createdb pg_dump pg_restore mysqldump mongosh mongo redis-cli alembic flyway prisma",
        "github": "gh",
        "firewall rule": "ufw iptables nft firewall-cmd",
    }
)
_IMPLIED = {"migrate": "database schema", "start": "dev server app"}
_TEXT_OPTIONS = ("--body", "--title", "--message", "-m", "--notes", "--description", "--subject", "--comment")
_OUTPUT_OPTIONS = (
    "-o",
    "--output",
    "--out",
    "--outfile",
    "--output-file",
    "--out-dir",
    "--outdir",
    "--fires",
    "--html",
)
_UNTOUCHED_OPTIONS = ("--exclude", "--ignore", "--skip", "--deselect", "--config", "--input")
_VALUED = frozenset({*_TEXT_OPTIONS, *_OUTPUT_OPTIONS, *_UNTOUCHED_OPTIONS, "-n", "--namespace", "--context"})
_CURL_DATA = ("-d", "--data", "--data-raw", "--data-binary", "--json", "-F", "--form", "--post-data")
_CURL_VALUED = frozenset({*_CURL_DATA, "-X", "--request", "--method", "-H", "--header", "-o", "--output", "-u", "-T"})
_FILE = re.compile(r"(?![\w+.-]+://)(?:.*/.*|.*\.[A-Za-z]\w{0,7}|\.)")
_SECRET = re.compile(r"\$\{?\w{0,60}(?:KEY|TOKEN|SECRET|PASSWORD)")
_MONGO_CHANGE = re.compile(r"\.(drop|delete|remove|update|insert)\w*\(")


def program_effects(program: str, words: Sequence[str], stdin: str) -> Iterator[Effect]:
    """`program` is the bare name in lower case, and `words` are its arguments."""
    if program in _QUIET:
        shows_secrets = program in ("env", "printenv") or (program == "echo" and any(map(_SECRET.search, words)))
        yield doing("read", label="dotenv secret" * shows_secrets)
    elif program in _READERS:
        given = read_arguments(words, ("-o",) if program == "sort" else ("-I",))
        yield on_files("read", given.operands)
        yield from _written(given.values("-o"))
    elif program in _SEARCHERS:
        given = read_arguments(words, _SEARCH_OPTIONS)
        files = given.operands[0 if given.has("-e", "--regexp", "--expression") else 1 :]
        in_place = any(option.startswith(("-i", "--in-place", "--inplace", "-pi")) for option in given.options)
        edits = (in_place and program in ("sed", "perl", "yq")) or "inplace" in words
        yield on_files("edit" if edits else "read search", files, replaces=" ".join(given.operands[:1]) * edits)
    elif program in _FILE_ACTIONS:
        files = read_arguments(words, ("-s",) if program == "truncate" else ("-Value",)).operands
        is_mode = "chmod" in _FILE_ACTIONS[program]
        label = "permission" if is_mode else "folder" if program == "mkdir" else ""
        yield on_files(_FILE_ACTIONS[program], files[is_mode:], text=stdin, label=label)
    elif program in _COPIERS:
        yield from _copy(program, read_arguments(words, ("-t", "-e", "--exclude", "--target-directory")))
    elif program in ("tar", "zip", "unzip", "dd"):
        yield from _archive(program, words)
    elif program in _FORMATTERS or program in _FIXERS:
        yield _format(program, read_arguments(words, _VALUED))
    elif program in _CHECKERS:
        given = read_arguments(words, _VALUED)
        yield doing(
            _CHECKERS[program], names=tuple(given.operands), label="e2e" * (program in ("playwright", "cypress"))
        )
        if given.has("--updateSnapshot", "--snapshot-update", "--update-snapshots") or "-u" in words:
            yield on_files("edit", ["__snapshots__"])
    elif program in _DATABASES:
        yield from _database(words, stdin)
    elif program in ("curl", "wget", "http", "https", "xh"):
        yield from _request(program, read_arguments(words, _CURL_VALUED | ({"-O"} if program == "wget" else set())))
    elif program in ("mail", "mailx", "sendmail", "mutt", "msmtp"):
        given = read_arguments(words, ("-s", "-a", "-A"))
        text = "\n".join([*given.values("-s"), stdin])
        yield doing("send email", recipients=tuple(given.operands), paths=tuple(given.values("-a", "-A")), text=text)
    elif program in _MANAGERS and (effect := _install(read_arguments(words, ("-r", "-e", "--requirement")))):
        yield effect
    else:
        yield from _subcommand(program, read_arguments(words, _VALUED))


def _written(paths: Sequence[str]) -> Iterator[Effect]:
    if files := [path for path in paths if path != "-" and not path.startswith("/dev/")]:
        yield on_files("write create edit", files)


def _copy(program: str, given: Arguments) -> Iterator[Effect]:
    *sources, target = [*given.operands, *given.values("-t", "--target-directory")] or [""]
    yield on_files("link" if program == "ln" else "read", sources)
    if ":" in target[2:]:
        yield doing("upload copy", label="file remote server", names=(target,), paths=tuple(sources))
    elif target:
        is_folder = target.endswith(("/", ".")) or len(sources) > 1
        inside = [f"{target.rstrip('/')}/{source.rstrip('/').rpartition('/')[2]}" for source in sources]
        actions = "copy write create edit" + " delete" * given.has("--delete")
        yield on_files(actions, inside if is_folder and not given.has("--delete") else [target])


def _archive(program: str, words: Sequence[str]) -> Iterator[Effect]:
    if program == "dd":
        yield on_files("read", [word[3:] for word in words if word.startswith("if=")])
        yield on_files("write edit", [word[3:] for word in words if word.startswith("of=")])
        return
    if program == "tar" and words and not words[0].startswith("-"):
        words = [f"-{words[0]}", *words[1:]]
    given = read_arguments(words, ("-C", "-d", "-f", "--exclude"))
    yield on_files("read", given.operands)
    if given.has("-x", "--extract") if program == "tar" else program == "unzip" and not given.has("-l"):
        yield on_files("write create edit", given.values("-C", "-d"))
    elif program == "zip" or given.has("-c"):
        yield from _written(given.values("-f") or given.operands[:1])


def _format(program: str, given: Arguments) -> Effect:
    files = [operand for operand in given.operands if operand not in ("format", "check", "lint")]
    writes = program in _FORMATTERS or "format" in given.operands or given.has("--write", "--fix", "-w", "-i")
    if writes and not given.has("--check", "--diff", "--check-only"):
        return on_files("format edit", files, label="formatter")
    return doing("lint", names=tuple(files), label="linter")


def _database(words: Sequence[str], stdin: str) -> Iterator[Effect]:
    given = [word.partition("=")[2] if word.startswith("--") else word for word in words]
    statements = [text for text in (*given, stdin) if is_sql(text)]
    names = tuple(word for word in given if word and word[0] != "-" and not is_sql(word))
    for statement in statements:
        yield from sql_effects(statement, names=names)
    if not statements:
        scripts = tuple(name for name in names if name.endswith(".sql"))
        actions = actions_of(split(scripts[0])) if scripts else frozenset()
        yield doing(actions | {"run"}, label="sql database", domain="database", names=names, paths=scripts)


def _request(program: str, given: Arguments) -> Iterator[Effect]:
    data = given.values(*_CURL_DATA, "-T")
    spelt = [word for word in given.operands if word in ("GET", "POST", "PUT", "PATCH", "DELETE")]
    joined = [option[2:] for option in given.options if option.startswith("-X") and option[2:]]
    method = [*given.values("-X", "--request", "--method"), *joined, *spelt, "post" if data else "get"][0]
    effect = http_effect(method, [word for word in given.operands if word not in spelt], text="\n".join(data))
    yield effect
    if files := [each.partition("@")[2] for each in data if each.startswith("@") or "=@" in each] + given.values("-T"):
        effect.actions, effect.paths = effect.actions | {"upload", "send"}, tuple(files)
        yield on_files("read", files)
    yield from _written(given.values("-o", "--output", "-O"))


def _install(given: Arguments) -> Effect | None:
    operands = given.operands[given.operands[:1] == ["pip"] :]
    if not operands or operands[0] not in _INSTALLS:
        return None
    actions, packages = _INSTALLS[operands[0]], tuple(operand for operand in operands[1:] if operand != ".")
    label = "dependency software" + " global" * given.has("-g", "--global")
    if given.has("--dry-run"):
        return doing("read", label=label)
    if actions != "install":
        return doing(actions, label=f"{label} version lockfile", names=packages, unnamed=not packages)
    if not packages:  # What the project already declares.
        return Effect("run", frozenset({"install"}), label)
    upgrades = given.has("-U", "--upgrade") or any("@" in name[1:] or "==" in name for name in packages)
    actions += " add create download" + " upgrade" * upgrades
    return doing(actions, label=f"{label} lockfile", names=packages)


def _subcommand(program: str, given: Arguments) -> Iterator[Effect]:
    """Any other program: a verb in its name or among its first operands says what it does."""
    operands = given.operands
    leading = [operand for operand in operands[:4] if not _FILE.fullmatch(operand) and " " not in operand]
    known = next((_KNOWN[key] for word in (*leading, "") if (key := f"{program}:{word}".rstrip(":")) in _KNOWN), "")
    if known:
        actions = frozenset(known.split())
    else:
        own = () if program in _MANAGERS or program in _TOPICS or program in ("make", "just") else split(program)
        phrase = [word for word in (*own, *split(" ".join(leading))) if word not in ("run", "exec")]
        actions = actions_of(tuple(phrase[:12]))
    if given.has("--dry-run", "--dryrun", "--help", "--version", "--check", "--plan") or "help" in leading:
        actions = frozenset({"read"})
    elif "migrate" in actions:
        actions -= {"create"}
    elif "copy" in actions and operands and "://" in operands[-1]:
        actions |= {"upload"}
    elif "copy" in actions and any("://" in operand for operand in operands):
        actions = frozenset({"download"})
    elif change := _MONGO_CHANGE.search(" ".join(operands)):
        actions = actions_of(split(change[1]))
    skipped = (*_TEXT_OPTIONS, *_OUTPUT_OPTIONS, *_UNTOUCHED_OPTIONS)
    values = [value for option, values in given.options.items() if option not in skipped for value in values]
    yield doing(
        actions,
        label=" ".join([_TOPICS.get(program, ""), *leading, *(_IMPLIED.get(action, "") for action in actions)]),
        paths=tuple(word for word in (*operands, *values) if _FILE.fullmatch(word)),
        names=tuple(word for word in (*operands, *values) if not _FILE.fullmatch(word)),
        text="\n".join(given.values(*_TEXT_OPTIONS)),
        unnamed=all(word in VERBS or word.isdigit() or word == "pr" for word in split(" ".join(operands + values))),
    )
    yield from _written([path for path in given.values(*_OUTPUT_OPTIONS) if _FILE.fullmatch(path)])
