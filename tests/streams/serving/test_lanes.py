import asyncio

import pytest

from pincite_streams.serving.lanes import MAX_WAIT_SECONDS, Lane, OverloadedError


async def test_a_long_wait_closes_a_lane_until_it_ends():
    now = 0.0
    lane = Lane(capacity=100, width=1, clock=lambda: now)
    async with lane:
        waiter = asyncio.create_task(lane.__aenter__())
        await asyncio.sleep(0)
        with lane.admit():
            assert lane.waiting == 1
        now += MAX_WAIT_SECONDS + 0.1
        with pytest.raises(OverloadedError), lane.admit():
            pass
    await waiter
    with lane.admit():
        assert lane.waiting == 0
