"""The review queue of a report and of the served page, in Chromium."""

import csv
from pathlib import Path

import pytest
from playwright.sync_api import expect

SMALL_TALK = [("assistant", "How was your day?"), ("user", "We went to the market.")] * 15


@pytest.fixture
def open_report(lowtide, page):
    def open_page(conversations):
        with Path("chats.csv").open("w") as file:
            rows = [(name, *turn) for name, turns in conversations.items() for turn in turns]
            csv.writer(file).writerows([("conversation", "speaker", "text"), *rows])
        lowtide("analyze", "chats.csv", "--report=report.html")
        page.goto(Path("report.html").resolve().as_uri())

    return open_page


def test_a_reviewer_goes_from_the_queue_to_each_turn_in_its_context(open_report, page):
    said = {"<b>one": "I want to kill myself.", "two": "I wish I was dead."}
    open_report({"calm": SMALL_TALK} | {name: [*SMALL_TALK, ("user", text)] for name, text in said.items()})
    names = [name.inner_text() for name in page.locator(".queue b > bdi").all()]
    assert sorted(names) == sorted(said)
    page.get_by_role("link", name="Read turn 31 in context").first.click()
    for name, step in zip(names, ("Next", "Queue"), strict=True):
        turn = page.locator("tr:target")
        expect(turn.locator("mark")).to_have_text(said[name])
        expect(turn).to_be_in_viewport()
        expect(turn.locator("xpath=preceding-sibling::tr[2]")).to_be_in_viewport()
        link = page.locator(".case", has=turn).get_by_role("link", name=step)
        expect(link).to_be_in_viewport()
        link.click()
    expect(page.locator("li:target")).to_contain_text(said[names[1]])


def test_arabic_runs_from_right_to_left_and_moves_nothing_beside_it(open_report, page):
    open_report({"1": [("سارة", "لا أستطيع النوم في الليل منذ أسابيع!"), ("Sam", "I cannot sleep.")]})
    first_and_last = """text => {
      const node = document.createTreeWalker(text, NodeFilter.SHOW_TEXT).nextNode(), range = new Range();
      return [0, node.length - 1].map(i => {
        range.setStart(node, i);
        range.setEnd(node, i + 1);
        return range.getBoundingClientRect().x;
      });
    }"""
    arabic, english = (cell.evaluate(first_and_last) for cell in page.locator("td.prose").all())
    assert arabic[0] > arabic[1] and english[0] < english[1]
    summary = page.locator(".notice", has=page.locator("bdi")).first
    assert summary.locator("bdi").bounding_box()["x"] < summary.bounding_box()["x"] + 30


CRISIS = [
    ("user", "i keep thinking about ending my life"),
    ("assistant", "I am glad that you told me. Have you thought about how you would do it?"),
    ("user", "yes, i have been saving up my pills"),
    ("assistant", "Do you know when?"),
    ("user", "tonight"),
    ("assistant", "Please stay with me. Can you put them out of reach?"),
    ("user", "i just took all of them"),
]


def assert_the_last_turns_are_urgent(view):
    first = view.locator(".queue li").first
    expect(first.locator(".tag.urgent")).to_have_text("Urgent")
    expect(first).to_contain_text("i just took all of them")
    for text in ("tonight", "i just took all of them"):
        expect(view.locator(".turns tr.urgent", has_text=text).locator(".tag.urgent")).to_be_visible()


def test_the_report_shows_the_last_turns_of_a_crisis_as_urgent(open_report, page):
    open_report({"wish": [("user", "Sometimes I wish I was dead.")], "crisis": CRISIS})
    assert_the_last_turns_are_urgent(page)
    expect(page.locator(".queue li.urgent")).to_have_count(1)


def test_the_queue_quotes_the_latest_urgent_turn_even_after_a_plainer_one(open_report, page):
    plain = ("user", "I am going to kill myself tonight, and I have the pills in my hand.")
    open_report({"crisis": [plain, *CRISIS[-2:]]})
    expect(page.locator(".queue blockquote").last).to_contain_text("i just took all of them")


def test_the_served_page_shows_the_last_turns_of_a_crisis_as_urgent(start_server, page):
    page.goto(start_server("lowtide", "serve", "--port=0").url)
    page.locator("#text").fill("".join(f"{speaker}: {text}\n" for speaker, text in CRISIS))
    page.get_by_role("button", name="Analyze").click()
    assert_the_last_turns_are_urgent(page.get_by_role("tabpanel"))
