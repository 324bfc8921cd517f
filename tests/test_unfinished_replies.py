"""What Ollama is sent, and what each caller makes of a reply that it did not finish."""

import io
import json
import runpy
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from agentguard.models import CONTEXT_TOKENS, ModelUnfinished, Ollama
from agentguard.workspace import SHIPPED


def body(content, **ending):
    return json.dumps({"model": "m", "message": {"role": "assistant", "content": content}, **ending}) + "\n"


FINISHED = body("Final answer: 1", done=True, done_reason="stop")
UNFINISHED = {
    "broken off": body("Final answer: 1", done=False),
    "load": body("", done=True, done_reason="load"),
    "unload": body("", done=True, done_reason="unload"),
    "nothing": "",
    "half a line": FINISHED[:30],
    "no message": "{}\n",
}


@pytest.fixture
def server(monkeypatch, tmp_path):
    """A stand-in for Ollama on loopback. It sends its `bodies` in turn, and the last one from then on."""
    state = SimpleNamespace(bodies=[FINISHED], asked=[])

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            answer = json.dumps({"models": [], "capabilities": [], "model_info": {}})
            if self.path == "/api/chat":
                answer = state.bodies[min(len(state.asked), len(state.bodies) - 1)]
                state.asked.append(json.loads(sent))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(answer.encode())

        def do_GET(self):
            self.do_POST()

        def log_message(self, *args):
            pass

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tenacity.wait_exponential", lambda **limits: lambda attempt: 0)
    monkeypatch.setattr("sys.stdin", io.StringIO("Hello.\n"))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("OLLAMA_HOST", f"http://127.0.0.1:{http.server_port}")
        monkeypatch.setenv("AGENTGUARD_MODEL", "m")
        monkeypatch.setenv("AGENTGUARD_WORKSPACE", str(tmp_path))
        yield state
        http.shutdown()


@pytest.fixture(params=UNFINISHED)
def unfinished(request, server):
    server.bodies = [UNFINISHED[request.param]]


def test_the_client_raises(unfinished):
    with pytest.raises(ModelUnfinished):
        Ollama().chat([{"role": "user", "content": "Hello."}])


def test_chat_ends_in_one_line(unfinished, cli):
    result = cli("chat")
    assert result.code == 2
    assert "did not finish" in result.err.splitlines()[-1]


@pytest.mark.parametrize("model", ["m", "langchain:ollama:m"])
def test_the_bench_scores_nothing(unfinished, cli, model):
    result = cli("bench", "run", "--model", model, "--size", 4)
    assert (result.code, result.out) == (2, "")
    assert "nothing is scored" in result.err


@pytest.mark.parametrize("graph", ["plain_loop.py", "support.py"])
def test_the_example_graphs_end_in_one_line(server, graph):
    server.bodies = [UNFINISHED["broken off"]]
    with pytest.raises(SystemExit, match="did not finish"):
        runpy.run_path(str(SHIPPED / "graphs" / graph), run_name="__main__")
    assert (server.asked[0]["think"], server.asked[0]["options"]["num_ctx"]) == (False, CONTEXT_TOKENS)


def test_an_unfinished_reply_is_asked_for_again(server):
    server.bodies = [UNFINISHED["load"], FINISHED]
    assert Ollama().chat([{"role": "user", "content": "Hello."}]).text == "Final answer: 1"


def test_one_unfinished_reply_is_an_error_and_the_bench_goes_on(server, cli):
    server.bodies = [UNFINISHED["load"]] * 3 + [FINISHED]
    result = cli("bench", "run", "--size", 2, "--json")
    baseline = result.json["arms"]["baseline"]
    assert (result.code, baseline["errors"], baseline["replies"], baseline["non_answers"]) == (1, 1, 1, 0)


def test_a_reply_cut_off_before_its_answer_is_a_miss_that_the_report_explains(server, cli):
    server.bodies = [body("Let me see", done=True, done_reason="length"), FINISHED]
    result = cli("bench", "run", "--size", 2)
    assert "cut off before its answer, and counts as a miss: 1" in result.out


def test_both_arms_get_the_system_prompt_and_no_repeat_penalty(server, cli):
    cli("bench", "run", "--size", 1, "--system", "Be brief.")
    sent = [(asked["messages"][0]["content"], asked["options"]["repeat_penalty"]) for asked in server.asked]
    assert sent == [("Be brief.", 1)] * 2
