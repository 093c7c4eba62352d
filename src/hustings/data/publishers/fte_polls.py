"""FiveThirtyEight's polls: races for each office, the generic ballot and presidential approval."""

from functools import partial

from hustings.core.offices import GOVERNOR, OFFICES, SENATE
from hustings.data.cache.entry import Entry, github
from hustings.data.publishers import approval
from hustings.files.elections.polls import read_polls

_CREDIT = "FiveThirtyEight / ABC News"
_TERMS = "CC BY 4.0"
_read = partial(read_polls, origin="FiveThirtyEight")

FINAL_WEEKS = Entry(
    name="polls-final-weeks",
    url=github(
        "fivethirtyeight/data",
        "fcf572c4fba05a42f1f34f415bd5e6dc389efd68",
        "pollster-ratings/2023/raw-polls.csv",
    ),
    path="elections/fte-polls/raw-polls.csv",
    sha256="f637423f4b17ad7f4506c5fc3884056e6b32fcbc97e67291c4b078cd6a2d5283",
    read=partial(_read, offices=list(OFFICES.values())),
    credit=_CREDIT,
    terms=_TERMS,
)
DISTRICTS = Entry(
    name="polls-districts-2018-2024",
    url=github(
        "Hackquantumcpp/snoutcounter-backend",
        "8e2df6e6283f9bc5e48cc0ca2b70cab8f4493967",
        "data/fte/house_polls_historical.csv",
    ),
    path="elections/fte-polls/house_polls_historical.csv",
    sha256="2ab4a5a2f50e7f9cb38aaf672d6c335d62571e972cf57c691d34c6f178a360c4",
    read=_read,
    credit=_CREDIT,
    terms=_TERMS,
)
GENERIC_BALLOT = Entry(
    name="polls-generic-2018-2024",
    url=github(
        "Hackquantumcpp/snoutcounter-backend",
        "8e2df6e6283f9bc5e48cc0ca2b70cab8f4493967",
        "data/fte/generic_ballot_polls_historical.csv",
    ),
    path="elections/fte-polls/generic_ballot_polls_historical.csv",
    sha256="de12cfa6d606ad681c2b80f5fce9f44c36ec2a3e9421ac51620c5f9532239d16",
    read=_read,
    credit=_CREDIT,
    terms=_TERMS,
)
APPROVAL_2017 = Entry(
    name="approval-2017-2020",
    url=github(
        "leeyenkai/US-Presidential-Election-24",
        "9c1406dd5d60e423173a4e4271db705362ee6f15",
        "POTUS%20Approval%20Polls/president_approval_polls_historical.csv",
    ),
    path="elections/fte-polls/president_approval_polls_historical.csv",
    sha256="f743266604e0670ebddff549f3b2521c93580eba4979c0279b70ac8dc3bab3d1",
    read=approval.read_feed,
    credit=_CREDIT,
    terms=_TERMS,
)
APPROVAL_2021 = Entry(
    name="approval-2021-2024",
    url=github(
        "BPR-Data-Team/ElectionModel2024",
        "2a32244d6ce5ada2b0aa4cba7e276e338bf13729",
        "data/biden-approval-rating.csv",
    ),
    path="elections/fte-polls/biden-approval-rating.csv",
    sha256="b87e9d8497ca9b315f226319d83ac0e87cd26794bb10f811aa38aa19c445eb9a",
    read=approval.read_feed,
    credit=_CREDIT,
    terms=_TERMS,
)
_SENATE_2018 = Entry(
    name="polls-senate-2018-2020",
    url=github(
        "SentientPotato/senate-forecast",
        "c86327cae8c69f8f43f84d4ed75379e0cc4cc75d",
        "senate_polls_historical.csv",
    ),
    path="elections/fte-polls/senate_polls_2018_2020.csv",
    sha256="f781e2dad7b5fa0b0f9b3d453c35ae0efb2ce431b38573d2aa3164aa9d8808dd",
    read=partial(_read, offices=[SENATE]),
    credit=_CREDIT,
    terms=_TERMS,
)
_SENATE_2022 = Entry(
    name="polls-senate-2022",
    url=github(
        "SentientPotato/senate-forecast",
        "c86327cae8c69f8f43f84d4ed75379e0cc4cc75d",
        "senate_polls.csv",
    ),
    path="elections/fte-polls/senate_polls_2022.csv",
    sha256="27633b15d23b5d39919f7d13853e6dc6684447fb5344836d1f2efc8df1b41618",
    read=partial(_read, offices=[SENATE]),
    credit=_CREDIT,
    terms=_TERMS,
)
_SENATE_2024 = Entry(
    name="polls-senate-2024",
    url=github(
        "Hackquantumcpp/camp",
        "7b9b5da9b27c5707bb14181a1a33c673b348f724",
        "data/polls/senate_polls.csv",
    ),
    path="elections/fte-polls/senate_polls_2024.csv",
    sha256="eabff005edb5068b61bb074c42f9a1e833bcf09539f5755ce2299354c8ed1429",
    read=partial(_read, offices=[SENATE]),
    credit=_CREDIT,
    terms=_TERMS,
)
_GOVERNORS = Entry(
    name="polls-governors-2018-2024",
    url=github(
        "Hackquantumcpp/snoutcounter-backend",
        "8e2df6e6283f9bc5e48cc0ca2b70cab8f4493967",
        "data/fte/governor_polls_historical.csv",
    ),
    path="elections/fte-polls/governor_polls_historical.csv",
    sha256="cbf1b0ed6f1dfaa2269c56fa975d2d8a9d82bd2f3dcc2898b90a22ac753bd692",
    read=partial(_read, offices=[GOVERNOR]),
    credit=_CREDIT,
    terms=_TERMS,
)
STATEWIDE = {
    SENATE: {_SENATE_2018: (2018, 2020), _SENATE_2022: (2022, 2022), _SENATE_2024: (2024, 2024)},
    GOVERNOR: {_GOVERNORS: (2018, 2024)},
}
"""Each statewide office's whole cycles of polls, with the first and last election of each file."""

ENTRIES = (
    FINAL_WEEKS,
    DISTRICTS,
    GENERIC_BALLOT,
    *STATEWIDE[SENATE],
    *STATEWIDE[GOVERNOR],
    APPROVAL_2017,
    APPROVAL_2021,
)
