"""Messages in the words of the command line: flags in place of options, and paths as the user wrote them."""

import os
import re
from collections.abc import Mapping

from iter_expand._core.system import with_slashes

OPTIONS = "ignore_errors|repair|running|include_negative|force|live"


def in_shell_terms(message: str, originals: Mapping[str, str]) -> str:
    """`originals` gives what each temporary copy was made from."""
    message = re.sub(rf"\b({OPTIONS})(?: := true|=True)", lambda option: "--" + option[1].replace("_", "-"), message)
    message = re.sub(r"higher_is_better(?: := true|=True) or false", "--higher-is-better or --lower-is-better", message)
    message = re.sub(r"\bdialect(?: := |=)'C' or 'D'", "--dialect C or D", message)
    message = re.sub(r"\bdead(?: := |=)'([^']*)'", r"--dead \1", message)
    message = re.sub(r"\baccept(?: := |=)\['(\w+)'\]", r"--accept \1", message)
    message = message.replace("check_runs lists", "`iter-expand check` lists")
    message = re.sub(r"\bcheck_runs\(.*\)\.", "`iter-expand check`.", message)
    message = (
        message.replace("panel=N", "--panel")
        .replace("run=ID", "--run ID")
        .replace("bench_expand", "`iter-expand compare`")
    )
    for copy, original in originals.items():
        message = message.replace(copy, original)
    here = with_slashes(os.getcwd())
    return message if here.endswith("/") else message.replace(f"{here}/", "")
