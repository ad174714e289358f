"""Draws docs/performance.svg from the times that the scan suite last measured."""

import json

from matplotlib import rc_context
from matplotlib.figure import Figure

from harness import DATA, ROOT

if __name__ == "__main__":
    times = json.loads((DATA / "scan.json").read_text())
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "0", "font.size": 9}):
        figure = Figure(figsize=(9, 2.1), layout="constrained")
        for axes, (query, took) in zip(figure.subplots(1, len(times), sharey=True), times.items(), strict=True):
            names = list(took)[::-1]
            colours = ["tab:orange" if name == "iter_expand" else "lightsteelblue" for name in names]
            axes.bar_label(
                axes.barh(names, [took[name] * 1000 for name in names], color=colours), fmt="%.0f", padding=2
            )
            axes.set(title=f"{query} (ms)", xticks=[], xmargin=0.25)
            axes.spines[["top", "right", "bottom"]].set_visible(False)
        figure.savefig(ROOT / "docs" / "performance.svg", metadata={"Date": None, "Creator": None})
