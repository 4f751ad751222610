"""One bad row of a live document is rejected once, and the game goes on."""

import pytest

from tests.feeds import providers as write
from tests.feeds.providers import ESPN_ID, NBA_ID, UUID, comeback
from tests.ingest import site as pages
from tests.ingest.ingesting import ingesting, ticker_when
from tests.stack import eventually

PLAYS = comeback()[1:]  # ESPN has no row for a period's start.
SCORES = [(play.home_score, play.away_score) for play in PLAYS]
BASKET = 3


class Nba:
    source, game_id, path = "nba", NBA_ID, pages.play_by_play(NBA_ID)
    schedule = pages.SCOREBOARD, write.nba_scoreboard(2)
    written = staticmethod(write.nba_play_by_play)

    def rows(document):
        return document["game"]["actions"]


class Espn:
    source, game_id, path = "espn", ESPN_ID, pages.summary(ESPN_ID)
    schedule = pages.ESPN_SCOREBOARD, write.espn_scoreboard()
    written = staticmethod(write.espn_summary)

    def rows(document):
        return document["plays"]


class Sportradar:
    source, game_id, path = "sportradar", NBA_ID, pages.events(UUID)
    schedule = pages.SCHEDULE, {"games": [write.sportradar_game()]}
    written = staticmethod(write.sportradar_play_by_play)

    def rows(document):
        return document["periods"][0]["events"]


def spoilt(feed, count, fault):
    document = feed.written(PLAYS[:count])
    feed.rows(document)[BASKET] |= fault
    return document


async def scores(stack, game_id):
    return [(row.home_score, row.away_score) for row in await stack.rows(game_id)]


@pytest.mark.parametrize(
    ("feed", "fault"),
    [
        (Nba, {"clock": "soon"}),
        (Nba, {"actionNumber": None}),
        (Espn, {"team": {"id": "77"}}),
        (Espn, {"id": ""}),
        (Sportradar, {"clock_decimal": []}),
    ],
)
async def test_a_held_play_outlives_its_row_even_across_a_restart(stack, site, feed, fault):
    site.put(*feed.schedule)
    site.put(feed.path, feed.written(PLAYS[:5]))
    async with ingesting(stack.bus, feed.source, site=site):
        await ticker_when(stack, feed.game_id, rows=5)
    async with ingesting(stack.bus, feed.source, site=site) as ingest:
        for count in (8, len(PLAYS)):
            site.put(feed.path, spoilt(feed, count, fault))
            await ticker_when(stack, feed.game_id, rows=count)
    assert await scores(stack, feed.game_id) == SCORES
    [reason] = await stack.rejected()
    assert reason.startswith(f"{feed.source}: game ")
    assert ingest.metric("rejected_total", source=feed.source) == 1


@pytest.mark.parametrize("feed", [Nba, Espn, Sportradar])
async def test_a_basket_that_was_never_read_counts_from_the_next_play_until_it_is_mended(stack, site, feed):
    plays = write.scored(*PLAYS[:4], write.play("turnover", "away", 580), *PLAYS[4:6])
    expected = [(play.home_score, play.away_score) for play in plays]
    document = feed.written(plays)
    feed.rows(document)[BASKET] = "nonsense"
    site.put(*feed.schedule)
    site.put(feed.path, document)
    async with ingesting(stack.bus, feed.source, site=site):
        await ticker_when(stack, feed.game_id, rows=len(plays) - 1)
        assert await scores(stack, feed.game_id) == expected[:BASKET] + expected[BASKET + 1 :]
        site.put(feed.path, feed.written(plays))
        await ticker_when(stack, feed.game_id, rows=len(plays))
    assert await scores(stack, feed.game_id) == expected


async def test_a_play_can_still_be_deleted_beside_a_bad_row(stack, site):
    site.put(*Nba.schedule)
    site.put(Nba.path, Nba.written(PLAYS[:8]))
    async with ingesting(stack.bus, "nba", site=site):
        await ticker_when(stack, NBA_ID, rows=8)
        document = spoilt(Nba, 8, {"period": 0})
        del Nba.rows(document)[BASKET - 1]
        site.put(Nba.path, document)
        await ticker_when(stack, NBA_ID, rows=7)
    kept = [play.play_id for play in PLAYS[:8] if play is not PLAYS[BASKET - 1]]
    assert [row.play_id for row in await stack.rows(NBA_ID)] == kept


async def test_a_document_with_no_good_row_is_a_failed_poll(stack, site):
    site.put(*Nba.schedule)
    site.put(Nba.path, {"game": {"gameId": NBA_ID, "actions": [{}, {}]}})
    async with ingesting(stack.bus, "nba", site=site) as ingest:
        await eventually(lambda: ingest.metric("errors_total", source="nba", cause="document"))
    assert len(await stack.rejected()) == 1


async def test_a_bad_event_that_the_stream_repeats_is_rejected_once(stack, site):
    messages = list(map(write.sportradar_push, PLAYS[:5]))
    messages[BASKET]["payload"]["event"]["clock_decimal"] = "soon"
    async with ingesting(stack.bus, "sportradar", site=site):
        await site.push(*messages[:-1], messages[BASKET], messages[-1])
        await ticker_when(stack, NBA_ID, rows=4, home_score=PLAYS[4].home_score)
    [reason] = await stack.rejected()
    assert f"event event-{PLAYS[BASKET].play_id}: the clock is 'soon'" in reason


async def test_an_odd_game_or_book_spares_the_others_and_is_rejected_once(stack, site):
    async with ingesting(stack.bus, "nba", site=site, poll_seconds=0.002) as ingest:
        for spread in (-3, -5):
            scoreboard = write.nba_scoreboard(1, text=f"{spread}")
            scoreboard["scoreboard"]["games"].append({"gameId": "0022600001", "homeTeam": 5})
            odds = write.nba_odds(spread)
            odds["games"][0]["markets"][0]["books"].append({"outcomes": "closed"})
            odds["games"].append({"markets": []})
            await site.show(pages.SCOREBOARD, scoreboard)
            site.put(pages.ODDS, odds)
            await ticker_when(stack, NBA_ID, home_spread=spread)
    assert sorted(reason.split(": ")[1] for reason in await stack.rejected()) == [
        "entry 2 of the odds",
        "entry 2 of the schedule",
        f"entry 2 of the spread books for game {NBA_ID}",
    ]
    assert ingest.metric("rejected_total", source="nba") == 3
