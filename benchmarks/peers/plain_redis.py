"""A model or monitor on redis-py: one read, one write and one acknowledgement for each play."""

import sys

from msgspec import json
from redis import Redis

from benchmarks.peers.logic import FORECASTS, GROUP, PLAYS, Forecast, Model, Monitor, Played


def serve(role, url):
    redis, model, monitor = Redis.from_url(url, protocol=2), Model(), Monitor()
    stream, item = (PLAYS, Played) if role == "model" else (FORECASTS, Forecast)
    decode = json.Decoder(item).decode
    redis.xgroup_create(stream, GROUP, mkstream=True)
    while True:
        for _, [(entry_id, fields)] in redis.xreadgroup(GROUP, role, {stream: ">"}, count=1, block=1000):
            if role == "model":
                redis.xadd(FORECASTS, {"body": json.encode(model.forecasts([decode(fields[b"body"])])[0])})
            else:
                monitor.publish([decode(fields[b"body"])], pipeline := redis.pipeline(transaction=False))
                pipeline.execute()
            redis.xack(stream, GROUP, entry_id)


if __name__ == "__main__":
    serve(*sys.argv[1:])
