"""The figures that Tausanovitch and Warshaw (2016) print, and what stands in for their data."""

from typing import NamedTuple

from hustings.validation.evaluation import NOMINATE, OC, PARTY


class Row(NamedTuple):
    """One row of Tables 2 to 5: percentages, and the number of legislator-sessions."""

    measure: str
    pcp: float
    pcp_party: float
    improvement: float
    n: int


CF, TWITTER, EXPERTS, SURVEY = "CF-Score", "Twitter", "Experts", "Aldrich-McKelvey"
NPAT, STATE, NOKKEN_POOLE = "NPAT", "State legislature", "Nokken-Poole"
OUR_NOKKEN_POOLE = "Nokken-Poole, ours"

TABLES = {
    2: (
        Row(PARTY, 91.7, 91.7, 0, 3094),
        Row(CF, 91.8, 91.7, 1.1, 2605),
        Row(TWITTER, 92.4, 91.8, 7.8, 147),
        Row(EXPERTS, 93.4, 92.9, 7.6, 148),
        Row(SURVEY, 91.7, 90.9, 8.4, 429),
        Row(NOMINATE, 92.9, 91.7, 14.6, 3094),
        Row(OC, 93.3, 91.7, 18.4, 3094),
    ),
    3: (
        Row(PARTY, 92.4, 92.4, 0, 461),
        Row(NPAT, 93.9, 93.4, 7.3, 39),
        Row(STATE, 94.2, 93.6, 9.3, 110),
        Row(CF, 92.7, 92.4, 3.5, 327),
        Row(EXPERTS, 92.5, 92.1, 5.2, 44),
        Row(SURVEY, 92.7, 92.6, 1.4, 260),
    ),
    4: (
        Row(PARTY, 89.7, 89.7, 0, 723),
        Row(CF, 88.9, 89.0, -1.5, 573),
        Row(TWITTER, 89.4, 88.6, 6.4, 66),
        Row(SURVEY, 90.3, 88.9, 12.4, 91),
        Row(NOMINATE, 91.4, 89.7, 17.0, 723),
        Row(OC, 91.6, 89.7, 18.8, 723),
    ),
    5: (
        Row(PARTY, 92.5, 92.5, 0, 100),
        Row(STATE, 97.3, 96.4, 24.4, 10),
        Row(CF, 92.9, 92.1, 9.7, 75),
        Row(SURVEY, 93.8, 92.2, 20.3, 48),
    ),
}

# Tables 6 (Democrats) and 7: the standard errors of DW-NOMINATE, the presidential vote, their
# product and the constant. The copy of the paper at hand has lost the coefficients.
STANDARD_ERRORS = {
    "D": {
        NOKKEN_POOLE: (0.012, 0.013, 0.009, 0.012),
        CF: (0.017, 0.018, 0.013, 0.017),
        TWITTER: (0.112, 0.114, 0.081, 0.133),
        SURVEY: (0.074, 0.076, 0.057, 0.079),
        EXPERTS: (0.097, 0.112, 0.078, 0.106),
    },
    "R": {
        NOKKEN_POOLE: (0.014, 0.017, 0.016, 0.015),
        CF: (0.012, 0.015, 0.014, 0.013),
        TWITTER: (0.108, 0.254, 0.182, 0.119),
        SURVEY: (0.065, 0.084, 0.074, 0.068),
        EXPERTS: (0.158, 0.188, 0.177, 0.132),
    },
}

MISSING = "missing: no data at hand"
CONTEMPORANEOUS_DATA = {
    PARTY: "the paper's",
    NOMINATE: "the paper's",
    OC: "our fit",
    NOKKEN_POOLE: "stand-in: Voteview's current scores",
    OUR_NOKKEN_POOLE: "our fit, in one dimension",
    CF: "stand-in: career CFscores of members who ran in 2016 or later",
    TWITTER: "stand-in: Barberá's 2015 scores, on the 112th Congress",
    SURVEY: "stand-in: Hassell, Heseltine and Reuning's 2012 scores, on the 112th Congress",
}
PROSPECTIVE_DATA = {
    PARTY: "the paper's",
    NOMINATE: "the paper's",
    OC: "our fit",
    SURVEY: "stand-in: voters' raw ratings of 2010 and 2012",
    CF: "stand-in: our fit to PAC gifts by election day 2016, on the 115th Congress",
    STATE: "stand-in: Shor and McCarty's 2018 scores, on the 116th and 117th Congresses",
}
