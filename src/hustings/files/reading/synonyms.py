"""Other names that people commonly give to a column. They mean the same in every table."""

from hustings.files.reading.own import column_key

_PARTY_WORDS = {
    "dem": ("dem", "d", "dems", "democrat", "democrats", "democratic"),
    "rep": ("rep", "r", "reps", "republican", "republicans", "gop"),
}
_BY_PARTY = {
    "share": ("share", "vote share", "two party share", "2 party share"),
    "votes": ("votes", "vote count", "total votes"),
    "name": ("name", "candidate", "nominee"),
    "spent": ("spent", "spend", "spending"),
    "receipts": ("receipts", "raised"),
    "win_prob": ("win prob", "win probability", "prob", "probability", "chance"),
}
_SYNONYMS: dict[str, tuple[str, ...]] = {
    "district": ("congressional district", "house district", "district name", "cd", "dist"),
    "year": ("election year",),
    "party": ("party name", "political party", "party affiliation", "affiliation"),
    "office": ("office type", "office name"),
    "winner": ("winning party", "winner party"),
    "pollster": ("firm", "polling firm", "pollster name", "poll source"),
    "start_date": ("start", "field start", "date start", "begin date", "first day"),
    "end_date": ("end", "field end", "date end", "last day"),
    "published": ("publish date", "publication date", "release date", "released"),
    "sample_size": ("n", "sample", "respondents"),
    "population": ("pop", "sample type", "voter type", "universe"),
    "subpopulation": ("subpop", "subgroup", "subsample", "crosstab", "demographic"),
    "se": ("std error", "standard error", "std err"),
    "sd": ("std dev", "standard deviation"),
} | {
    f"{side}_{ours}": tuple(
        name for word in words for end in ends for name in (f"{word} {end}", f"{end} {word}")
    )
    for side, words in _PARTY_WORDS.items()
    for ours, ends in _BY_PARTY.items()
}
_BY_KEY = {column_key(name): others for name, others in _SYNONYMS.items()}


def with_synonyms(names: tuple[str, ...]) -> list[str]:
    """``names``, and then the other names of each."""
    return [*names, *(other for name in names for other in _BY_KEY.get(column_key(name), ()))]
