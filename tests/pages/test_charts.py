import math
from xml.etree.ElementTree import fromstring

import pytest

from prowess.charts import MAX_POINTS, Series, histogram, line_chart
from prowess.charts.axes import date_axis, number_axis
from prowess.model.times import to_seconds


def test_points_fall_where_the_axes_say():
    line = Series("", [0, 5, 10], [0, 1, 4], markers=True)
    chart = fromstring(line_chart([line], title="t", y_range=(0, 4)))
    assert [(dot.get("cx"), dot.get("cy")) for dot in chart.iter("circle")] == [
        ("0.00%", "100.00%"),
        ("50.00%", "75.00%"),
        ("100.00%", "0.00%"),
    ]
    assert chart.find(".//path").get("d") == "M0,2000 1000,1500 2000,0"
    assert {text.text: text.get("y") for text in chart.findall(".//text[@class='y']")}["1.0"] == "75.0%"


def test_two_games_have_no_ticks_between_them():
    chart = fromstring(line_chart([Series("", [1, 2], [1516, 1499])], title="t"))
    assert [text.text for text in chart.iter("text") if text.get("class") != "y"] == ["1", "2"]


def test_a_long_line_is_thinned_but_keeps_its_peak():
    values = [math.sin(x) for x in range(50_000)]
    values[31_415] = 10
    chart = fromstring(line_chart([Series("", range(50_000), values)], title="t", y_range=(-10, 10)))
    points = chart.find(".//path").get("d").split()
    assert len(points) <= MAX_POINTS + 2
    assert "1257,0" in points


@pytest.mark.parametrize("values", [[5], [5, 5], [1e15, 1e15], [1, math.nan, 2], [-1e-12, 1e-12]])
@pytest.mark.parametrize("dates", [False, True])
def test_degenerate_lines_are_drawn(values, dates):
    chart = line_chart([Series("", [0] * len(values), values)], title="t", dates=dates)
    assert "nan" not in chart
    assert fromstring(chart).find(".//path") is not None


def test_nothing_to_draw_gives_no_figure():
    assert line_chart([Series("a", [1], [math.nan])], title="t") == histogram([], title="t") == ""


def test_labels_stay_text():
    text = '"><b>&'
    labels = dict.fromkeys(["title", "x_label", "y_label"], text)
    for chart in (
        line_chart([Series(text, [1, 2], [1, 2])], x_ticks=[(1, text)], **labels),
        histogram([(0, 1, 3)], mark=(0.5, text), **labels),
    ):
        assert fromstring(chart).find(".//b") is None
        assert fromstring(chart).find("svg").get("aria-label") == text


def test_bars_are_as_tall_as_their_counts():
    short, tall = fromstring(histogram([(0, 10, 1), (10, 20, 3)], title="t")).iter("rect")
    assert float(tall.get("height")[:-1]) == pytest.approx(3 * float(short.get("height")[:-1]), abs=0.02)


def test_numbers_are_labelled_roundly():
    assert [label for _, label in number_axis(1433, 1710).ticks] == [
        "1450",
        "1500",
        "1550",
        "1600",
        "1650",
        "1700",
    ]
    assert [label for _, label in number_axis(1, 3, whole=True).ticks] == ["1", "2", "3"]


@pytest.mark.parametrize(
    ("first", "last", "labels"),
    [
        ("1872-11-30", "2024-06-01", ["1900", "1950", "2000"]),
        ("2023-10-15", "2024-02-20", ["Nov", "Dec", "2024", "Feb"]),
        ("2024-02-27", "2024-03-02", ["27 Feb", "28 Feb", "29 Feb", "1 Mar", "2 Mar"]),
        ("2024-03-02T18:30", "2024-03-02T21:10", ["19:00", "20:00", "21:00"]),
    ],
)
def test_dates_are_labelled_by_the_calendar(first, last, labels):
    assert [label for _, label in date_axis(to_seconds(first), to_seconds(last)).ticks] == labels
