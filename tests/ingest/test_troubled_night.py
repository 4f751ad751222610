"""Real captures, served as they would have grown, with every kind of trouble. All ends as in a clean run."""

import copy
import json

import pytest

from tests.feeds import providers as write
from tests.ingest import site as pages
from tests.ingest.ingesting import clean_rows, counted, essentials, ingesting, ticker_when
from tests.ingest.site import answer, hang
from tests.needs import real_data
from tests.stack import eventually
from winprob.feeds.espn import documents as espn
from winprob.feeds.nba import live as nba_live
from winprob.feeds.sportradar import stream as sportradar_stream
from winprob.game.teams import find_team

LATER = "2030-01-01T00:00:00Z"


class Capture:
    """A finished game's document, and what it was when it had only some of its rows."""

    def __init__(self):
        self.final = json.loads(real_data(f"feeds/{self.file}").read_bytes())
        self.rows = self.rows_of(self.final)

    def first_after(self, start, kind):
        plays = self.game.plays
        return next(k for k in range(start, len(plays)) if (plays[k].kind, plays[k].points) == kind)


class Nba(Capture):
    source, file, game_id = "nba", "nba_live/playbyplay_0022400196.json", "0022400196"
    schedule_path, path = pages.SCOREBOARD, pages.play_by_play(game_id)
    id_field, score_fields = "actionNumber", {"home": "scoreHome", "away": "scoreAway"}

    def __init__(self):
        super().__init__()
        self.game = nba_live.read_play_by_play(self.final)
        teams = {"home": find_team("SAC", "nba"), "away": find_team("LAC", "nba")}
        self.schedule = write.nba_scoreboard(2, self.game_id, self.game.details.tip_off, teams=teams)
        self.yesterday = write.nba_scoreboard(3, "0022400190", self.game.details.tip_off - 86_400)

    def rows_of(self, document):
        return document["game"]["actions"]

    def document(self, rows, deleted=()):
        return self.final | {"game": {"gameId": self.game_id, "actions": rows}}

    def as_three(self, row):
        return row | {"actionType": "3pt"}

    def revised(self, row, time):
        return row | {"edited": time}


class Espn(Capture):
    source, file, game_id = "espn", "espn/summary_nba_401585135_final.json", "401585135"
    schedule_path, path = pages.ESPN_SCOREBOARD, pages.summary(game_id)
    id_field, score_fields = "id", {"home": "homeScore", "away": "awayScore"}

    def __init__(self):
        super().__init__()
        self.game = espn.read_summary(self.final)
        self.header = copy.deepcopy(self.final["header"])
        self.header["competitions"][0]["status"]["type"] = {"state": "in"}
        self.schedule = {"events": [self.header]}
        self.yesterday = write.espn_scoreboard("post", self.game.details.tip_off - 86_400)

    def rows_of(self, document):
        return document["plays"]

    def document(self, rows, deleted=()):
        kept = {name: self.final[name] for name in ("pickcenter", "winprobability")}
        return kept | {"header": self.header, "plays": rows}

    def as_three(self, row):
        return row | {"scoreValue": 3}

    def revised(self, row, time):
        return row


class Sportradar(Capture):
    source, file = "sportradar", "sportradar/pbp_0d996d35.json"
    game_id = "0d996d35-85e5-4913-bd45-ac9cfedbf272"
    schedule_path, path = pages.SCHEDULE, pages.events(game_id)
    id_field, score_fields = "id", {"home": "home_points", "away": "away_points"}

    def __init__(self):
        super().__init__()
        self.game = sportradar_stream.read_game(self.final)
        self.header = {name: value for name, value in self.final.items() if name != "periods"}
        self.header["status"] = "inprogress"
        self.schedule, self.yesterday = {"games": [self.header]}, {"games": [write.sportradar_game("closed")]}

    def rows_of(self, document):
        def extras(row):  # They are most of its size, but the starters are among them.
            return {"location": None} | ({} if row["clock"] == "12:00" else {"on_court": None})

        periods = document["periods"]
        return [
            row | extras(row) | {"period": {"sequence": p["sequence"]}}
            for p in periods
            for row in p["events"]
        ]

    def document(self, rows, deleted=()):
        numbers = sorted({row["period"]["sequence"] for row in rows})
        periods = [
            {"sequence": n, "events": [r for r in rows if r["period"]["sequence"] == n]} for n in numbers
        ]
        return self.header | {"periods": periods, "deleted_events": [{"id": each} for each in deleted]}

    def as_three(self, row):
        return row | {"event_type": "threepointmade"}

    def revised(self, row, time):
        return row | {"updated": time}

    def pushed(self, row):
        teams = {side: self.header[side] | {"points": row[f"{side}_points"]} for side in ("home", "away")}
        return {"payload": {"game": self.header | teams, "event": row}}


