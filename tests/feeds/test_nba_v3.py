from winprob.feeds.nba_v3 import read_play_by_play


def test_events_become_plays_and_the_tip_goes_to_the_receivers_side():
    rows = [
        ("period", "start", "", "", ""),
        ("Jump Ball", "", "h", "Ames", "Jump Ball Ames vs. Cole: Tip to Bell"),
        ("Turnover", "Bad Pass", "v", "Bell", "Bell Bad Pass Turnover"),
        ("", "", "h", "Ames", "Ames STEAL (1 STL)"),
        ("Made Shot", "Jump Shot", "h", "Ames", "Ames 3PT Jump Shot (3 PTS)"),
        ("Foul", "Defense 3 Second", "h", "Ames", ""),
        (
            "Free Throw",
            "Free Throw Technical",
            "v",
            "Bell",
            "MISS\N{NO-BREAK SPACE}Bell Free Throw Technical",
        ),
    ]
    actions = [
        dict(zip(("actionType", "subType", "location", "playerName", "description"), row, strict=True))
        | {"actionId": place, "period": 1, "clock": "PT12M00.00S", "scoreHome": ""}
        | {"teamTricode": {"h": "DET", "v": "MIA", "": ""}[row[2]]}
        for place, row in enumerate(rows)
    ]
    details, plays = read_play_by_play({"game": {"gameId": "0052400101", "actions": actions}})
    assert (details.home, details.away, details.season_type) == ("DET", "MIA", "play_in")
    assert [(play.kind, play.team, play.points, play.foul) for play in plays] == [
        ("period_start", None, 0, None),
        ("jump_ball", "away", 0, None),
        ("turnover", "away", 0, None),
        ("steal", "home", 0, None),
        ("shot", "home", 3, None),
        ("foul", "home", 0, "technical"),
        ("free_throw", "away", 0, "technical"),
    ]
