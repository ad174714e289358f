"""Imports examples/superset into a real Superset, and checks each chart's numbers on a published file and live."""

import argparse
import io
import json
import math
import shutil
import signal
import subprocess
import sys
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import Any

import iter_expand
import make_sample
from superset_server import Superset, running

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
# The sample's variants, in the order in which it is made.
NAMES = ["Merge all-to-all ADR 75%", "Merge all-to-all", "Merge p2p", "Baseline all-to-all"]
LIVE = {"config": {"allow_unsigned_extensions": True}, "preload_extensions": [f"'{iter_expand.extension_path()}'"]}
Medians = dict[tuple[str, str], float]


def publish(source: Path, output: Path, *flags: str) -> Path:
    subprocess.run([sys.executable, "-m", "iter_expand", "publish", source, output, *flags], check=True)
    return output


def import_dashboard(superset: Superset, published: Path) -> None:
    with zipfile.ZipFile(bundle := io.BytesIO(), "w") as archive:
        for path in (EXAMPLES / "superset").rglob("*.yaml"):
            content = path.read_text().replace("/path/to/campaign.duckdb", str(published))
            archive.writestr(str(path.relative_to(EXAMPLES)), content)
    superset.call("POST", "dashboard/import/", files={"formData": ("superset.zip", bundle.getvalue())})


def connect_to(superset: Superset, published: Path, **arguments: object) -> None:
    [database] = superset.call("GET", "database/")["ids"]
    extra = json.dumps({"engine_params": {"connect_args": {"read_only": True, **arguments}}})
    superset.call("PUT", f"database/{database}", json={"sqlalchemy_uri": f"duckdb:///{published}", "extra": extra})


def chart_rows(superset: Superset) -> dict[str, list[dict[str, Any]]]:
    """By title. Each query is made from the chart's stored settings."""
    rows = {}
    for chart in superset.call("GET", "dashboard/proteo/charts")["result"]:
        form = chart["form_data"]
        query = {
            "columns": form.get("all_columns") or [form["x_axis"], *form["groupby"]],
            "metrics": form.get("metrics"),
            "extras": {"where": " AND ".join(own["sqlExpression"] for own in form.get("adhoc_filters", []))},
        }
        dataset = {"id": int(form["datasource"].partition("__")[0]), "type": "table"}
        answer = superset.call("POST", "chart/data", json={"datasource": dataset, "queries": [query], "force": True})
        rows[chart["slice_name"]] = answer["result"][0]["data"]
    return rows


def planted() -> tuple[Medians, Medians]:
    """Resize times and slowdowns by cell and variant, from the runs that the sample was written from."""
    times, slowdowns = (defaultdict[tuple[str, str], list[float]](list) for _ in range(2))
    for set_id, runs in enumerate(make_sample.sets()):
        for run in runs:
            for group, seconds in enumerate(run["T_Malleability"]):
                key = "{}→{}".format(*run["Groups"][group:]), NAMES[set_id % len(NAMES)]
                iterations, planned = run["T_iter"][group], run["Iters"][group]
                times[key].append(seconds)
                slowdowns[key] += [during / median(iterations[:planned]) for during in iterations[planned:]]
    resizes, during = ({key: median(own) for key, own in values.items() if own} for values in (times, slowdowns))
    return resizes, during


def require(is_right: bool, what: str, found: object) -> None:
    if not is_right:
        raise SystemExit(f"wrong {what}: {found}")


def check_bars(what: str, rows: Iterable[dict[str, Any]], value: str, expected: Medians) -> None:
    found = {(row["cell"], row["variant_name"]): row[value] for row in rows}
    is_right = found.keys() == expected.keys() and all(math.isclose(found[key], expected[key]) for key in found)
    require(is_right, what, found)


def check_findings(charts: dict[str, list[dict[str, Any]]], **expected: int) -> None:
    found = {row["finding"]: row["n"] for row in charts["Findings"]}
    require(found == expected, "findings", found)


def check_sample(superset: Superset) -> None:
    charts, (times, slowdowns) = chart_rows(superset), planted()
    check_bars("resize times", charts["Resize time by variant"], "seconds", times)
    check_bars("slowdowns", charts["Slowdown during a resize"], "slowdown", slowdowns)
    # The two blocking Merge variants were made alike and ahead of the rest. They tie, and the lower median is chosen.
    winners = charts["Winners by cell"]
    alike = NAMES[1:3]
    expected: Medians = {}
    for cell in {cell for cell, _ in times}:
        seconds, name = min((times[cell, name], name) for name in alike)
        expected[cell, name] = seconds
    check_bars("winners", winners, "median", expected)
    are_tied = all(row["n"] == 8 and {row["variant_name"], row["tied_with"]} == set(alike) for row in winners)
    require(are_tied, "ties", winners)
    check_findings(charts, runs=96)


def check(superset: Superset, folder: Path) -> None:
    sample = publish(EXAMPLES / "sample", folder / "sample.duckdb")
    import_dashboard(superset, sample)
    check_sample(superset)
    print("Published file: all four charts are right")

    connect_to(superset, publish(EXAMPLES / "sample", folder / "live.duckdb", "--live"), **LIVE)
    check_sample(superset)
    print("Live views: all four charts are right")

    damaged = Path(shutil.copytree(EXAMPLES / "sample", folder / "damaged"))
    (damaged / "R11_G1NP2ID0.out").unlink()
    connect_to(superset, publish(damaged, folder / "damaged.duckdb", "--ignore-errors"))
    check_findings(chart_rows(superset), runs=96, missing_group_file=8, missing_variant=1)
    print("A damaged campaign: its findings are shown")
    connect_to(superset, sample)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--serve", action="store_true", help="then keep serving the dashboard, until Ctrl-C")
    is_serving = parser.parse_args().serve
    with tempfile.TemporaryDirectory() as home, running(Path(home)) as server:
        check(server, Path(home))
        if is_serving:
            print(f"{server.address}/superset/dashboard/proteo/ as admin, password {server.password}", flush=True)
            with suppress(KeyboardInterrupt):
                signal.pause()
