"""The pages on the API, its streams and its outputs, run as they are written."""

import asyncio
import re
import shlex
import subprocess
import sys

from tests.gateway.delays import COLLAPSE
from tests.gateway.serving import begin
from tests.needs import ROOT
from tests.services.games import GAME, made_up
from tests.stack import started
from winprob_services.bus.hiding import set_hidden
from winprob_services.cli.main import app
from winprob_services.gateway.outputs.receivers import receivers

PAGE = "".join((ROOT / "docs" / f"{name}.md").read_text() for name in ("api", "streams", "outputs", "alerts"))


async def test_the_redis_consumer_and_keys(stack, redis_url):
    [program] = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    with started([sys.executable, "-c", program, redis_url], stdout=subprocess.PIPE, text=True) as consumer:
        await stack.replay(COLLAPSE)
        while (line := await asyncio.to_thread(consumer.stdout.readline)) != "NYK at SAS 0.0\n":
            assert line.startswith("NYK at SAS 0.")
    await stack.replay(made_up(1, "whole"))
    await set_hidden(stack.bus, await stack.ticker("whole"), True)
    documented = re.findall(r"^\| `(winprob:\{hub\}:\w+)` \| ([\w ]+) \|", PAGE, re.MULTILINE)
    assert documented
    for key, kind in documented:
        assert (await stack.bus.redis.type(key)).decode() == kind.lower().replace("sorted ", "z")


async def test_the_examples_and_the_table_of_routes(stack, gateway):
    await begin(stack, COLLAPSE, 2)
    examples = re.findall(r"curl .*8000(\S+)'", PAGE.replace("0022400001", GAME))
    assert examples
    for path in examples:
        async with gateway.session.get(path) as response:
            assert response.status == 200
    for path, methods in (await gateway.get("/openapi.json"))["paths"].items():
        if "operationId" in (operation := next(iter(methods.values()))):
            [row] = re.findall(
                rf"^\|[^|]*[` ]{re.escape(path.removeprefix('/api/v1'))}`.*", PAGE, re.MULTILINE
            )
            named = set(re.findall(r"(?<![(])`(\w+)`(?![)])", row.split("|")[3]))
            assert named <= {parameter["name"] for parameter in operation["parameters"]}, path


def test_the_receivers():
    example, _ = re.findall(r"^winprob (run .*?)```", PAGE, re.DOTALL | re.MULTILINE)
    _, arguments, _ = app.parse_args(shlex.split(example.replace("\\\n", "")))
    webhook, broker = receivers(arguments.kwargs["gateway"])
    assert (webhook.options.kind, webhook.options.delay, broker.options.team) == (("collapse",), 30, ("BOS",))
