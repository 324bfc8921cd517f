import secrets

import pytest

from tests.replay.history import LOOSE, TIGHT, write_archive, write_labels, write_trigger

MARKUP = '<img src=x onerror="document.title=1"></script> is wrong'


@pytest.fixture
def report(cli, tmp_path):
    key = f"ghp_{secrets.token_hex(18)}"
    texts = [MARKUP, f"wrong key {key}", "Are you sure?", "wrong " + "x" * 300, *["[cron:job] actually done"] * 20]
    write_labels(tmp_path, ["real_correction"])
    loose, tight = write_trigger(tmp_path, "0.1", LOOSE, ("operator", "machine")), write_trigger(tmp_path, "0.2", TIGHT)
    log = write_archive(tmp_path, texts, per_day=2)
    assert cli("replay", log, "--trigger", loose, "--trigger", tight, "--html", "report.html").code == 0
    assert key[4:14] not in (tmp_path / "report.html").read_text()
    return (tmp_path / "report.html").as_uri()


def test_the_page_stands_alone_and_its_examples_can_be_searched(page, report):
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(report)
    assert page.locator("main > :first-child strong").all_inner_texts() == ["Fail", "Unknown"]
    assert page.locator(".bars").first.locator("div").count() == 12
    assert page.title() == "challenge@0.1 against challenge@0.2"

    shown = page.locator("#examples article:visible .text")
    assert shown.all_inner_texts()[:2] == [MARKUP, "wrong key [secret]"]
    page.get_by_role("button", name="Show all").click()
    assert shown.count() == 24
    page.get_by_role("button", name="Gained").click()
    assert shown.locator("mark").all_inner_texts() == ["Are you sure"]
    page.get_by_role("button", name="All", exact=True).click()
    page.get_by_role("searchbox").fill("REAL correction")
    assert shown.all_inner_texts() == [MARKUP]
    assert (requests, errors) == ([report], [])


def test_the_page_fits_a_phone_in_light_and_dark(page, report):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(report)
    colours = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        colours.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert len(colours) == 2


@pytest.mark.parametrize(
    ("texts", "timed", "says"),
    [
        (["thanks"], True, "Nothing fired"),
        (["Never push."], False, "no timestamps"),
        (["Never push."] * 130, True, "means of 2 days"),
    ],
)
def test_any_archive_gets_a_page(cli, tmp_path, texts, timed, says):
    cli("replay", write_archive(tmp_path, texts, timed=timed), "--html", "report.html")
    assert says in (tmp_path / "report.html").read_text()