@pytest.mark.parametrize("provider", [Nba, Espn, Sportradar])
async def test_a_troubled_night_ends_with_the_timeline_of_a_clean_one(stack, site, provider):
    feed = provider()
    rows, plays, path, game_id = feed.rows, feed.game.plays, feed.path, feed.game_id
    clean = clean_rows(feed.game.details, plays, **feed.game.line._asdict() if provider is Espn else {})
    site.put(feed.schedule_path, feed.schedule)

    async def on_air():
        await stack.settle()
        return essentials(await stack.rows(game_id))

    async def show(rows, is_right, deleted=()):
        async def aired():
            return is_right(await on_air())

        await site.show(path, feed.document(rows, deleted))
        await eventually(aired)

    async def grow(count):
        await show(rows[:count], lambda aired: aired == essentials(clean[:count]))

    async with ingesting(stack.bus, feed.source, site=site, feed_timeout=1, poll_seconds=0.004) as ingest:
        await grow(40)
        await grow(80)
        for trouble in (
            answer(403),
            answer(429, Retry_After="0"),
            answer(500),
            answer(body=b"<html>Down for maintenance</html>"),
            hang,
            answer(body=b""),
            answer(body={}),
            answer(body=site.pages[path][:5000]),
            answer(body=feed.document([])),
            answer(body=feed.document(rows[:40])),  # A stale copy that has been seen, and one that has not.
            answer(body=feed.document(rows[:77])),
        ):
            await site.trouble(path, trouble)
            assert await on_air() == essentials(clean[:80])
        await site.trouble(feed.schedule_path, answer(body=feed.yesterday), answer(500))
        await grow(120)

        if provider is Sportradar:
            await site.push(*map(feed.pushed, rows[120:140]))
            await ticker_when(stack, game_id, rows=140)
            await site.show(path, feed.document(rows[:130]))  # REST runs behind the stream.
            assert await on_air() == essentials(clean[:140])
            site.put(path, feed.document(rows[:150]))
            await site.drop_stream()
            await ticker_when(stack, game_id, rows=150)

        # A basket is first given as a three.
        two = feed.first_after(160, ("shot", 2))
        score = feed.score_fields[plays[two].team]
        wrong = [row | {score: int(row[score]) + 1} for row in rows[two : two + 10]]
        wrong[0] = feed.revised(feed.as_three(wrong[0]), "2001-01-01T00:00:00Z")
        points = clean[two + 9].home_score + clean[two + 9].away_score
        await show(rows[:two] + wrong, lambda aired: sum(aired[-1][2:4]) == points + 1)
        await grow(two + 10)
        await site.trouble(path, answer(body=feed.document(rows[:two] + wrong)))
        assert await on_air() == essentials(clean[: two + 10])

        # A play is entered by mistake and deleted, and another is entered late.
        miss = feed.first_after(250, ("shot", 0))
        mistake = rows[miss] | {feed.id_field: type(rows[miss][feed.id_field])(9999)}
        await show([*rows[:miss], mistake, *rows[miss : miss + 5]], lambda aired: len(aired) == miss + 6)
        late = feed.first_after(300, ("turnover", 0))
        await show(rows[:late] + rows[late + 1 : late + 20], lambda aired: len(aired) == late + 19, ["9999"])
        await grow(late + 20)

        # The game ends with one play at the wrong time, which is corrected afterwards.
        clocks = {name: rows[400][name] for name in ("clock", "clock_decimal") if name in rows[400]}
        moved = feed.first_after(404, ("shot", 0))
        before, after = rows[:moved], rows[moved + 1 :]
        await show([*before, rows[moved] | clocks, *after], lambda aired: len(aired) == len(clean))
        assert await on_air() != essentials(clean)
        assert (await stack.ticker(game_id)).status == "final"
        await show(
            [*before, feed.revised(rows[moved], LATER), *after], lambda aired: aired == essentials(clean)
        )

    ticker = await stack.ticker(game_id)
    assert ticker.max_p_home == pytest.approx(max(ticker.p_home, *(row.p_home for row in clean)), abs=1e-5)
    assert ticker.max_p_away == pytest.approx(max(1 - row.p_home for row in clean), abs=1e-5)
    assert await counted(stack) == 1
    for cause in ("403", "429", "status", "timeout", "document"):
        assert ingest.metric("errors_total", source=feed.source, cause=cause) >= 1
    assert ingest.metric("rejected_total", source=feed.source) >= 4
    assert stack.registry.get_sample_value("winprob_model_corrections_total", {"source": feed.source}) >= 3
    assert site.unchanged[path]
