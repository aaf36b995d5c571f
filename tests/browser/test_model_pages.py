"""The attention view and the map, with markup in the texts and labels."""

import csv
from pathlib import Path

TINY = Path(__file__).resolve().parent.parent / "nn/fixtures/distilbert"
MARKUP = '"><img src=x onerror=alert(1)>'


def test_attention_is_drawn_by_layer_and_head(lowtide, page):
    lowtide("attention", "-m", TINY, "--text", "the tide is low", "--text", MARKUP, "-o", "page.html")
    page.goto(Path("page.html").resolve().as_uri())
    assert page.locator("#lines text").all_text_contents()[::2] == [
        "[CLS]",
        "the",
        "tide",
        "is",
        "low",
        "[SEP]",
    ]
    assert page.locator("#squares canvas").count() == 4
    lines = page.locator("#lines line")
    of_all_heads = lines.count()
    page.get_by_label("Layer 1, head 2").click()
    assert page.locator("#layer").input_value() == "1"
    assert 0 < lines.count() < of_all_heads
    page.locator("#lines text").nth(4).hover()
    assert len({line.get_attribute("y1") for line in lines.all()}) == 1
    page.locator("#text").select_option(index=1)
    assert page.locator("#text").input_value() == MARKUP
    assert page.locator("img").count() == 0


def test_the_map_shows_a_text_on_hover(lowtide, page):
    rows = [(f"{word} tide {MARKUP}", label) for word, label in [("low", MARKUP), ("high", "flood")] * 4]
    with open("rows.csv", "w", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *rows, ("boats sail at dawn", "")])
    lowtide("map", "rows.csv", "-m", TINY, "-o", "page.html")
    page.goto(Path("page.html").resolve().as_uri())
    assert page.locator(".chip").all_text_contents() == [f"{MARKUP} (4)", "flood (4)", "no label (1)"]
    page.get_by_role("button", name="flood").click()
    assert page.locator("#count").inner_text() == "5 of 9"
    page.locator("#find").fill("LOW")
    x, y = page.evaluate("place(points[0])")
    page.locator("canvas").hover(position={"x": x, "y": y})
    assert page.locator(".tip").inner_text() == f"{MARKUP} low tide {MARKUP}"
    assert page.locator("img").count() == 0
