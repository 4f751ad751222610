import polars as pl
import pytest

from winprob.game.clock import clock_seconds
from winprob.tables import Table

SPELLINGS = {
    "11:47": 707, "0:01.4": 1.4, ":16.4": 16.4, ":18": 18, "0:18,5": 18.5, "16.4": 16.4, ".4": 0.4, "90": 90,
    "PT11M47.00S": 707, "pt00m00.10s": 0.1, "PT12M": 720, "PT47S": 47, " 01:05\t": 65, "1:5": 65,
    "20:00": 1200, "75:00": 4500,
}  # fmt: skip


@pytest.mark.parametrize(("text", "seconds"), SPELLINGS.items())
def test_spellings(text, seconds):
    assert clock_seconds(text) == seconds


@pytest.mark.parametrize(
    "text", ["1:75", "PT01M75S", "1:234", "-5", "-0:05", "nan", "inf", "1e3", "", ":", "PT", "٣", "0:11:00"]
)
def test_what_is_no_clock(text):
    with pytest.raises(ValueError, match="not a time like 11:47"):
        clock_seconds(text)


@pytest.mark.parametrize("cells", [["11:43:00", "00:11:00"], ["00:11:43", "00:00:11"], ["11:43", "11"]])
def test_a_column_of_clocks_as_spreadsheets_save_it(cells):
    assert Table.of(pl.DataFrame({"clock": cells})).clocks("clock").to_list() == [703, 11]
