from concurrent.futures import ThreadPoolExecutor

import pytest

from agentguard.effects.commands import shell_effects


def changed(command):
    return [path for effect in shell_effects(command) if effect.kind == "change" for path in effect.paths]


def unparsed(command):
    return [effect.text for effect in shell_effects(command) if effect.unparsed]


@pytest.mark.parametrize(
    "command",
    [
        "cat <<END\n$(rm a)\nEND",
        'cat <<END\n   say "it\'s $(rm "a")\nEND',
        "cat <<-END\n\t`rm a`\n\tEND",
        "cat <<ONE <<TWO\nx\nONE\ny\nTWO\nrm a",
        "cat <<END | sh\nrm a\nEND",
        "cat <<END && rm a\nx\nEND",
        'echo "<<END"\nrm a\nEND',
        "ls # <<END\nrm a",
        "echo $((1 << 2))\nrm a",
        'bash -c "cat <<END\nx\nEND\nrm a"',
        'echo "one $(echo "two $(rm a)")"',
        "echo ${x:-$(rm a)}",
        "[[ -n $(rm a) ]]",
        "diff <(rm a) b",
        "ls | sort | wc\nrm a\nls b && ls",
        "ls\n\\rm a",
        "rm \\\n  a",
        "rm 2>/dev/null a",
        "tidy() { rm a; }; tidy",
        "case $1 in\n touch) rm a;;\n *) ls;;\nesac",
        "while read line; do rm a; done < list",
        'for f in a; do rm "$f"; done',
        'export F=a; rm "${F}"',
        "(cd x); (rm a)",
        "{ ls; pwd; } > a",
        "ls &> a",
        "docker compose -f ci.yml exec -T web rm a",
        "ssh box <<END\nrm a\nEND",
        "echo a | xargs -I {} rm {}",
        "uv run --with rich sh -c 'rm a'",
    ],
)
def test_a_change_is_seen_wherever_the_shell_would_run_it(command):
    assert changed(command) == ["a"]
    assert not unparsed(command)


@pytest.mark.parametrize(
    "command",
    [
        "(( count > 3 )) && echo many",
        "echo $(( 4 > 3 ))",
        "[[ b > a ]]",
        "for ((i = 9; i > 0; i--)); do echo $i; done",
        "cat <<'END'\n$(rm a)\nEND",
        "cat <<END\n\\$(rm a)\nEND",
        "echo '$(rm a)' # ; rm b",
        "python -c \"print(json.load(open('a.json'))['a'], open('b.txt').read().split('w'))\"",
        "ls 2>&1 >&2 >/dev/null",
        "python - <<'END'\nprint('os.remove(\"a.txt\")')  # open('b.txt', 'w')\nEND",
    ],
)
def test_text_that_is_not_run_changes_nothing(command):
    assert changed(command) == []
    assert not unparsed(command)


@pytest.mark.parametrize(
    "ending", ['echo "do not push', "echo 'do not push", "cat <<END\ndo not push", "echo \"$(cat <<'END'\ndo not push"]
)
def test_a_command_that_is_cut_short_is_read_as_far_as_it_goes(ending):
    assert changed(f"rm a && {ending}") == ["a"]
    (text,) = unparsed(f"rm a && {ending}")
    assert "push" not in text


def test_a_script_writes_the_file_that_it_opens_for_writing():
    assert changed("python -c \"open('a.txt'); open(str('b.txt'), mode='w')\"") == ["b.txt"]


def test_a_command_that_does_not_parse_keeps_its_text():
    assert unparsed("rm a ) ) | | b") == ["rm a ) ) | | b"]
    assert changed("rm a ) ) | | b")[0] == "a"


def test_a_message_from_a_here_document_is_the_commits_text():
    commit = shell_effects("git commit -m \"$(cat <<'END'\nDon't push (yet)\nEND\n)\"")[-1]
    assert (commit.text, commit.paths) == ("Don't push (yet)", ())


@pytest.mark.parametrize("unit", ["a|", ")", ">", "<<E ", "'<<E' ", "${", "x "])
def test_a_long_command_is_read_or_doubted(unit):
    command = "rm a\n" + unit * 20_000 + "\nrm b"
    assert changed(command)[0] == "a"
    assert "b" in changed(command) or unparsed(command)


def test_a_long_document_or_string_is_no_reason_for_doubt():
    body = "if (a > b) { run($x | y); }\n" * 40_000
    for command in (f"cat > a <<'END'\n{body}END\nrm b", f"echo '{body}' > a; rm b"):
        assert changed(command) == ["a", "b"]
        assert not unparsed(command)


def test_many_threads_may_parse_at_once():
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(changed, (f"ls | wc && rm f{number}" for number in range(400))))
    assert found == [[f"f{number}"] for number in range(400)]
