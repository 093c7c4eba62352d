"""Sum an itcont file by district and by donor and candidate with chunked pandas.

It screens single rows as hustings does, but does not look for amended or repeated reports.
"""

import csv
import json
import sys

import numpy as np
import pandas as pd

gifts, candidates, year, answer = sys.argv[1], sys.argv[2], int(sys.argv[3]), sys.argv[4]
pipes = {"sep": "|", "header": None, "quoting": csv.QUOTE_NONE, "encoding_errors": "replace"}
filed = pd.read_csv(candidates, dtype=str, **pipes)
candidate_of = filed.set_index(9)[0]
district_of = (filed[4] + "-" + filed[6]).set_axis(filed[0])
names = {0: "filer", 5: "type", 7: "name", 10: "zip", 13: "date", 14: "amount", 18: "memo"}
dtypes = dict.fromkeys(names, str) | {14: float}


def summed(rows):
    """Keys stay columns: joining fifty MultiIndexes would take most of the time."""
    return rows.groupby(["donor", "candidate"], sort=False, as_index=False)["amount"].sum()


sums, accounts = [], []
for chunk in pd.read_csv(gifts, usecols=list(names), dtype=dtypes, chunksize=1_000_000, **pipes):
    chunk = chunk.rename(columns=names)
    date = pd.to_datetime(chunk["date"], format="%m%d%Y", errors="coerce")
    chunk["candidate"] = chunk["filer"].map(candidate_of)
    chunk["amount"] = chunk["amount"].where(chunk["type"] != "22Y", -chunk["amount"])
    reasons = [
        (date < f"{year - 2}-11-01") | (date > f"{year + 1}-01-31"),
        chunk["amount"].abs() >= 1e8,
        chunk["type"].isin(["15I", "15T", "24T"]),
        (chunk["memo"] == "X") & (chunk["type"] != "15J"),
        chunk["candidate"].isna(),
        ~chunk["type"].isin(["15", "15E", "15J", "11", "22Y", "24I"]),
    ]
    outcome = np.select(reasons, range(1, len(reasons) + 1), 0)
    accounts.append(chunk["amount"].groupby(outcome).agg(["size", "sum"]))
    kept = chunk[outcome == 0]
    person = kept["name"].str.replace(r"(, [^ .,]*).*", r"\1", regex=True) + kept["zip"].str[:5]
    sums.append(summed(kept[["candidate", "amount"]].assign(donor=person)))

pairs = summed(pd.concat(sums, ignore_index=True))
pairs = pairs[pairs["amount"] > 0]
by_candidate = pairs.groupby("candidate")["amount"].sum()
districts = by_candidate.groupby(by_candidate.index.map(district_of)).sum()
account = pd.concat(accounts).groupby(level=0).sum()
with open(answer, "w") as out:  # noqa: PTH123
    json.dump({"pairs": len(pairs), "districts": districts.to_dict()}, out)
