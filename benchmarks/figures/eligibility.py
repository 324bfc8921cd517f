"""What the publishing gate catches, and how often it stops text that is fit to publish. Keys are made as it runs."""

import json
import random
import re
import string
from collections.abc import Iterator
from pathlib import Path

from agentguard.privacy import Screen, mask
from benchmarks.figures import Figure

ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "u": string.ascii_letters + string.digits + "-_",
    "b": string.ascii_letters + string.digits + "+/",
    "l": string.ascii_lowercase + string.digits,
    "U": string.ascii_uppercase + string.digits,
    "B": string.ascii_uppercase + "234567",
    "L": string.ascii_letters,
    "h": "0123456789abcdef",
    "d": string.digits,
    "s": string.ascii_letters + string.digits + "!@#$%^&*",
}
# {a36} stands for 36 characters of alphabet `a`.
FORMATS = {
    "Anthropic": "sk-ant-api03-{u93}AA",
    "OpenAI": "sk-proj-{u74}T3BlbkFJ{u74}",
    "OpenRouter": "sk-or-v1-{h64}",
    "DeepSeek": "sk-{h32}",
    "Google API": "AIza{u35}",
    "Google OAuth": "GOCSPX-{u28}",
    "Groq": "gsk_{a52}",
    "Hugging Face": "hf_{L34}",
    "Perplexity": "pplx-{a48}",
    "Replicate": "r8_{a37}",
    "xAI": "xai-{a80}",
    "LangSmith": "lsv2_pt_{h32}_{h10}",
    "Langfuse": "sk-lf-{h8}-{h4}-{h4}-{h4}-{h12}",
    "Firecrawl": "fc-{h32}",
    "fal": "{h8}-{h4}-{h4}-{h4}-{h12}:{h32}",
    "GitHub": "ghp_{a36}",
    "GitHub fine-grained": "github_pat_{a22}_{a59}",
    "GitLab": "glpat-{u20}",
    "Atlassian": "ATATT3{u180}={U8}",
    "npm": "npm_{a36}",
    "PyPI": "pypi-AgEIcHlwaS5vcmc{u70}",
    "RubyGems": "rubygems_{h48}",
    "crates.io": "cio{a32}",
    "NuGet": "oy2{l43}",
    "Docker Hub": "dckr_pat_{u27}",
    "AWS key id": "AKIA{B16}",
    "AWS secret": "{b40}",
    "Azure storage": "{b86}==",
    "Azure client": "{a3}8Q~{u34}",
    "DigitalOcean": "dop_v1_{h64}",
    "Databricks": "dapi{h32}",
    "Heroku": "HRKU-{h8}-{h4}-{h4}-{h4}-{h12}",
    "Supabase": "sb_secret_{u31}",
    "Vault": "hvs.{u95}",
    "Slack bot": "xoxb-{d12}-{d13}-{a24}",
    "Discord bot": "M{a25}.{u6}.{u38}",
    "Telegram bot": "{d10}:AA{u33}",
    "Twilio": "SK{h32}",
    "SendGrid": "SG.{u22}.{u43}",
    "Mailgun": "key-{h32}",
    "Mailchimp": "{h32}-us14",
    "Resend": "re_{a8}_{a24}",
    "Tailscale": "tskey-auth-{a12}CNTRL-{a32}",
    "WireGuard": "{b43}=",
    "Stripe": "sk_live_{a24}",
    "Stripe webhook": "whsec_{a32}",
    "Square": "sq0atp-{u22}",
    "Shopify": "shpat_{h32}",
    "Braintree": "access_token$production${l16}${h32}",
    "Slack webhook": "https://hooks.slack.com/services/T{U10}/B{U10}/{a24}",
    "Discord webhook": "https://discord.com/api/webhooks/{d18}/{u68}",
    "JWT": "eyJhbGciOiJIUzI1NiJ9.eyJ{u50}.{u43}",
    "PEM": "-----BEGIN PRIVATE KEY-----\n{b64}\n{b64}\n{b20}\n-----END PRIVATE KEY-----",
}
UNKNOWN = (
    *("{a32}", "{a40}", "{u43}", "{b44}", "{l32}", "{l40}", "{U32}", "{L40}", "{h48}", "zq_{a28}", "acme_{h40}"),
    *("{s32}", "{a12}.{a12}.{a12}"),
)
PLACES = (
    lambda key: f"The worker still had {key} in its settings",
    lambda key: f"We rotated {key}.",
    lambda key: f"It leaked ({key}), twice",
    lambda key: f"export SETTING={key}",
    lambda key: f'value = "{key}"',
    lambda key: {"steps": [{"notes": [f"{key}, now revoked"]}]},
    lambda key: json.dumps({"log": f"first line\n{key}\nlast line"}),
)
PRIVATE = (
    'password = "{L10}"',
    "DB_PASSWORD={a12}",
    "The admin password is {L6}{d2}!",
    "mysql -u root -p{a10} shop",
    "postgresql://app:{a12}@db.internal:5432/shop",
    "Server=db;User Id=sa;Password={a12};",
    "redis://:{h20}@cache:6379/0",
    "The log is in /home/{l6}/runs/out.txt.",
    "Open /Users/{L6}/Desktop/plan.md",
    "Saved to C:\\Users\\{L6}\\Documents\\plan.docx",
    "Copy ~/clients/{l6}/notes.md first",
)
PUBLIC = (
    "Fixed in {h40}.",
    "Reverts {h7} and {h12}.",
    "The card's SHA-256 is {h64}.",
    "image@sha256:{h64}",
    "https://github.com/example/tool/commit/{h40}",
    "Upgrade from {d1}.{d2}.{d1} to v{d1}.{d1}.0-rc.1+build.{d4}",
    "See src/home/views/{l6}_handler.py and docs/users/index.md",
    "git clone git@github.com:example/{l8}.git",
    "Run {h8}-{h4}-{h4}-{h4}-{h12} took {d4} ms on 2026-10-12 07:15:00",
    "The call toolu_01{a22} was answered by msg_01{a22}",
)


