from pincite_streams.runtime.health import Health
from pincite_streams.runtime.ledger import Partition


class Watched:
    def __init__(self):
        self.now = 0
        self.health = Health(60, lambda: self.now)

    def run(self, seconds, *, consuming=True, lag=0, broker=True):
        for _ in range(seconds):
            self.now += 1
            self.health.report(consuming=consuming, lag={Partition("in", 0): lag})
            if broker:
                self.health.broker_answered()
        return self.health.alive(), self.health.ready()


def test_a_long_wait_for_the_broker_at_start_up_is_no_stall():
    watched = Watched()
    watched.now = 1000
    assert (watched.health.alive(), watched.health.ready()) == (None, "waiting for the broker")
    assert watched.run(5, consuming=False) == (None, "joining the consumer group")


def test_lag_is_a_stall_only_after_a_minute_without_progress():
    watched = Watched()
    assert watched.run(1000) == watched.run(59, lag=3) == (None, None)
    watched.health.progressed()
    assert watched.run(59, lag=3) == (None, None)
    assert watched.run(2, lag=3) == ("a lag of 3, and no progress for 61 s",) * 2


def test_a_rebalance_that_never_ends_is_a_stall():
    assert Watched().run(62, consuming=False)[0] == "rebalancing, and no progress for 61 s"


def test_a_silent_broker_fails_readiness_alone():
    assert Watched().run(100, broker=False) == (None, "the broker does not answer")
