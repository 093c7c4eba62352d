from hustings.data import remembered
from hustings.data.cache.store import Store
from hustings.reporting import load


def test_it_is_kept_until_a_file_that_it_read_changes(data, monkeypatch):
    runs, real = [], load.run_backtest

    def counted(*arguments, **options):
        runs.append(real(*arguments, **options))
        return runs[-1]

    def record():
        return load.public_record(Store(), [2010], "house", "incerti", 0)

    monkeypatch.setattr(load, "run_backtest", counted)
    first, again = record(), record()
    assert len(runs) == 1
    assert again.scores.equals(runs[0].table) and again.scores.equals(first.scores)
    monkeypatch.setattr(remembered, "find", lambda entry: data / "manifest.csv")
    record()
    assert len(runs) == 2
