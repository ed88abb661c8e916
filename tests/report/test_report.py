"""The page as a browser shows it, its figures, its sentences, and a finding's JSON and tables."""

import copy
import io
import json
import os
import random
import re
import shutil
import sys
from dataclasses import replace
from math import nan

import numpy as np
import pandas as pd
import pypdfium2
import pytest
from helpers import FRAMES, NOUNS, TINY_MODEL, run_command
from PIL import Image
from playwright.sync_api import expect, sync_playwright

import wordbreadth
from wordbreadth.analysis.findings import ComparisonFinding, TrendFinding, write_findings
from wordbreadth.analysis.pairs import adjust_pair_family
from wordbreadth.report.figures.export import draw_figures
from wordbreadth.report.figures.findings import draw_finding
from wordbreadth.report.finding_tables import build_finding_table
from wordbreadth.report.methods import format_study_methods, list_references
from wordbreadth.report.page import render_finding_fragment, render_finding_page, write_report
from wordbreadth.report.records import convert_finding_to_dict
from wordbreadth.report.run import Condition, Family, Run
from wordbreadth.report.text import format_paragraphs
from wordbreadth.storage.serialization import read_json, read_parquet, read_parquet_metadata, write_parquet

SPECIAL_TEXT = "=<blink>$a&b</script>"


