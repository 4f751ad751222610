"""Made-up markets, written as Kalshi lists them."""

EVENT = "KXNBAGAME-26NOV18SASNYK"


def market(code, bid, ask, event=EVENT, name="", volume=5000, **more):
    prices = {"yes_bid_dollars": f"{bid:.4f}", "yes_ask_dollars": f"{ask:.4f}", "volume_fp": f"{volume:.2f}"}
    return {"ticker": f"{event}-{code}", "status": "active", "yes_sub_title": name} | prices | more


def pair(p_home, width=0.02, codes=("NYK", "SAS"), names=("", ""), **more):
    """The home side's market and the other's, both about that middle."""
    return [
        market(code, p - width / 2, p + width / 2, name=name, **more)
        for code, name, p in zip(codes, names, (p_home, 1 - p_home), strict=True)
    ]


def page(markets, cursor=""):
    return {"markets": markets, "cursor": cursor}
