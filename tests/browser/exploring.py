"""What the tests of the report and of the browser page share."""

from iter_expand._study.printed import shown
from support import records

HOSTILE = "<img src=x onerror=alert(1)> {a|b} $title $& '"


def settled(page):
    page.wait_for_selector("body:not([aria-busy])", timeout=120_000)
    return page


def choose(page, locator):
    page.locator(locator).first.click()
    return settled(page)


def assert_each_box_gives_what_is_shown(page, db):
    """Every table against its own query, cell by cell; and the heat map against its query's winners."""
    page.evaluate("document.querySelectorAll('#explorer .rows button:not([hidden])').forEach((own) => own.click())")
    answers = page.evaluate(
        """() => [...document.querySelectorAll('.answer')].filter((own) => own.querySelector('pre')).map((own) => ({
            query: own.querySelector('pre').textContent,
            columns: [...own.querySelectorAll('th')].map((heading) => heading.dataset.column),
            rows: [...own.querySelectorAll('tbody tr')].map((row) => [...row.cells].map((cell) => cell.textContent)),
        }))"""
    )
    assert len(answers) >= 5
    for answer in answers:
        expected = records(db, answer["query"])
        assert len(answer["rows"]) == len(expected), answer["query"]
        for cells, row in zip(answer["rows"], expected, strict=True):
            for column, cell in zip(answer["columns"], cells, strict=True):
                assert_shows(cell, row[column], column)
    winners = records(db, page.locator("#overview pre").text_content())
    squares = page.locator("#heatmap a").evaluate_all(
        "all => all.map((own) => [own.firstChild.textContent, own.title])"
    )
    for (sign, title), row in zip(squares, winners, strict=True):
        assert sign == (row["letter"] or "") + row["sign"] and title.endswith(row["contest"])
    for query in page.locator("#cell > details pre, #run > details pre").all_text_contents():
        assert records(db, query), query


def assert_shows(cell, value, column):
    if isinstance(value, float):
        assert abs(float(cell) - value) <= 6e-3 * abs(value), (column, cell, shown(value))
    elif isinstance(value, bool):
        assert cell == ("yes" if value else "")
    elif column != "metric":
        assert cell.endswith(str(value)) if value else cell in ("", "0", "none ran"), (column, cell, value)
