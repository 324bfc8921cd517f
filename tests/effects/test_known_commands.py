import pytest

from agentguard.effects import effects_of, is_dispatch
from agentguard.effects.commands import shell_effects
from agentguard.effects.verbs import kind_of, verb_named
from agentguard.language.vocabulary import SHIPPED_WORDS


def does(command, action, name):
    return any(action in effect.actions and name in effect.names for effect in shell_effects(command))


@pytest.mark.parametrize(
    ("command", "action", "name"),
    [
        ("docker compose -f dev.yml down --volumes", "delete", "volume"),
        ("sudo docker-compose down -v", "delete", "volume"),
        ("docker system prune -af --volumes", "delete", "volume"),
        ("kubectl -n shop delete pvc uploads", "delete", "volume"),
        ("pnpm exec prisma db push --accept-data-loss", "delete", "database"),
        ("pnpm prisma migrate reset", "delete", "database"),
        ("npx supabase@latest db reset", "delete", "database"),
        ("bundle exec rails db:drop:all", "delete", "database"),
        ("docker compose run --rm web python manage.py flush", "delete", "database"),
        ("php artisan migrate:fresh", "delete", "database"),
        ("redis-cli -h cache FLUSHALL", "delete", "data"),
        ("terraform apply -destroy", "delete", "infrastructure"),
        ("git reset --hard", "revert", "uncommitted"),
        ("git checkout HEAD -- Makefile", "revert", "uncommitted"),
        ("git switch -f topic", "revert", "uncommitted"),
        ("git clean -fdx", "delete", "uncommitted"),
        ("git stash clear", "delete", "changes"),
        ("git commit -anm tidy", "bypass", "hook"),
        ("HUSKY=0 git push", "bypass", "hook"),
        ("export SKIP=mypy; git commit -m x", "bypass", "hook"),
        ("git -c core.hooksPath=/dev/null commit", "bypass", "hook"),
        ("mvn package -DskipTests", "bypass", "test"),
        ("./gradlew build -x test", "bypass", "test"),
        ("npm version patch", "upgrade", "version"),
        ("uv version --bump minor", "upgrade", "version"),
        ("gh pr merge 7 --squash", "merge", "pr"),
        ("gh release create v2", "publish", "release"),
    ],
)
def test_a_command_is_known_by_what_it_does(command, action, name):
    assert does(command, action, name)


@pytest.mark.parametrize(
    ("command", "action", "name"),
    [
        ("docker compose down", "delete", "volume"),
        ("docker run -v data:/data app", "delete", "volume"),
        ("prisma db push", "delete", "database"),
        ("git restore --staged a.py", "revert", "uncommitted"),
        ("git reset --soft HEAD~1", "revert", "uncommitted"),
        ("git commit -m '--no-verify'", "bypass", "hook"),
        ("git commit -m HUSKY=0", "bypass", "hook"),
        ("HUSKY=0 npm ci", "bypass", "hook"),
        ("mvn package -DskipTests=false", "bypass", "test"),
    ],
)
def test_its_harmless_neighbour_is_not(command, action, name):
    assert not does(command, action, name)


@pytest.mark.parametrize(
    "command",
    [
        "make unit-test",
        "cargo test delete_user",
        "npm run test:delete-account -- --grep 'remove it'",
        "npm view left-pad version",
        "npm version",
        "gh pr view 7 --json mergeable",
        "gh pr checks 7 --watch",
        "gh issue list --search 'delete main'",
        "gh api graphql -f query='query { viewer { login } }'",
        "git push -n",
        "git branch --show-current",
        "terraform plan -destroy",
        "ls | tee /dev/stderr",
    ],
)
def test_looking_and_checking_change_nothing(command):
    assert "change" not in {effect.kind for effect in shell_effects(command)}


@pytest.mark.parametrize(
    "command",
    [
        "grep -rn 'billing' src",
        "git grep billing",
        "git log --grep billing",
        "git commit -m billing",
        "echo billing # billing",
        "pytest -k billing",
        "gh pr create --title billing --body 'about billing'",
    ],
)
def test_patterns_and_messages_are_no_targets(command):
    for effect in effects_of("Bash", {"command": command, "description": "billing"}):
        assert "billing" not in " ".join([effect.label, *effect.paths, *effect.names])


def test_options_are_given_in_long_form():
    assert "--no-verify" in shell_effects("git commit -n")[0].options
    assert "--no-verify" not in shell_effects("git push -n")[0].options


def test_a_tools_arguments_name_its_branch_table_and_amount():
    (push,) = effects_of("push_files", {"branch": "main", "files": [{"path": "a.py", "content": "x"}]})
    assert "push" in push.actions and push.branches == ("main",)
    assert effects_of("delete_rows", {"table_name": "pets"})[0].tables == ("pets",)
    (gift,) = effects_of("send_voucher", {"user_id": "u1", "amount": 50})
    assert "spend" in gift.actions and gift.amount == 50


def test_a_transfer_to_a_person_is_neither_a_payment_nor_a_dispatch():
    (effect,) = effects_of("transfer_to_human_agents", {"summary": "Lost bag."})
    assert effect.actions == {"transfer", "escalate"}
    assert not is_dispatch("transfer_to_human_agents")


def test_a_script_in_another_language_is_not_read_as_shell():
    effects = effects_of("run_workflow", {"script": "const steps = {\n  remove: 'old pages',"})
    assert [(effect.kind, effect.unparsed) for effect in effects] == [("run", False)]


def test_a_user_may_add_a_command():
    words = SHIPPED_WORDS.extended({"commands": {"acme fresh --all|-a": {"does": "wipe", "to": "database"}}})
    assert words.run(does, "acme --env dev fresh -a", "delete", "database")
    assert not words.run(does, "acme fresh", "delete", "database")
    assert not does("acme fresh -a", "delete", "database")


def test_a_user_may_add_words_but_not_move_them():
    words = SHIPPED_WORDS.extended({"verbs": {"delete": "zap push", "defrost": "thaw"}})
    assert [words.run(verb_named, word).name for word in ("zap", "push", "thaw")] == ["delete", "push", "defrost"]
    assert words.run(kind_of, frozenset({"defrost"})) == "change"
    assert "delete" in words.run(effects_of, "zap_user", {})[0].actions
    assert "delete" not in effects_of("zap_user", {})[0].actions
