"""What a caption or a table's notes must say besides what is drawn, so that they are true."""

from collections.abc import Collection

from iter_expand._core.losses import accepted_in_words
from iter_expand._core.output import counted, sentence
from iter_expand._core.source import Source
from iter_expand._study.choices import EQUAL_PROGRESS
from iter_expand._study.study import Study


def of_source(source: Source) -> list[str]:
    said = [f"Only the runs where {' '.join(source.condition.split())}."] if source.condition else []
    if source.include_negative:
        said.append("Runs with a negative timer are included.")
    return said + [sentence(doubt) for doubt in accepted_in_words(source)]


def of_resizes(study: Study) -> list[str]:
    """For what shows a metric of resizes."""
    said = []
    if study.choices.rules.drop_outliers:
        count = len(study.shown("SELECT cell, variant FROM {outliers}"))
        said.append(f"Outliers are dropped: {counted(count, 'value')} with a robust score above 3.5.")
    if study.choices.uses(EQUAL_PROGRESS):
        said += horizon(study)
    return said + study.too_few()


def horizon(study: Study) -> list[str]:
    counts = [row[2] for row in study.shown("SELECT cell, variant, most_async_iters FROM {equal_progress}")]
    if not counts:
        return []
    span = f"{min(counts):g}" + (f" to {max(counts):g}" if max(counts) > min(counts) else "")
    among = "variant shown" if study.choices.variants else "variant"
    return [
        f"Equal progress is the resize and {span} iterations, "
        f"the most that any {among} of the cell ran in the background.",
        *of_iterations(study),
    ]


def of_iterations(study: Study) -> list[str]:
    skipped = study.choices.rules.skip_iters
    return [f"Without each group's first {counted(skipped, 'iteration')}."] if skipped else []


def of_cells(study: Study, drawn: Collection[str], reason: str = "") -> list[str]:
    """If some of the cells that were asked for are not drawn."""
    count = len(set(drawn) & set(study.cells))
    if count == len(study.cells):
        return []
    return [f"These are {count} of {len(study.cells)} cells{'; ' + reason if reason else ''}."]


def shared_words(study: Study) -> str:
    """What all variants have, and their names leave out."""
    words = study.all_variants[0].shared_words if study.all_variants and not study.needs_full_names else ""
    return f"All variants: {words}" if words else ""


def unsaid_words(study: Study) -> list[str]:
    """Where variants differ in more than their names say."""
    shortened = [variant for variant in study.variants.values() if variant.unsaid_words]
    if study.needs_full_names or not shortened:
        return []
    return ["In full: " + "; ".join(f"{study.name(variant)} is {variant.full_name}" for variant in shortened) + "."]
