"""A polled document within its bytes, but with too many values or bad entries."""

import pytest

from tests.ingest.ingesting import ingesting
from tests.ingest.site import SCOREBOARD
from tests.stack import eventually
from winprob.errors import InputError
from winprob_services.ingest.polled.bounds import MAX_FAULTS, MAX_VALUES, decode_document


def test_values():
    assert len(decode_document(b"[%b0]" % (b"0," * (MAX_VALUES - 1)))) == MAX_VALUES
    with pytest.raises(InputError, match=f"the limit is {MAX_VALUES:,}"):
        decode_document(b"[%b0]" % (b"0," * MAX_VALUES))


@pytest.mark.parametrize(("entries", "limit"), [(MAX_FAULTS + 1, MAX_FAULTS), (MAX_VALUES, MAX_VALUES)])
async def test_such_a_document_is_rejected_once_as_a_whole(stack, site, entries, limit):
    site.put(SCOREBOARD, {"scoreboard": {"games": [{}] * entries}})
    async with ingesting(stack.bus, "nba", site=site):
        [reason] = await eventually(stack.rejected)
    assert f"the limit is {limit:,}" in reason