@pytest.fixture(scope="module")
def corpus():
    """In early documents, "river" occurs in one phrase. In later ones it is used more like the other nouns."""
    rng = random.Random(0)
    other_nouns = [noun for noun in NOUNS if noun != "river"]
    rows = []
    for index in range(32):
        lines = [rng.choice(FRAMES).format(*rng.sample(other_nouns, 2), rng.randrange(1000, 2000)) for _ in range(10)]
        for _ in range(4):
            is_varied = rng.random() < index / 32 - 0.2
            frame = rng.choice(FRAMES) if is_varied else "We crossed the wide {0} in {2}."
            lines.append(frame.format("river", rng.choice(other_nouns), rng.randrange(1000, 2000)))
        era = "early" if index < 16 else "late"
        rows.append([" ".join(lines), 1960 + index // 8 * 10 + index % 8, era, ["a", "b", SPECIAL_TEXT][index % 3]])
    table = pd.DataFrame(rows, columns=["text", "year", "era", "shelf"])
    return wordbreadth.Corpus(table, name="tales", model=TINY_MODEL, language="en", cache=False)


@pytest.fixture(scope="module")
def trend(corpus):
    return corpus.trend("river", over="year", period=10)


@pytest.fixture(scope="module")
def comparison(corpus):
    """Of two groups, of which the second is broader."""
    return corpus.compare("river", by="era")


@pytest.fixture(scope="module")
def many_group_comparison(corpus):
    return corpus.compare("bank", by="shelf")


@pytest.fixture(scope="module")
def pair(corpus):
    return corpus.compare("bank", "river", permutations=199)


@pytest.fixture(scope="module")
def scan(corpus):
    return corpus.scan(by="era").result


def create_finding_without_verdict(finding_class, template, x, y):
    groups = [replace(group, spread=nan, spread_low=nan, spread_high=nan) for group in template.group_summaries]
    return finding_class(
        title=template.title,
        method=template.method,
        limited_to="",
        x=x,
        y=y,
        note=f"'{y}' is absent",
        group_summaries=groups,
    )


def write_run_report(directory, finished_project, families, with_ranking=True):
    """Report `families`, each a kind and its findings, and the project's ranking with many words added."""
    shutil.copytree(finished_project.directory / "results/store", directory / "results/store")
    condition = Condition("main", "tiny")
    ranking_path = directory / condition.paths.ranking
    ranking = read_parquet(ranking_path)
    extra_rows = pd.concat([ranking] * 3, ignore_index=True)
    extra_rows["word"] = extra_rows["forms"] = ["山", *(f"word{index}" for index in range(1, len(extra_rows)))]
    extra_rows["frequency"] = 900 + 10 * extra_rows.index
    write_parquet(ranking_path, pd.concat([ranking, extra_rows]), read_parquet_metadata(ranking_path))

    conditions = [condition] if with_ranking else []
    run = Run(conditions=conditions, families=[], alpha=0.05, seed=0, provenance={"corpora": {"main": {}}})
    for index, (kind, findings) in enumerate(families):
        path = directory / f"findings{index}.json"
        write_findings(path, findings)
        corpora = ["main", "main"] if kind == "scan" else ["main"]
        name = f"study{index}" if kind == "study" else ""
        run.families.append(
            Family(kind=kind, corpora=corpora, model="tiny", name=name, job_paths=[], summary_path=path)
        )
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.chdir(directory)
        draw_figures(run)
        write_report(run)
    return directory / "results/report.html"


@pytest.fixture(scope="module")
def report_path(tmp_path_factory, finished_project, corpus, trend, scan, pair):
    pairs = [
        replace(pair),
        corpus.compare("bank", "table", permutations=199),  # the second is broader
        create_finding_without_verdict(ComparisonFinding, pair, "bank", "zebra"),
    ]
    adjust_pair_family(pairs)
    families = [("study", [trend]), ("scan", [scan]), ("named", pairs)]
    return write_run_report(tmp_path_factory.mktemp("run"), finished_project, families)


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not path and not os.environ.get("CI"):
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def open_page(browser, tmp_path):
    """Return a function that opens a path or a string of HTML. The page must raise no error and make no request."""
    context = browser.new_context(offline=True)
    errors = []

    def open_source(source, width=1100):
        path = source
        if isinstance(source, str):
            path = tmp_path / "page.html"
            path.write_text(source, "utf-8")

        def check_request(request):
            if not request.url.startswith(("data:", path.as_uri())):
                errors.append(request.url)

        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.on("pageerror", errors.append)
        page.on("request", check_request)
        page.goto(path.as_uri())
        return page

    yield open_source
    context.close()
    assert not errors


def locate_ranking(page):
    return page.locator(".searchable[data-title^=Ranking]")


def read_column(table, header):
    index = [text.strip() for text in table.locator("th").all_text_contents()].index(header)
    return [text.strip() for text in table.locator(f"tbody td:nth-child({index + 1})").all_text_contents()]


def download_file(page, link):
    with page.expect_download() as download:
        link.click()
    return download.value.path().read_bytes()


def download_table(page, name):
    link = page.locator(f"a[download='{name}.tsv']").first
    return pd.read_csv(io.BytesIO(download_file(page, link)), sep="\t")


def test_findings_and_their_reasons_come_first(open_page, report_path, corpus, trend):
    page = open_page(report_path)
    assert page.locator("h2").first.text_content() == "Findings"
    summary = page.locator(".findings li").first.text_content()
    assert "river broadened" in summary and "95% interval" in summary and "“wide river”" in summary
    assert f"Counted as river: river ({len(corpus.uses('river'))})" in page.locator("main").text_content()
    assert "No verdict: 'zebra' is absent" in page.locator("summary", has_text="zebra").text_content()
    assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")
    assert read_json(report_path.parent / "store/findings.json")["lines"][0] == trend.title


def test_the_keyboard_expands_a_word_and_moves_to_the_next(open_page, report_path):
    page = open_page(report_path)
    ranking = locate_ranking(page)
    words = ranking.locator("td > button")
    page.evaluate("canceled = []; addEventListener('keydown', (key) => key.defaultPrevented && canceled.push(key.key))")
    words.first.focus()
    page.keyboard.press("Enter")
    expect(words.first).to_have_attribute("aria-expanded", "true")
    expect(ranking.locator(".expanded mark").first).to_have_text(words.first.text_content())
    page.keyboard.press("Control+c")
    page.keyboard.press("Space")
    expect(ranking.locator(".expanded")).to_have_count(0)
    page.keyboard.press("Tab")
    expect(words.nth(1)).to_be_focused()
    assert page.evaluate("canceled") == []


def test_the_keyboard_sorts_numerically_and_shows_the_order(open_page, report_path):
    page = open_page(report_path)
    ranking = locate_ranking(page)
    ranking.get_by_role("button", name="Show more").click()
    header = ranking.locator("th", has_text="frequency")
    header.locator("button").focus()
    for order, arrow in (("ascending", "▲"), ("descending", "▼")):
        page.keyboard.press("Enter")
        numbers = [int(text.replace(",", "")) for text in read_column(ranking, "frequency")]
        assert numbers == sorted(numbers, reverse=order == "descending") and min(numbers) < 999 < max(numbers)
        expect(header).to_have_attribute("aria-sort", order)
        assert arrow in header.locator("button").evaluate("(button) => getComputedStyle(button, '::after').content")


def test_the_first_search_input_finds_a_word_that_is_only_in_the_ranking(open_page, report_path):
    page = open_page(report_path)
    ranking = locate_ranking(page)
    page.get_by_label("Find a word").first.fill("山")
    page.get_by_role("status").get_by_role("link", name="Ranking of main").click()
    assert read_column(ranking, "word") == ["山"]
    expect(ranking).to_be_in_viewport()
    ranking.get_by_label("Find a word").fill(" ＲＩＶＥＲ")
    assert read_column(ranking, "word") == ["river"]


def test_sentences_fit_a_phone_screen(open_page, report_path):
    page = open_page(report_path, 390)
    set_scroll_offset = "(container, offset) => (container.scrollLeft = offset, container.scrollLeft)"
    for table in page.locator(".searchable").all():
        table.locator("td > button").first.click()
        for offset in (0, 150):
            assert table.locator(".scrollable").evaluate(set_scroll_offset, offset) == offset
            boxes = [item.bounding_box() for item in table.locator(".expanded li").all()]
            assert boxes and all(0 <= box["x"] <= box["x"] + box["width"] <= 390 for box in boxes)
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_printed_page_has_every_column_and_sentence(open_page, report_path):
    page = open_page(report_path, 680)  # A4, less its margins
    closed_details = page.locator("details:not([open])", has_text="bank, table")
    sentence = closed_details.locator("li").last.text_content()
    pdf_text = "".join(pdf_page.get_textpage().get_text_range() for pdf_page in pypdfium2.PdfDocument(page.pdf()))
    assert "".join(sentence.split()) in "".join(pdf_text.split())
    expect(closed_details).to_have_count(1)
    page.emulate_media(media="print")
    right_edges = page.evaluate("[...document.querySelectorAll('td')].map((td) => td.getBoundingClientRect().right)")
    assert max(right_edges) <= 681
    expect(page.locator("mark").first).to_have_css("text-decoration-line", "underline")


def test_every_table_and_figure_can_be_saved(open_page, report_path, trend):
    page = open_page(report_path)
    assert page.locator("a[download$='.tsv']").count() == page.locator("table").count()
    assert page.locator("figure", has=page.get_by_text("Save PNG")).count() == page.locator("figure").count()
    expected_spreads = [period.spread for period in trend.group_summaries]
    assert download_table(page, "spreads")["spread"].tolist() == pytest.approx(expected_spreads, rel=1e-5)
    assert b"river broadened" in download_file(page, page.get_by_text("Save SVG").first)
    assert download_file(page, page.get_by_text("Save PDF").first).startswith(b"%PDF")
    for figure in (page.locator("figure").first, page.locator(".plots figure").first):
        image = Image.open(io.BytesIO(download_file(page, figure.get_by_text("Save PNG"))))
        assert image.width == 2400 and np.ptp(np.asarray(image.convert("L"))) > 100


def test_every_output_of_a_scan_has_one_ratio_when_the_second_group_is_broader(open_page, scan, comparison):
    early_spread, late_spread = (group.spread for group in comparison.group_summaries)
    ratio = early_spread / late_spread
    assert ratio < 1 / 1.5
    clause = f"he uses of river lie {ratio:.2f} times as far apart in early as in late"
    assert clause in format_paragraphs(comparison)[0]
    assert clause in " ".join(text.get_text() for text in draw_finding(comparison).texts)
    record = convert_finding_to_dict(comparison)
    assert (record["ratio_numerator"], record["ratio_denominator"]) == ("early", "late")
    assert record["effect"] == pytest.approx(ratio)

    page = open_page(render_finding_page(scan))
    assert clause in page.locator("summary").first.text_content()
    table = page.locator(".searchable")
    assert (read_column(table, "word")[0], read_column(table, "verdict")[0]) == ("river", "broader in late")
    assert read_column(table, "ratio")[0].startswith(f"{ratio:.2f} (")
    assert "the spread in early over the spread in late" in page.locator("main").text_content()
    saved_row = download_table(page, "scan").iloc[0]
    assert saved_row[["word", "ratio_numerator", "ratio_denominator"]].tolist() == ["river", "early", "late"]
    table_row = build_finding_table(scan).set_index("word").loc["river"]
    assert [saved_row["effect"], table_row["effect"]] == pytest.approx([ratio, ratio], rel=1e-5)

    axes = draw_finding(scan).axes[0]
    assert axes.get_yticklabels()[-1].get_text() == "river" and "in early ÷ in late" in axes.get_xlabel()
    assert axes.collections[1].get_offsets()[-1][0] == pytest.approx(table_row["relative_effect"])
    assert table_row["relative_effect"] < 1 / 1.5
    typical_clause = f"{scan.typical[0]['effect']:.2f} times as far apart in early as in late"
    assert typical_clause in " ".join(format_paragraphs(scan))


def test_every_output_of_a_pair_has_one_ratio_when_the_second_word_is_broader(open_page, report_path):
    page = open_page(report_path)
    saved_row = download_table(page, "pairs").iloc[1]
    assert saved_row[["verdict", "ratio_numerator", "ratio_denominator"]].tolist() == [
        "table is broader",
        "bank",
        "table",
    ]
    ratio = saved_row["spread_x"] / saved_row["spread_y"]
    assert ratio < 1 and saved_row["effect"] == pytest.approx(ratio, rel=1e-4)
    table = page.locator("table", has_text="first spread")
    assert read_column(table, "ratio")[1].startswith(f"{ratio:.2f} (")
    sentence = page.locator("summary", has_text="bank, table").text_content()
    assert f"the uses of bank lie {ratio:.2f} times as far apart as those of table" in sentence


def test_the_ratio_without_a_phrase_has_the_direction_of_the_effect(open_page, comparison):
    phrase = comparison.reasons[0]["phrases"][0]
    ratio = phrase["without"]["effect"]
    assert f"the ratio is {ratio:.2f} (" in format_paragraphs(comparison)[3]
    assert f"instead of {comparison.effect:.2f}" in format_paragraphs(comparison)[3]
    page = open_page(render_finding_page(comparison))
    table = page.locator("table", has_text="ratio without it")
    assert read_column(table, "ratio without it")[0].startswith(f"{ratio:.2f} (")
    assert download_table(page, "phrases")["effect"][0] == pytest.approx(ratio, rel=1e-5)


def test_json_has_only_the_keys_that_apply(trend, comparison, many_group_comparison, pair, scan):
    findings = [trend, comparison, many_group_comparison, pair, scan.leading_findings[0], scan]
    records = [json.loads(json.dumps(convert_finding_to_dict(finding), allow_nan=False)) for finding in findings]
    expected_presence = {
        "slope": [True, False, False, False, False, False],
        "periods": [True, False, False, False, False, False],
        "groups": [False, True, True, True, True, False],
        "n_x": [False, True, False, True, True, False],
        "p_householder": [False, True, False, True, False, False],
        "shift": [True, True, True, False, True, False],
        "contrasts": [False, False, True, False, False, False],
        "relative_effect": [False, False, False, False, True, False],
        "qvalue": [False, False, False, False, True, False],
        "words": [False, False, False, False, False, True],
        "ratio_numerator": [True] * 6,
        "note": [False] * 6,
    }
    assert {key: [key in record for record in records] for key in expected_presence} == expected_presence


def test_a_findings_table_has_the_documented_columns(trend, many_group_comparison, pair, scan):
    spreads = "spread spread_low spread_high"
    counts = "uses left_out documents clusters frequency per_million unit forms"
    effects = "effect effect_low effect_high"
    errors = "standard_error degrees_of_freedom"
    shifts = "shift shift_low shift_high"
    headers = [" ".join(build_finding_table(finding)) for finding in (trend, pair, many_group_comparison, scan)]
    assert headers == [
        f"period {spreads} effective_documents time {counts}",
        f"term group {spreads} {counts}",
        f"group {spreads} {counts} {effects} {errors} pvalue p_document {shifts} p_shift qvalue verdict",
        f"word verdict {effects} p_document relative_effect relative_low relative_high pvalue frequency uses forms "
        f"n_x documents_x frequency_x n_y documents_y frequency_y {shifts} spread_x spread_y statistic note {errors} "
        "qvalue q_document",
    ]


def test_the_null_plot_shows_the_permutations_behind_its_pvalue(open_page, comparison):
    page = open_page(render_finding_page(comparison))
    expect(page.locator(".plots figcaption").last).to_contain_text("all 9,999 shuffles")
    assert page.locator(".plots svg").count() == 3


def test_a_meaning_is_the_reason_only_if_its_share_changes(trend):
    assert any(paragraph.startswith("Meaning") for paragraph in format_paragraphs(trend))
    stable_trend = copy.deepcopy(trend)
    for meaning in stable_trend.reasons[0]["meanings"]:
        meaning["side_shares"] = [meaning["share"], meaning["share"] + 0.01]
    paragraphs = format_paragraphs(stable_trend)
    assert not any(paragraph.startswith("Meaning") for paragraph in paragraphs)
    assert "No one meaning accounts" in paragraphs[2]


def test_a_group_name_is_escaped(open_page, many_group_comparison):
    page = open_page(render_finding_page(many_group_comparison))
    assert SPECIAL_TEXT in read_column(page.locator("table").first, "shelf") and not page.locator("blink").count()
    assert page.evaluate("document.images[0].naturalWidth") > 0
    assert f"\n'{SPECIAL_TEXT}\t" in download_file(page, page.get_by_text("Save table").first).decode()


def test_a_fragment_needs_no_script_and_styles_nothing_else(open_page, scan):
    notebook = "<meta charset=utf-8><div id=host><h4>a</h4><mark>b</mark><table><tr><td class=number>c</table></div>"
    get_host_styles = """[...document.querySelectorAll("body, #host *")].map((element) => {
        const { font, color, background, margin, padding, border, textAlign, maxWidth } = getComputedStyle(element);
        return [font, color, background, margin, padding, border, textAlign, maxWidth];
    })"""
    fragment = render_finding_fragment(scan)
    assert "<script" not in fragment
    page = open_page(notebook + fragment)
    assert page.evaluate(get_host_styles) == open_page(notebook).evaluate(get_host_styles)
    expect(page.locator(".wordbreadth > .scrollable td", has_text="river").first).to_be_visible()


def test_the_trend_figure_draws_the_fit(trend):
    periods = build_finding_table(trend)
    weights = periods["effective_documents"] ** 0.5
    slope, intercept = np.polyfit(periods["time"], np.log(periods["spread"]), 1, w=weights)
    spread_axes, frequency_axes, share_axes, _ = draw_finding(trend).axes
    times, fitted_spreads = spread_axes.lines[1].get_data()
    assert fitted_spreads == pytest.approx(np.exp(intercept + slope * times))
    assert fitted_spreads[-1] / fitted_spreads[0] == pytest.approx(trend.effect)
    assert spread_axes.lines[0].get_ydata() == pytest.approx(periods["spread"])
    assert frequency_axes.lines[0].get_ydata() == pytest.approx(periods["per_million"])
    heights = np.abs([[bar.get_height() for bar in bars] for bars in share_axes.containers])
    assert heights == pytest.approx(np.array([meaning["shares"] for meaning in trend.reasons[0]["meanings"]]))


def test_a_figure_renders_without_pyplot_and_keeps_its_fonts(trend, tmp_path):
    japanese_trend = copy.deepcopy(trend)
    japanese_trend.x = japanese_trend.y = "山"
    japanese_trend.group_summaries[0].name = "明治"
    write_findings(tmp_path / "finding.json", [japanese_trend])
    script = """
import pathlib, sys, warnings
from wordbreadth.analysis.findings import read_findings
from wordbreadth.api.results import TrendResult
warnings.filterwarnings("error", "Glyph")
figure = TrendResult.from_finding(read_findings(pathlib.Path("finding.json"))[0]).plot()
figure.savefig("figure.pdf")
assert figure._repr_png_().startswith(b"\\x89PNG") and "matplotlib.pyplot" not in sys.modules
"""
    run_command(sys.executable, "-c", script, cwd=tmp_path)
    assert "明治" in pypdfium2.PdfDocument(tmp_path / "figure.pdf")[0].get_textpage().get_text_range()


def test_methods_describe_the_design(trend, comparison, scan):
    paragraphs = [format_study_methods([finding]) for finding in (trend, comparison, scan)]
    expected_presence = {
        "mean cosine distance": [True, True, True],
        "straight line": [True, False, False],
        "Householder": [False, True, False],
        "median word": [False, False, True],
        "false discovery": [False, False, True],
        "SemCor": [False, False, False],
    }
    assert {phrase: [phrase in text for text in paragraphs] for phrase in expected_presence} == expected_presence

    model = replace(trend.method.model, name="FacebookAI/roberta-base", lens="english")
    paragraphs.append(format_study_methods([replace(trend, method=replace(trend.method, model=model))]))
    assert "SemCor" in paragraphs[-1] and "Liu et al." in paragraphs[-1]
    for paragraph in paragraphs:
        cited_years = set(re.findall(r"[a-z.] (\d{4})[);]", paragraph))
        reference_years = {re.search(r"\((\d{4})\)", reference)[1] for reference in list_references([paragraph])}
        assert cited_years and cited_years == reference_years


def test_a_run_with_only_a_study_that_has_no_verdict(open_page, tmp_path, finished_project, trend):
    finding = create_finding_without_verdict(TrendFinding, trend, "zebra", "zebra")
    page = open_page(write_run_report(tmp_path, finished_project, [("study", [finding])], with_ranking=False))
    expect(page.locator(".verdict")).to_have_text("No verdict: 'zebra' is absent.")
    assert "Ranking" not in page.locator("main").text_content()


def test_the_page_and_figures_of_long_lists_are_small(open_page, tmp_path, finished_project, pair, scan):
    pairs = [replace(pair, x=f"bank{index}", concordance={}, alignment=None) for index in range(300)]
    adjust_pair_family(pairs)
    short_scan = replace(scan, leading_findings=[])
    contrasts = [
        replace(contrast, word=f"{contrast.word}{index}")
        for index in range(3000 // len(scan.word_contrasts))
        for contrast in scan.word_contrasts
    ]
    scans = [replace(short_scan, word_contrasts=contrasts), *[short_scan] * 4]
    families = [("named", pairs), *(("scan", [finding]) for finding in scans)]
    path = write_run_report(tmp_path, finished_project, families)
    assert path.stat().st_size < 6e6
    assert all(max(Image.open(figure_path).size) < 2500 for figure_path in path.parent.glob("figures/*.png"))
    table = open_page(path).locator(".searchable[data-title^=Pairs]")
    table.get_by_label("Find a word").fill("bank299")
    table.locator("td > button").click()
    expect(table.locator(".expanded")).to_contain_text("bank299")
    expect(table.locator(".expanded mark").first).to_be_visible()
