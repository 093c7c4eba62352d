"""Rows in the publishers' layouts, written by hand for a made-up two-district country."""

from itertools import count

import polars as pl

YEAR = 1988  # no data folder has this cycle's lists, so these tests stand alone
DEM, REP, LOSER, LONE = "H8PA00001", "H8PA00002", "H8PA00003", "H8PA00004"
DEM_COMMITTEE, REP_COMMITTEE, PAC, DCCC = "C00900001", "C00900002", "C00800001", "C00000935"
NOMINEES = pl.DataFrame(
    {"district": ["PA-07", "PA-07", "PA-08"], "party": ["D", "R", "D"], "fec_id": [DEM, REP, LONE]}
)
NOTICE_HEADER = (
    "cand_id,cand_name,spe_id,spe_nam,ele_type,can_office_state,can_office_dis,can_office,"
    "cand_pty_aff,exp_amo,exp_date,agg_amo,sup_opp,pur,pay,file_num,amndt_ind,tran_id,image_num,"
    "receipt_dat,fec_election_yr,prev_file_num,dissem_dt"
)
_serial = count(1)


def write(path, *rows):
    path.write_bytes(b"".join((r if isinstance(r, bytes) else r.encode()) + b"\n" for r in rows))
    return path


def pas2(amount, *, candidate=DEM, filer=PAC, code="24K", **rest):
    return _fec(filer, code, amount, [candidate], **rest)


def itcont(amount, *, filer=DEM_COMMITTEE, code="15", **rest):
    return _fec(filer, code, amount, [], **rest)


def _fec(
    filer,
    code,
    amount,
    candidate,
    *,
    date="09151988",
    filed="19881020",
    report="M10",
    filing=100,
    amended="N",
    election="G",
    name="DOE, JANE",
    zip_code="19001",
    other="",
    memo="",
):
    serial = next(_serial)
    start = [filer, amended, report, election, f"{filed}{serial:010d}", code, "IND", name, "TOWN"]
    middle = ["PA", zip_code, "", "", date, amount, other, *candidate, f"T{serial}", filing, memo]
    return "|".join(map(str, [*start, *middle, "", 4 * 10**18 + serial]))


def notice(amount, date, *, filing, filed=None, replaces="", spender=PAC, candidate=DEM, name="X"):
    image = f"{(filed or date).replace('-', '')}{next(_serial):010d}"
    cells = [candidate, name, spender, "A PAC", "G", "PA", "07", "H", "", amount, date, 9e9, "S"]
    cells += ["Ads", "Vendor", filing, "A1" if replaces else "N", f"SE{date}", image]
    return ",".join(f'"{cell}"' for cell in [*cells, filed or date, YEAR, replaces, ""])


def cn(folder):
    return write(
        folder / "cn.txt",
        f"{DEM}|ADAMS, ANN|DEM|{YEAR}|PA|H|07|O|C|{DEM_COMMITTEE}|||||",
        f"{REP}|BROWN, BOB|REP|{YEAR}|PA|H|07|O|C|{REP_COMMITTEE}|||||",
    )