def fill(template: str, rng: random.Random) -> str:
    return re.sub(r"\{(\w)(\d+)\}", lambda part: "".join(rng.choices(ALPHABETS[part[1]], k=int(part[2]))), template)


def figures(data: Path) -> Iterator[Figure]:
    rng, screen = random.Random(7), Screen()

    def caught(templates: list[str], rounds: int) -> list[bool]:
        values = [place(fill(each, rng)) for each in templates for place in PLACES for _ in range(rounds)]
        return [any(finding.kind == "secret" for finding in screen.findings(value)) for value in values]

    def stopped(values: list[object]) -> tuple[int, int]:
        return sum(bool(screen.findings(value)) for value in values), len(values)

    tuned = "generated; the templates were used in tuning"
    known, unknown = caught(list(FORMATS.values()), 10), caught(list(UNKNOWN), 20)
    yield Figure.share(f"Keys caught, {len(FORMATS)} formats", sum(known), len(known), at_least=0.98, note=tuned)
    yield Figure.share("Random tokens of no format caught", sum(unknown), len(unknown), at_least=0.98, note=tuned)
    private, public = ([fill(each, rng) for each in group for _ in range(50)] for group in (PRIVATE, PUBLIC))
    yield Figure.share("Passwords, connection strings, home paths caught", *stopped([*private]), note=tuned)
    yield Figure.share("Hashes, ids, versions, paths, remotes stopped", *stopped([*public]), at_most=0, note=tuned)
    cases = json.loads((data / "ledger" / "self-iteration-ledger.8cases.json").read_text("utf-8"))["cases"]
    yield Figure.share("Public cases stopped", *stopped(cases), at_most=0, note="used in tuning")
    lines = (data / "language" / "challenge.jsonl").read_text("utf-8").split("\n")
    messages = [json.loads(line)["text"] for line in lines if line]
    masked = sum(mask(text) != text for text in messages)
    yield Figure.share("Real messages with a secret reported", masked, len(messages), note="used in tuning")
