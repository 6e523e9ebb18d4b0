import asyncio

import pytest
from aiokafka.errors import (
    MessageSizeTooLargeError,
    NotLeaderForPartitionError,
    TopicAuthorizationFailedError,
)

from pincite_streams.errors import BrokerError
from pincite_streams.runtime.sending import Output, RetryingSender


class Broker:
    """Fails the sends of a value with the errors listed for it, one after another."""

    def __init__(self, **errors):
        self.written, self.retries, self._errors = [], [], errors
        self.sender = RetryingSender(self._enqueue, lambda: self.retries.append(1))

    async def _enqueue(self, output):
        future, name = asyncio.get_running_loop().create_future(), output.value.decode()
        if self._errors.get(name):
            future.set_exception(self._errors[name].pop(0)())
        else:
            self.written.append(name)
            future.set_result(name)
        return future


def outputs(names):
    return [Output("out", b"key", name.encode()) for name in names]


async def test_a_passing_failure_is_tried_again_and_the_last_value_stays_last():
    broker = Broker(b=[NotLeaderForPartitionError] * 2)
    assert await broker.sender.send(outputs("abc")) == ["a", "b", "c"]
    assert (broker.written, broker.retries) == (["a", "c", "b", "c"], [1])


async def test_a_failure_repeats_no_output_of_another_key():
    broker = Broker(a=[NotLeaderForPartitionError])
    await broker.sender.send([Output("out", b"one", b"a"), Output("out", b"two", b"b")])
    assert broker.written == ["b", "a"]


async def test_only_the_output_that_is_too_large_alone_has_no_receipt():
    broker = Broker(a=[MessageSizeTooLargeError], b=[MessageSizeTooLargeError] * 9)
    assert await broker.sender.send(outputs("abc")) == ["a", None, "c"]


async def test_thousands_that_fail_together_go_again_in_a_few_requests():
    requests, batch = [], []

    def answer():
        requests.append(len(batch))
        for future in batch:
            if len(batch) > 600:
                future.set_exception(MessageSizeTooLargeError())
            else:
                future.set_result("written")
        batch.clear()

    async def enqueue(output):
        loop = asyncio.get_running_loop()
        if not batch:
            loop.call_soon(answer)
        batch.append(loop.create_future())
        return batch[-1]

    assert await RetryingSender(enqueue, pytest.fail).send(outputs("a" * 2000)) == ["written"] * 2000
    assert len(requests) <= 10


async def test_a_lasting_refusal_names_the_topic_and_the_cause():
    with pytest.raises(BrokerError, match=r"to out: .*TopicAuthorizationFailed"):
        await Broker(a=[TopicAuthorizationFailedError] * 2).sender.send(outputs("a"))


async def test_a_shared_output_that_is_too_large_ends_the_service():
    with pytest.raises(BrokerError, match="larger than out allows"):
        await Broker(b=[MessageSizeTooLargeError] * 2).sender.send_all(outputs("ab"))
