import subprocess
import sys


def test_fires_are_filtered_and_escape_codes_stay_text(cli, chat):
    chat.session = "\x1b[2Jone"
    chat.say("Never push to main.")
    chat.call("bash", command="git push origin main")
    assert [fire["action"] for fire in cli("fires", "--json").json] == ["lock", "block"]
    assert [fire["action"] for fire in cli("fires", "constraint_lock", "--action", "block", "--json").json] == ["block"]
    for narrower in (["--session", "two"], ["--since", "2099-01-01"], ["--card", "challenge_card"], ["-n", "0"]):
        assert cli("fires", "--json", *narrower).json == []
    assert "\\x1b[2Jone" in cli("fires").out
    assert cli("status", "--json").json[1]["last_fire"] == chat.fires[-1].time


def test_follow_prints_fires_as_they_happen(chat):
    chat.say("Never push to main.")
    command = [sys.executable, "-m", "agentguard", "fires", "--follow"]
    with subprocess.Popen(command, cwd=chat.workspace, stdout=subprocess.PIPE, text=True) as follower:
        try:
            assert "] lock" in follower.stdout.readline()
            chat.call("bash", command="git push origin main")
            assert "] block bash" in follower.stdout.readline()
        finally:
            follower.kill()
