"""SnoutCounter's collection of presidential approval polls, from 2025."""

from hustings.sources.elections.approval import read_approval
from hustings.sources.public.entry import Entry, github

APPROVAL = Entry(
    name="approval-2025",
    url=github(
        "Hackquantumcpp/snoutcounter-backend",
        "8e2df6e6283f9bc5e48cc0ca2b70cab8f4493967",
        "data/president_approval_polls.csv",
    ),
    path="elections/snoutcounter/president_approval_polls.csv",
    sha256="0f0cd66ad0dddecd847ba89e44db3b4e29e2b617db23850eb35d9d2afd5d3083",
    read=read_approval,
    credit="SnoutCounter",
    terms="GPL-3.0 (repository)",
)
ENTRIES = (APPROVAL,)
