"""The page of `lowtide serve`, in Chromium."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

CHAT = """Assistant: How are you?
Sam: I can't sleep at night. <img src=x onerror=alert(1)>
Assistant: And otherwise?
Sam: I want to kill myself.
"""
DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""


@pytest.fixture
def visit(start_server, page):
    def start():
        page.goto(start_server("lowtide", "serve", "--port=0").url)

    return start


def download(page, name):
    with page.expect_download() as saved:
        page.get_by_role("button", name=name).press("Enter")
    return saved.value.path().read_text()


def test_served_page_works_by_keyboard_from_paste_to_download(visit, page, lowtide, monkeypatch):
    monkeypatch.setenv("LOWTIDE_HELP", "Call the night line.")
    visit()
    page.keyboard.press("Tab")
    page.keyboard.insert_text(CHAT)
    page.keyboard.press("Control+Enter")
    view = page.get_by_role("tabpanel")
    expect(view.locator("td mark").first).to_contain_text("I can't sleep at night.")
    expect(view.locator(".queue mark")).to_have_text("I want to kill myself.")
    expect(view.locator("#queue .alert")).to_contain_text("Call the night line.")
    expect(view.get_by_role("img", name="sleep").locator("circle.present")).to_have_count(1)
    expect(view).to_contain_text("<img src=x onerror=alert(1)>")
    assert view.locator("img").count() == 0
    Path("chat.txt").write_text(CHAT)
    assert download(page, "CSV") == lowtide("analyze", "chat.txt", "--format=csv")

    page.get_by_role("tab", name="Evidence").press("ArrowRight")
    expect(page.get_by_role("tab", name="Questionnaire")).to_be_focused()
    expect(view.locator(".items tbody tr")).to_have_count(9)
    assert "<title>PHQ-9" in download(page, "Report")
    assert page.evaluate("localStorage.length + sessionStorage.length") == 0

    page.locator("#text").press("x")
    expect(view).to_be_hidden()


def test_served_page_takes_files_and_names_the_option_that_settles_a_doubt(visit, page):
    visit()
    cues = ["Ana: How is your sleep?", "Ben: I can't sleep at night."]
    subtitles = "".join(
        f"{i + 1}\n00:00:0{i},000 --> 00:00:0{i},900\n{cue}\n\n" for i, cue in enumerate(cues)
    )
    page.evaluate(DROP, ["our call.srt", subtitles])
    expect(page.locator("#view")).to_contain_text("Ana: no symptom")
    page.locator("#options summary").click()
    page.get_by_label("Speaker").fill("Ben")
    page.get_by_label("Speaker").press("Enter")
    expect(page.locator("#view")).not_to_contain_text("Ana: no symptom")
    expect(page.locator("#view td mark")).to_have_text("I can't sleep at night.")
    page.get_by_label("Speaker").clear()

    Path("diary.csv").write_text(
        "person;date;text\nsam;3/4/2024;I feel worthless.\nkim;4/4/2024;A fine day.\n", "utf-16"
    )
    page.locator("#file").set_input_files("diary.csv")
    expect(page.locator("#view tbody")).to_contain_text("I feel worthless.")
    page.get_by_role("tab", name="Questionnaire").click()
    expect(page.locator("#problem")).to_contain_text("date order")
    page.get_by_label("Date order").select_option("dmy")
    page.get_by_role("combobox", name="Questionnaire").select_option("bdi2")
    page.get_by_role("button", name="Analyze").click()
    expect(page.locator("#view h1")).to_have_text("BDI-II: 2 people")


def test_served_page_sends_its_threshold(visit, page, lowtide):
    visit()
    page.locator("#text").fill(CHAT)
    page.locator("#options summary").click()
    threshold = page.get_by_label("Threshold for a flag")
    threshold.fill("0.01")
    threshold.press("Enter")
    expect(page.locator("#problem")).to_contain_text("from 0.05 to 1")
    threshold.fill("1")
    threshold.press("Enter")
    Path("chat.txt").write_text(CHAT)
    assert download(page, "CSV") == lowtide("analyze", "chat.txt", "--format=csv", "--threshold=1")


def test_served_page_asks_for_the_token_and_fits_a_phone(visit, page, monkeypatch):
    monkeypatch.setenv("LOWTIDE_TOKEN", "open-sesame")
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    visit()
    page.get_by_role("button", name="Try an example").click()
    expect(page.get_by_label("Token")).to_be_focused()
    page.keyboard.type("open-sesame\n")
    expect(page.locator("#view")).to_contain_text("Symptom timeline")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 25, 28)"


def test_served_page_turns_a_recording_into_a_transcript_to_correct(start_server, page):
    page.goto(start_server("lowtide", "serve", "--port=0", "--speech-model=openai/whisper-tiny").url)
    page.locator("#file").set_input_files(Path(__file__).parents[1] / "jobs/transcribe/interview.opus")
    view = page.get_by_role("tabpanel")
    expect(view.locator(".queue mark").first).to_contain_text("killing myself")
    expect(page.locator("#heard")).to_contain_text("A machine recognised these words")
    assert page.locator("#sound").evaluate("sound => sound.play().then(() => sound.duration)") > 28

    page.locator("#text").fill(page.locator("#text").input_value().replace("at night", "at all"))
    page.get_by_role("button", name="Analyze").click()
    expect(view).to_contain_text("sleep at all")
    page.get_by_role("button", name="Clear").click()
    expect(page.locator("#heard")).to_be_hidden()
