"""What ingest gives the ratings: a backfill's results, a feed's season, and the starters."""

import random

import pytest
from msgspec.structs import replace

from tests.feeds import providers as write
from tests.feeds.providers import ESPN_ID, NBA_ID, TIP_OFF
from tests.ingest.ingesting import ingesting, replayed, ticker_when
from tests.ingest.site import ESPN_SCOREBOARD, SCHEDULE, SCOREBOARD
from tests.ratings.seasons import saved, season
from winprob import score
from winprob.game.details import Details, Starters, league_date
from winprob.game.plays import Player
from winprob.ratings.book import Ratings
from winprob.ratings.result import listed_result

TONIGHT = Details(NBA_ID, "NYK", "SAS", league_date(TIP_OFF))
EARLIER, EARLIER_ID = TIP_OFF - 3 * 86_400, "0022600100"
ROUT = listed_result(replace(TONIGHT, date=league_date(EARLIER)), (140, 90))


@pytest.fixture
def spread_after_the_rout(clock):
    clock.now = TIP_OFF - 600
    spread = Ratings([ROUT]).rate(TONIGHT).home_spread
    assert spread < Ratings().rate(TONIGHT).home_spread - 1
    return spread


async def test_a_backfill_in_any_order_gives_the_forecasts_of_score(stack, tmp_path):
    games = season(8)
    random.Random(1).shuffle(games)
    files = [saved(tmp_path / f"{part}.jsonl", *games[part::3]) for part in range(3)]
    assert await replayed(stack.bus, *files, speed="max") == 0
    table = score(files[::-1])
    assert table.filter(prior="ratings")["game_id"].n_unique() == len(games) - 3
    for (game_id,), rows in table.group_by("game_id"):
        assert [row.p_home for row in await stack.rows(game_id)] == pytest.approx(
            rows["p_home"].to_list(), abs=1e-7
        )


async def test_espn_s_earlier_days_are_read_once(stack, site, spread_after_the_rout):
    today, past = write.espn_scoreboard("pre"), write.espn_scoreboard("post", EARLIER)
    today["leagues"][0]["calendar"] = [
        f"{league_date(time)}T08:00Z" for time in (EARLIER, TIP_OFF, TIP_OFF + 86_400)
    ]
    past["events"][0]["id"] = "401900100"
    for side, points in zip(past["events"][0]["competitions"][0]["competitors"], ("140", "90"), strict=True):
        side["score"] = points
    site.put(ESPN_SCOREBOARD, today)
    site.put(earlier := f"/espn/scoreboard?dates={league_date(EARLIER):%Y%m%d}", past)
    for _ in range(2):
        async with ingesting(stack.bus, "espn", site=site):
            await ticker_when(stack, ESPN_ID, rated_spread=spread_after_the_rout)
            await site.polled(ESPN_SCOREBOARD)
    assert (len(site.asked[earlier]), await stack.ticker("401900100")) == (1, None)


async def test_sportradar_s_season_costs_one_call(stack, site, spread_after_the_rout):
    past = {
        "id": "earlier",
        "reference": EARLIER_ID,
        "scheduled": write.iso(EARLIER),
        "home_points": 140,
        "away_points": 90,
    }
    site.put(SCHEDULE, {"games": [write.sportradar_game("scheduled")]})
    site.put(
        whole := "/sportradar/v8/en/games/2026/REG/schedule.json",
        {"games": [write.sportradar_game("closed", (None, None)) | past]},
    )
    async with ingesting(stack.bus, "sportradar", site=site):
        await ticker_when(stack, NBA_ID, rated_spread=spread_after_the_rout)
        await site.polled(SCHEDULE)
    assert len(site.asked[whole]) == 1


async def test_the_nba_gives_its_season_and_then_the_starters(stack, site, spread_after_the_rout):
    def beside(path):
        return path.replace("/nba/", "/nba/liveData/")

    [tonight] = write.nba_scoreboard(1)["scoreboard"]["games"]
    scores = {
        f"{side}Team": tonight[f"{side}Team"] | {"score": points}
        for side, points in (("home", 140), ("away", 90))
    }
    past = {"gameId": EARLIER_ID, "gameStatus": 3, "gameDateTimeUTC": write.iso(EARLIER)} | scores
    listed = [
        past,
        past | {"gameId": "0012600001", "gameDateTimeUTC": write.iso(EARLIER - 9e4)},
        past | {"gameId": "0032600001"},
    ]
    site.put("/nba/staticData/scheduleLeagueV2.json", {"leagueSchedule": {"gameDates": [{"games": listed}]}})
    site.put(beside(SCOREBOARD), write.nba_scoreboard(1))
    names = {
        "home": [f"Rookie {n}" for n in "abcde"],
        "away": ["Victor Wembanyama", *(f"Spur {n}" for n in "abcd")],
    }
    starters = Starters(*(tuple(map(Player, five)) for five in names.values()))
    box = {
        f"{side}Team": tonight[f"{side}Team"] | {"players": [{"name": name, "starter": "1"} for name in five]}
        for side, five in names.items()
    }
    async with ingesting(
        stack.bus, "nba", site=site, nba_url=site.settings["nba_url"] + "/liveData"
    ) as ingest:
        await ticker_when(stack, NBA_ID, rated_spread=spread_after_the_rout)
        site.put(beside(f"/nba/boxscore/boxscore_{NBA_ID}.json"), {"game": tonight | box})
        announced = Ratings([ROUT]).rate(replace(TONIGHT, starters=starters)).home_spread
        await ticker_when(stack, NBA_ID, rated_spread=announced)
    assert (announced != spread_after_the_rout, ingest.metric("rejected_total", source="nba")) == (True, 0)
