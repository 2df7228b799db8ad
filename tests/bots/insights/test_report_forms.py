import csv
import io
import json
from dataclasses import replace
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.console import Console

from bots.insights.report.charts import MOST_DAYS, recent_days, stacked_chart
from bots.insights.report.page import render_html
from bots.insights.report.spreadsheet import render_csv
from bots.insights.report.terminal import print_report
from bots.insights.shapes import Day, Report, Tally, Usage
from tests.bots.insights.browser import open_browser, show
from tests.bots.insights.sample_report import NOW, report_saying, sample_report

EMPTY = Report(NOW, Tally(), Usage())
MARKUP = "<img src=x onerror=alert(1)><script>document.title='ran'</script>\"'&amp;"


def printed(report):
    console = Console(file=io.StringIO(), width=200)
    print_report(report, console)
    return console.file.getvalue()


def test_json_has_the_documented_keys():
    report = json.loads(sample_report().to_json())
    totals = report["totals"]
    assert totals["answered"] == totals["helpful"] + totals["unhelpful"] + totals["no_feedback"]
    assert totals.keys() >= {"questions", "answered", "not_found", "out_of_scope", "error"}
    assert report["gaps"][0].keys() >= {"topic", "askers", "questions"}
    assert report["outdated"][0].keys() >= {"question", "doc_id", "link"}
    assert report["days"][-1]["date"] == "2026-06-30"


def test_the_terminal_shows_every_section():
    text = printed(sample_report())
    for expected in ("instalments", "Repairs", "14 days", "Warranty", "My parcel", "held"):
        assert expected in text


@pytest.mark.parametrize("render", [printed, render_csv, render_html, Report.to_json])
def test_every_form_has_cases_channels_topics_and_conversations(render):
    text = render(sample_report())
    for expected in ("resolved", "person", "C07SUPPORT", "Size guide", "missed", "saved addresses"):
        assert expected in text


def test_the_terminal_obeys_neither_markup_nor_escape_sequences():
    text = printed(report_saying("[/bold] :smile: \x1b]0;title\x07"))
    assert "[/bold] :smile:" in text
    assert "\x1b" not in text


@pytest.mark.parametrize("render", [printed, render_csv, render_html, Report.to_json])
def test_no_form_holds_a_control_character(render):
    controls = "\x00\x07\x08\x1b\x7f\x9b\ud83d"
    text = render(report_saying(f"before{controls}after"))
    assert "before" in text and "after" in text
    assert not set(text) & set(controls)


def test_an_empty_report_has_every_form():
    assert "0 questions" in printed(EMPTY)
    assert "No sync has run." in render_html(EMPTY)
    assert '"total","","questions",0' in render_csv(EMPTY)


@pytest.mark.parametrize("separator", [",", ";"])
@pytest.mark.parametrize(
    "text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " \r\n=1", "＝1", "\u200b=1", "a;=1", 'a";"=1']
)
def test_no_cell_starts_a_formula(text, separator):
    rows = csv.reader(io.StringIO(render_csv(report_saying(text))), delimiter=separator)
    starts = {cell.lstrip(' "\u200b')[:1] for row in rows for cell in row}
    assert starts.isdisjoint("=＝+-@\t\r")


def test_csv_keeps_korean_and_numbers():
    sheet = render_csv(sample_report())
    assert sheet.startswith("\ufeff")
    gap = [row for row in csv.DictReader(io.StringIO(sheet[1:])) if row["section"] == "gap"][1]
    assert gap["count"] == "18"
    assert "무인 택배함" in gap["detail"]


@given(st.dictionaries(st.integers(0, 400), st.integers(0, 10**9), min_size=1))
def test_bars_stay_inside_their_chart(tokens):
    days = [
        Day(NOW.date() + timedelta(day), Tally(), Usage(tokens=tokens[day]))
        for day in sorted(tokens)
    ]
    shown = recent_days(days)
    chart = stacked_chart(shown, lambda day: {"tokens": day.usage.tokens})
    assert len(shown) <= MOST_DAYS
    assert all(bar.y >= 0 and bar.x + bar.width <= 100 for bar in chart.bars)


def test_a_long_list_is_cut_and_says_so():
    report = sample_report()
    page = render_html(replace(report, gaps=report.gaps[:1] * 1000, topics=()))
    assert page.count("Can I pay in instalments?") == 200
    assert "800 more are in the CSV and JSON forms" in page


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with open_browser(tmp_path_factory.mktemp("browser")) as browser:
        yield browser


@pytest.mark.full
class TestInABrowser:
    @pytest.mark.parametrize("width", [1280, 360])
    @pytest.mark.parametrize("report", [sample_report(), report_saying("w" * 300), EMPTY])
    def test_it_fits_the_screen_and_loads_nothing(self, browser, tmp_path, report, width):
        show(browser, tmp_path, render_html(report), width)
        assert browser.execute_script("return document.documentElement.scrollWidth") <= width
        assert browser.execute_script("return performance.getEntriesByType('resource')") == []
        assert browser.get_log("browser") == []

    def test_bars_are_drawn_to_scale(self, browser, tmp_path):
        report = sample_report()
        show(browser, tmp_path, render_html(report), 1280)
        bars = browser.find_elements("css selector", "#days rect.helpful")
        heights = [browser.execute_script("return arguments[0].getBBox().height", b) for b in bars]
        scales = [h / day.totals.helpful for h, day in zip(heights, report.days, strict=True)]
        assert min(scales) == pytest.approx(max(scales), rel=0.02)
        unrated = browser.find_element("css selector", "#days rect.no_feedback")
        assert unrated.value_of_css_property("fill") != bars[0].value_of_css_property("fill")

    @pytest.mark.parametrize("text", [MARKUP, "javascript:alert(1)"])
    def test_text_stays_text(self, browser, tmp_path, text):
        show(browser, tmp_path, render_html(report_saying(text)), 1280)
        assert browser.find_elements("css selector", "script, img, a") == []
        sections = "gaps missed closed outdated downvoted handoffs syncs"
        for section in (*sections.split(), "channels", "topics", "conversations"):
            assert text in browser.find_element("id", section).text

    def test_folded_rows_open(self, browser, tmp_path):
        show(browser, tmp_path, render_html(report_saying("Folded")), 360)
        last = browser.find_elements("css selector", "#gaps li")[-1]
        assert not last.is_displayed()
        browser.find_element("css selector", "#gaps summary").click()
        assert last.is_displayed()
