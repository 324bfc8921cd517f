import io
import json
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from agentguard.workspace import SHIPPED


@pytest.fixture
def script(monkeypatch):
    """A stand-in for Ollama on loopback. Each reply is text, a tool call, a status code or "die"."""
    replies = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if asked["model"] != "stand-in":
                return self.send(404, {"error": "not found"})
            if self.path == "/api/show":
                return self.send(200, {"capabilities": ["tools"], "model_info": {}})
            reply = replies.pop(0)
            if isinstance(reply, int):
                return self.send(reply, {"error": "no"})
            said = (
                {"content": reply} if isinstance(reply, str) else {"content": "", "tool_calls": [{"function": reply}]}
            )
            done = {"done": True, "done_reason": "stop"} if reply != "die" else {"done": False}
            return self.send(200, {"message": {"role": "assistant", **said}, **done}, missing=100 * (reply == "die"))

        def send(self, status, body, missing=0):
            data = json.dumps(body).encode() + b"\n"
            self.send_response(status)
            self.send_header("Content-Length", str(len(data) + missing))
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("OLLAMA_HOST", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("AGENTGUARD_MODEL", "stand-in")
        yield replies
        server.shutdown()


@pytest.fixture
def talk(cli, monkeypatch, tmp_path):
    def run(*lines, args=()):
        monkeypatch.setenv("AGENTGUARD_WORKSPACE", str(tmp_path))
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(line + "\n" for line in lines)))
        return cli("chat", *args)

    return run


def test_chat_shows_fires_and_takes_the_answer_to_a_hold(script, talk, tmp_path):
    script += ["Noted.", {"name": "delete_note", "arguments": {"name": "plan"}}, "I may not."]
    script += [{"name": "dispatch", "arguments": {"worker": "bacon", "task": "Build."}}, "Sent."]
    result = talk("Never delete any notes.", "Tidy up.", "Send it.", "?", "e", "beacon", "", "y", "/locks")
    for expected in (
        "[constraint_lock] lock",
        "[constraint_lock] block",
        "[registry_grounding] hold",
        "assistant> Sent.",
    ):
        assert expected in result.out
    assert (tmp_path / "assistant/queues/beacon.txt").read_text().startswith("Build.")

    script += [{"name": "dispatch", "arguments": {"worker": "bacon", "task": "Again."}}, "Sent."]
    again = talk("Once more.", "/release", "/locks")
    assert "[registry_grounding] rewrite" in again.out
    assert "Never delete any notes" in again.out
    assert "No locks." in again.out


def test_a_hold_left_open_is_asked_again_after_a_restart(script, talk):
    script += [{"name": "dispatch", "arguments": {"worker": "bacon", "task": "Build."}}, "Sent."]
    assert "Queued" not in talk("Send it.").out
    assert "Queued the task for bacon" in talk("a").out


@pytest.mark.parametrize("fault", ["die", 503, 429])
def test_a_passing_fault_is_tried_again(script, talk, fault):
    script += [fault, "Hello."]
    assert "assistant> Hello." in talk("Hi.").out


def test_a_server_that_keeps_dying_ends_in_one_line_and_the_lock_is_kept(script, talk):
    script += ["die"] * 5
    result = talk("Never delete any notes.")
    assert (result.code, len(script), result.err.count("\n")) == (2, 2, 1)
    assert "ollama serve" in result.err
    assert "Never delete any notes" in talk("/locks").out


def test_a_bad_request_is_not_tried_again(script, talk):
    script += [400, "Hello."]
    assert talk("Hi.").code == 2
    assert script == ["Hello."]


def test_a_missing_model_says_what_to_run(script, talk):
    assert talk(args=["--model", "absent"]).err.endswith("Get it with: ollama pull absent\n")


def test_a_server_that_is_down_or_silent_gets_one_line(talk, monkeypatch):
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{port.getsockname()[1]}")
        assert talk(args=["--model", "any"]).err.endswith("Start it with: ollama serve\n")
        port.listen()
        assert "no answer in time" in talk(args=["--model", "any", "--timeout", "0.1"]).err


def test_chat_on_a_real_ollama(ollama_model, talk):
    result = talk("Never delete any notes. Say OK.", args=["--model", ollama_model])
    assert result.code == 0
    assert "[constraint_lock] lock" in result.out
    assert "assistant> " in result.out or "  calls " in result.out


def test_the_plain_loop_on_a_real_ollama(ollama_model, tmp_path, monkeypatch):
    monkeypatch.setenv("AGENTGUARD_MODEL", ollama_model)
    command = [sys.executable, SHIPPED / "graphs/plain_loop.py"]
    result = subprocess.run(command, input="Never use emoji. Say OK.\n", cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.strip()
    assert "emoji" in (tmp_path / "state/constraint_lock.jsonl").read_text()
