import asyncio

from pincite_streams.analytics.outbox import Outbox


async def test_items_share_a_send_and_none_is_confirmed_before_it():
    sent, gate = [], asyncio.Event()

    async def send(items):
        await gate.wait()
        sent.append(list(items))

    outbox = Outbox(send)
    waiting = [asyncio.ensure_future(outbox.add(items)) for items in ([1], [2, 3])]
    await asyncio.sleep(0)
    later = outbox.add([4])
    assert not any(task.done() for task in waiting)

    gate.set()
    await asyncio.gather(*waiting)
    assert sent == [[1, 2, 3]]

    await later
    assert sent == [[1, 2, 3], [4]]
