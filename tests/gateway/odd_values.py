"""What a client might put in a query or a body."""

from tests.services.games import GAME

WORDS = """
0 1 2 -1 4 14 15 0.5 300 720 1e308 -1e308 1e-320 nan inf -0 1_0 0x10 ٣ true null 0:18 99:99
0001-01-01 9999-12-31 2025-01-02 2025-02-30 1e3_x nan_ 1.0_ SAS all home away final real csv xml
rebound free_throws break rolling regular simulated collapse brownian ../.. * , ,, ' <a> {hub}
"""
VALUES = [*WORDS.split(), GAME, "", " ", "\0", "\r\n", "é😀", "9" * 400, "a," * 200]
JSON_VALUES = [*VALUES, None, True, False, 0, -7.5, 10**30, [], {}, [[]], "\ud800", float("nan")]
