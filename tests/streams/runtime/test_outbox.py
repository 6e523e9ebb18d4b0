import asyncio

from pincite_streams.runtime.outbox import Outbox


async def test_items_share_a_send_and_no_flush_returns_before_it():
    sent, gate = [], asyncio.Event()

    async def send(outputs):
        await gate.wait()
        return outputs

    outbox = Outbox(lambda items: [sum(items)], send, sent.append)
    outbox.add([1])
    outbox.add([2, 3])
    flushes = [asyncio.create_task(outbox.flush()) for _ in range(2)]
    await asyncio.sleep(0.01)
    assert not any(flush.done() for flush in flushes)

    outbox.add([4])
    gate.set()
    await asyncio.gather(*flushes)
    assert sent == [[6], [4]]
