"""The annotation site, as an annotator and the study's owner use it."""

import json
import re

import pytest
from playwright.sync_api import expect

TEXTS = [f"sentence {number}" for number in range(12)]
MARKUP = [
    "<img src=x onerror=\"document.title='broken'\">",
    "</p><script>document.title='broken'</script>",
    "=1+1 <b>bold</b> &amp; 'quoted'",
    "- " + "long" * 60,
]


def open_set(page, link):
    page.goto(link)
    page.get_by_role("button", name="Continue").click()
    page.get_by_role("button", name="Set 1").click()
    expect_heading(page, "Set 1: question 1 of")


def expect_heading(page, text):
    expect(page.get_by_role("heading")).to_contain_text(text)
    expect(page.get_by_role("heading")).to_be_focused()


def shown_texts(page):
    return page.locator(".item p").all_text_contents()


def choice(page, role, text):
    return page.get_by_role("radio", name=f"{role} {text}", exact=True)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


@pytest.fixture
def chosen_texts(lowtide):
    """What the database holds: 1 for each text that was the strongest, -1 for the weakest."""

    def read():
        rows = map(json.loads, lowtide("bws", "score", "study.db").splitlines())
        return {row["text"]: row["score"] for row in rows if row["score"]}

    return read


def test_annotation_by_mouse(page, start_study, chosen_texts):
    site = start_study(TEXTS, ["ana"], "--question=Which is the angriest?", "--warning=Rude words.")
    page.goto(site.links["ana"])
    expect(page.get_by_text("Content warning. Rude words.")).to_be_visible()
    assert "sentence" not in page.content()
    open_set(page, site.links["ana"])
    expect(page.get_by_role("group", name="Which is the angriest?")).to_be_visible()
    texts = shown_texts(page)
    choice(page, "Weakest", texts[0]).click()
    choice(page, "Strongest", texts[0]).click()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_have_text("Choose the weakest text first.")
    choice(page, "Weakest", texts[2]).click()
    page.get_by_role("button", name="Save").dblclick()
    expect_heading(page, "question 2 of 3")
    assert chosen_texts() == {texts[0]: 1, texts[2]: -1}

    skipped = shown_texts(page)
    for heading in ("question 3 of 3", "finished"):
        page.get_by_role("button", name="Skip").click()
        expect_heading(page, heading)
    page.get_by_role("button", name="Return to the skipped").click()
    expect_heading(page, "question 2 of 3")
    assert shown_texts(page) == skipped
    page.get_by_role("button", name="All sets").click()
    expect(page.get_by_role("button", name="Set 1 1 of 3 judged")).to_be_visible()


def test_annotation_by_keyboard_with_undo_and_resume(page, start_study, chosen_texts):
    page.goto(start_study(TEXTS, ["ana"]).links["ana"])
    expect_heading(page, "Before you begin")
    press(page, "Tab", "Enter")
    expect_heading(page, "Choose a set")
    press(page, "Tab", "Tab", "Enter")
    expect_heading(page, "Set 2: question 1 of 3")
    texts = shown_texts(page)
    press(page, "2", "4", "Enter")
    expect_heading(page, "question 2 of 3")
    assert chosen_texts() == {texts[1]: 1, texts[3]: -1}

    press(page, "u")
    expect_heading(page, "question 1 of 3")
    expect(choice(page, "Strongest", texts[1])).to_be_checked()
    assert chosen_texts() == {}
    press(page, "3", "1", "Enter")
    expect_heading(page, "question 2 of 3")
    press(page, "s")
    expect_heading(page, "question 3 of 3")

    page.reload()
    expect_heading(page, "Before you begin")
    press(page, "Tab", "Enter")
    expect_heading(page, "Set 2: question 3 of 3")
    last = shown_texts(page)
    press(page, "Tab", "Space", "Tab", "ArrowDown", "Enter")
    expect_heading(page, "finished")
    assert chosen_texts() == {texts[2]: 1, texts[0]: -1, last[0]: 1, last[1]: -1}


def test_annotation_shows_markup_as_text_on_a_phone(new_page, start_study):
    site = start_study(MARKUP, [MARKUP[0], "ben"], f"--question={MARKUP[1]}", appearances=1)
    page = new_page(viewport={"width": 360, "height": 700}, has_touch=True, is_mobile=True)
    open_set(page, site.links[MARKUP[0]])
    assert sorted(shown_texts(page)) == sorted(MARKUP)
    assert page.locator("main :is(img, script, b)").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    choice(page, "Strongest", MARKUP[0]).tap()
    choice(page, "Weakest", MARKUP[1]).tap()
    page.get_by_role("button", name="Save").tap()
    expect_heading(page, "finished")

    page.goto(site.links["owner"])
    expect(page.get_by_role("cell", name=MARKUP[0])).to_be_visible()
    assert page.locator("main :is(img, script, b)").count() == 0


def test_annotation_waits_for_a_server_that_went_away(page, start_study, chosen_texts):
    site = start_study(TEXTS, ["ana"])
    open_set(page, site.links["ana"])
    texts = shown_texts(page)
    site.stop()
    press(page, "1", "2", "Enter")
    expect(page.get_by_role("alert")).to_contain_text("did not answer")
    start_study(TEXTS, [], f"--port={site.port}")
    press(page, "Enter")
    expect_heading(page, "question 2 of 3")
    assert chosen_texts() == {texts[0]: 1, texts[1]: -1}


def test_annotation_owner_sees_progress_and_agreement(page, start_study):
    site = start_study(TEXTS, ["ana", "ben"])
    page.goto(f"{site.url}/owner#{site.tokens['ana']}")
    expect(page.get_by_role("alert")).to_contain_text("needs the link of the study's owner")
    page.goto(site.links["owner"])
    expect(page.locator(".facts dd")).to_have_text(["0", "0", "–", "–", "–"])
    for name in ("ana", "ben"):
        for question in range(1, 7):
            answer = {"question": question, "best": 1, "worst": 2, "duration_ms": 2500}
            site.call("/api/judge", answer, token=site.tokens[name])
    page.get_by_role("button", name="Refresh").click()
    expect(page.locator(".facts dd")).to_have_text(["12", "12", "1.00", "1.00", "1.00"])
    expect(page.get_by_role("row", name=re.compile(r"^ben 6 0 2\.5 "))).to_be_visible()
