"""`nested_expand` on small files with very many keys. Its cost must follow the size of the file."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from harness import Result, cached, megabytes, race_queries, shell_peak, slower


def lines(name: str, records: Iterable[object]) -> Path:
    return cached(name, lambda path: path.write_text("".join(json.dumps(record) + "\n" for record in records)))


def reports(folder: Path) -> None:
    """Like Lighthouse's: audits whose details have keys of their own, beside other wide objects."""
    folder.mkdir()
    for copy in range(20):
        audits = {
            f"audit-{copy}-{audit}": {
                "score": audit / 150,
                "description": "text " * 60,
                "details": {"items": [{f"key{audit % 40}": item, "url": "u" * 80} for item in range(12)]},
            }
            for audit in range(150)
        }
        nodes = {f"node-{copy}-{node}": dict.fromkeys(["top", "left", "width", "height"], node) for node in range(200)}
        (folder / f"{copy}.json").write_text(json.dumps({"audits": audits, "nodes": nodes}, indent=2))


def run() -> Iterator[Result]:
    for scale in (1, 10):
        fields = lines(f"wide-fields-{scale}.jsonl", [{"m": {"a": {f"f{n}": n for n in range(8000)}}}] * scale)
        sparse = lines(f"wide-sparse-{scale}.jsonl", ({"e": [{f"k{n % 3000}": 1}]} for n in range(30_000 * scale)))
        keys = lines(
            f"wide-keys-{scale}.jsonl",
            ({"m": {f"a{n}": {f"k{n}-{key}": 1 for key in range(1000)}}} for n in range(1000 * scale)),
        )
        limited = f"FROM nested_expand('{sparse}', 'e') LIMIT 5"
        for what, query in {
            "`DESCRIBE` of 8,000 fields below `*`": f"DESCRIBE FROM nested_expand('{fields}', 'm.*')",
            "`LIMIT 5` with 3,000 distinct keys": limited,
            "A million distinct keys below `*.*`": f"SELECT count(*) FROM nested_expand('{keys}', 'm.*.*')",
        }.items():
            yield megabytes(f"{what}, at {scale} times the size", shell_peak(query), 400)
        took = race_queries({"ours": limited, "theirs": f"FROM read_json('{sparse}') LIMIT 5"}, 3)
        yield slower("Time of that `LIMIT 5` over `read_json`", took["ours"], took["theirs"], 5)
    folder = cached("wide-reports", reports)
    extracted = (
        f"SELECT unnest(json_extract(content, '$.audits.*.score')::DOUBLE[]) AS score FROM read_text('{folder}/*')"
    )
    took = race_queries(
        {
            "ours": f"SELECT sum(score) FROM nested_expand('{folder}', 'audits.*')",
            "theirs": f"SELECT sum(score) FROM ({extracted})",
        }
    )
    yield slower("Time of one column of 20 reports over `json_extract`", took["ours"], took["theirs"], 2)
