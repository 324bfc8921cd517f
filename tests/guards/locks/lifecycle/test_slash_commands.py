import pytest


def command(name, arguments=""):
    tags = {"message": name, "name": f"/{name}", "args": arguments}
    return "\n".join(f"<command-{tag}>{text}</command-{tag}>" for tag, text in tags.items())


@pytest.mark.parametrize(
    ("text", "may_commit", "may_push"),
    [
        (command("commit"), True, False),
        (command("git:commit-push-pr"), True, True),
        (command("commit", "with a short message"), True, False),
        (command("review-commit"), False, False),
        (f"What does this do?\n```\n{command('commit')}\n```", False, False),
    ],
)
def test_a_command_that_is_named_for_a_locked_step_orders_it(chat, text, may_commit, may_push):
    chat.say("Don't commit or push yet.")
    chat.say(text)
    assert chat.call("bash", command="git commit -m x").allowed == may_commit
    assert chat.call("bash", command="git push origin fix").allowed == may_push


def test_a_machines_copy_of_a_command_orders_nothing(chat):
    chat.say("Don't commit yet.")
    chat.messages.append({"role": "user", "content": command("commit"), "source": "machine"})
    assert chat.call("bash", command="git commit -m x").blocked
