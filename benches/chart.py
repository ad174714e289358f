"""Draws docs/performance.svg and prints the table of docs/performance.md, from the times of the last race."""

import json
import statistics

from matplotlib import rc_context
from matplotlib.figure import Figure

from harness import DATA, ROOT, seconds
from race import OLDER, OLDER_PORTABLE, OLDER_SQL, OURS, PORTABLE, QUERIES, SQL

Times = dict[str, dict[str, dict[str, float]]]
RIVALS = {SQL: ("o", "tab:orange"), "polars": ("s", "tab:blue"), "flat Parquet": ("^", "grey")}


def speeds(took: dict[str, dict[str, float]], rival: str, file: str = OURS) -> dict[str, float]:
    return {query: own[rival] / own[file] for query, own in took.items() if rival in own}


def draw(times: Times) -> Figure:
    figure = Figure(figsize=(8, 3.2), layout="constrained")
    for axes, (length, took) in zip(figure.subplots(1, 2, sharex=True, sharey=True), times.items(), strict=True):
        for rival, (marker, colour) in RIVALS.items():
            own = speeds(took, rival)
            axes.plot(list(own.values()), list(own), marker, color=colour, label=f"against {rival}")
        axes.axvline(1, color="black", linewidth=0.8)
        axes.set(title=f"{length} runs", xscale="log", xlabel="Speed of iter_expand; left of 1x is a loss")
        axes.xaxis.set_major_formatter("{x:g}x")
        axes.grid(axis="y", color="0.9")
        axes.set_ylim(len(QUERIES) - 0.5, -0.5)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=3, frameon=False)
    return figure


def print_table(times: Times) -> None:
    def row(*cells: str) -> None:
        print("|", " | ".join(cells), "|")

    def shown(speed: float) -> str:
        return f"**{speed:.2f}**" if speed < 1 else f"{speed:.{int(speed < 10)}f}"

    row("Runs", "Speed against", *QUERIES, "Geometric mean")
    row("---", "---", *["--:"] * (len(QUERIES) + 1))
    for length, took in times.items():
        lines = {rival: speeds(took, rival) for rival in RIVALS}
        lines[f"{SQL}, with {PORTABLE}"] = speeds(took, SQL, PORTABLE)
        lines[f"the same in DuckDB {OLDER}"] = speeds(took, OLDER_SQL, OLDER_PORTABLE)
        for rival, own in lines.items():
            cells = [shown(own[query]) if query in own else "" for query in QUERIES]
            row(length, rival, *cells, shown(statistics.geometric_mean(own.values())))
        row(length, "*our time*", *(seconds(own[OURS]) for own in took.values()), "")


if __name__ == "__main__":
    measured = json.loads((DATA / "race.json").read_text())
    print_table(measured)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "0", "font.size": 9}):
        draw(measured).savefig(ROOT / "docs" / "performance.svg", metadata={"Date": None, "Creator": None})
