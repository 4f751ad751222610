import gzip
import json

import pytest

from tests.feeds.nba_samples import DETROIT, GAME, MIAMI, live_actions, live_document, read, v2_table
from winprob.feeds.files.games import read_games


def write(path, document):
    path.write_text(json.dumps(document, indent=1))
    return path


def test_a_folder_is_read_with_its_box_scores_first(tmp_path):
    write(tmp_path / "a.json", live_document(live_actions()[:3]))
    teams = {
        "homeTeam": {"teamId": DETROIT, "teamTricode": "DET"},
        "awayTeam": {"teamId": MIAMI, "teamTricode": "MIA"},
    }
    write(tmp_path / "z.json", {"game": {"gameId": GAME, "gameCode": "20241112/MIADET", **teams}})
    for other in ("README.md", ".DS_Store"):
        (tmp_path / other).write_text("notes")
    (tmp_path / "games.csv").write_text(f"game_id,home_spread\n{GAME},1.5")
    [(details, plays)], errors = read(tmp_path, games=tmp_path / "games.csv")
    assert (details.home, details.home_spread, plays[1].team, errors) == ("DET", 1.5, "away", [])


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("longest", [9, 12])
def test_a_game_in_several_files_comes_once_at_its_longest(tmp_path, order, longest):
    files = [
        write(tmp_path / f"{n}.json", live_document(live_actions()[:count]))
        for n, count in enumerate([5, longest, longest])
    ]
    [game], errors = read(*files[::order])
    assert (len(game.plays), errors) == (longest, [])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "No such file"),
        (b"", "is empty"),
        (b"name,age\nAl,3\n", "unknown format"),
        (b'{\n"weather": 1}', "unknown format"),
        (b"[]", "unknown format"),
        (b'{"game":\n{"actions": [', "line 2: the JSON is broken"),
        (b"[" * 100_000, "nested too deeply"),
        (b"\xff\xfe\x00\x01", "not UTF-8"),
        (b'["\\ud800 and more"]', "hex escape"),
        (b'{"game": "\xe9"}', "not UTF-8"),
        (b'{"game":\n\n NaN}', "line 3: the JSON is broken"),
        (b"// saved by hand\n{}", "line 1: the JSON is broken"),
        (b"PAR1 and no more", "cannot read"),
        (b"GAME_ID,EVENTMSGTYPE\n1,2\n", "no column 'EVENTNUM'"),
        (b"GAME_ID,EVENTMSGTYPE\n", "no plays"),
        (b'{"game": {"gameId": "1", "actions": [{}]}}', "actionNumber"),
        (b'{"resultSets": [{"headers": ["a"], "rowSet": [[1, 2]]}]}', "row 1 has 2 values"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_one_line_and_the_others_run(tmp_path, content, message):
    if content is not None:
        (tmp_path / "bad").write_bytes(content)
    games, [error] = read(tmp_path / "bad", write(tmp_path / "good", live_document()))
    assert len(games) == 1
    assert message in error
    assert str(tmp_path / "bad") in error
    assert "\n" not in error


def test_a_recording_is_sent_to_run_in_one_line(tmp_path):
    for at in (1, 2):
        (tmp_path / f"{at}.0_nba_0_game_{GAME}.received.gz").write_bytes(gzip.compress(b"{}"))
    assert read(tmp_path) == ([], [f"{tmp_path} was kept by --record, which only `winprob run` replays"])


def test_every_document_of_a_file_is_read(tmp_path):
    ids = ["0022400001", "0022400002"]
    (tmp_path / "all").write_text("\n".join(json.dumps(live_document(game_id=one)) for one in ids) + '\n{"ga')
    games, [error] = read(tmp_path / "all")
    assert [game.details.game_id for game in games] == ids
    assert "line 3: the JSON is broken or cut short" in error


def test_a_game_comes_before_the_next_file_is_read(tmp_path):
    v2_table().write_csv(tmp_path / "plays.csv")
    errors = []
    games = read_games([tmp_path / "plays.csv", tmp_path / "absent"], None, errors.append)
    assert (next(games).details.game_id, errors) == (GAME, [])
    assert (list(games), len(errors)) == ([], 1)
