"""A variant as figures and tables show it. The engine decides its names and its look."""

from typing import NamedTuple


class Look(NamedTuple):
    colour: str
    # By matplotlib's names, as is how much of the marker is filled.
    marker: str
    fill: str = "full"


class Variant(NamedTuple):
    """The fields are columns of the report's card `variants`."""

    variant: str
    variant_name: str
    full_name: str
    # What its name leaves out: the words that all variants of the campaign have, and any others.
    shared_words: str
    unsaid_words: str
    colour: str
    marker: str
    fill: str
    baseline_rank: int
    has_codes: bool

    def is_called(self, name: str) -> bool:
        return name.casefold() in (self.variant.casefold(), self.variant_name.casefold(), self.full_name.casefold())

    def look(self) -> Look:
        return Look(self.colour, self.marker, self.fill)
