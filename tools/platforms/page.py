"""Builds dist/iter-expand.html: DuckDB-Wasm, the extension, the explorer and the SQL pane in one file."""

import base64
import gzip
import io
import json
import os
import tarfile
from pathlib import Path

from build_extension import write_whole
from iter_expand._study.choices import Rules
from iter_expand._study.embedded import rules_in_words
from iter_expand._study.page import SCRIPTS, page, script_tags
from platforms.installing import ROOT, conda, run
from platforms.wasm import build_extension

SOURCE = ROOT / "page"
MODULES = SOURCE / "node_modules"
PAGE = ROOT / "dist" / "iter-expand.html"
MOST_BYTES = 20_000_000
# Scripts come only from the file itself, and nothing can be asked of any server.
POLICY = "script-src 'unsafe-inline' 'wasm-unsafe-eval'; worker-src blob:; connect-src blob:; form-action 'none'"


def bundle() -> str:
    node = {"PATH": os.pathsep.join([str(conda("node", "nodejs=22") / "bin"), os.environ["PATH"]])}
    run("npm", "ci", "--ignore-scripts", "--prefix", SOURCE, environment=node)
    options = ["--bundle", "--minify", "--format=iife", "--legal-comments=eof"]
    return run(MODULES / ".bin" / "esbuild", SOURCE / "src" / "main.js", *options, environment=node)


def licences() -> str:
    """Of the packages that the page holds, as their terms ask."""
    locked = json.loads((SOURCE / "package-lock.json").read_text())["packages"]
    names = [f"{path.rpartition('node_modules/')[2]} ({own.get('license')})" for path, own in locked.items() if path]
    return f"<!-- With Apache ECharts (Apache-2.0), and built from {', '.join(names)}. -->"


def sample() -> bytes:
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w") as archive:
        for file in sorted((ROOT / "examples" / "sample").iterdir()):
            member = tarfile.TarInfo(file.name)
            member.size = file.stat().st_size
            archive.addfile(member, io.BytesIO(file.read_bytes()))
    return content.getvalue()


def report_template() -> str:
    """The page that "Save the report" fills in."""
    scripts = f'<script id="data" type="application/json">@@DATA@@</script>\n{script_tags([*SCRIPTS, "embedded.js"])}'
    return page("@@TITLE@@", "@@HEADER@@", scripts)


def build_page(extension: Path) -> Path:
    script = bundle()
    duckdb = MODULES / "@duckdb" / "duckdb-wasm" / "dist"
    packed = {
        "duckdb": (duckdb / "duckdb-base.wasm").read_bytes(),
        "worker": (duckdb / "duckdb-browser-base.worker.js").read_bytes(),
        "extension": extension.read_bytes(),
        "report": report_template().encode(),
        "sample": sample(),
    }
    tags = [f'<script id="rules" type="application/json">{json.dumps(rules_in_words(Rules()))}</script>']
    for name, content in packed.items():
        text = base64.b64encode(gzip.compress(content, mtime=0)).decode()
        tags.append(f'<script id="packed-{name}" type="text/plain">{text}</script>')
    tags += [script_tags(SCRIPTS), f"<script>{script}</script>", licences()]
    header = f"<style>{(SOURCE / 'page.css').read_text()}</style>" + (SOURCE / "header.html").read_text()
    whole = page("iter_expand", header, "\n".join(tags), POLICY).encode()
    if len(whole) > MOST_BYTES:
        raise SystemExit(f"the page has {len(whole)} bytes, past the limit of {MOST_BYTES}")
    write_whole(PAGE, whole)
    return PAGE


if __name__ == "__main__":
    print(build_page(build_extension()))
