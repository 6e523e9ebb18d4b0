import asyncio

import pytest

from pincite_streams.serving.lanes import MAX_WAIT_SECONDS, Lane, OverloadedError


async def calls(lane, count):
    """Callers of the lane, and the jobs that it has started so far."""
    jobs = []

    def start():
        jobs.append(asyncio.get_running_loop().create_future())
        return jobs[-1]

    callers = [asyncio.create_task(lane.run(start)) for _ in range(count)]
    await settle()
    return callers, jobs


async def settle():
    for _ in range(5):
        await asyncio.sleep(0)


async def test_a_long_wait_closes_a_lane_until_it_ends():
    now = 0.0
    lane = Lane(capacity=100, width=1, clock=lambda: now)
    callers, jobs = await calls(lane, 2)
    with lane.admit():
        assert lane.waiting == 1
    now += MAX_WAIT_SECONDS + 0.1
    with pytest.raises(OverloadedError), lane.admit():
        pass
    jobs[0].set_result("first")
    await settle()
    with lane.admit():
        jobs[1].set_result("second")
    assert await asyncio.gather(*callers) == ["first", "second"]


async def test_a_caller_who_leaves_frees_no_turn_until_its_job_ends():
    lane = Lane(capacity=100, width=1)
    (running, waiting, last), jobs = await calls(lane, 3)
    running.cancel(), waiting.cancel()
    await settle()
    assert (len(jobs), lane.waiting) == (1, 1)
    jobs[0].set_result("unread")
    await settle()
    jobs[1].set_result("last")
    assert (await last, len(jobs)) == ("last", 2)
