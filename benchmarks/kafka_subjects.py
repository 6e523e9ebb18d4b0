"""The processes that the Kafka benchmarks set beside `pincite worker`."""

import argparse
import asyncio
import pickle
from pathlib import Path

from pincite_schemas import Limits, decode_answer, encode
from pincite_streams.kafka.topics import topic_names, topic_specs
from pincite_streams.settings import KafkaSettings
from pincite_streams.settings.stream import StreamSettings


def run_peer(kafka: KafkaSettings, port: int) -> None:
    """The worker's own Faust loop, with cite-right in the place of `cite`."""
    import cite_right
    from pydantic import TypeAdapter

    from pincite_schemas import MetricsEvent, StatusCounts, Timings, VerdictCounts
    from pincite_streams.runtime.agent import one_by_one
    from pincite_streams.runtime.delivery import Output
    from pincite_streams.runtime.service import Service

    topics, to_json = topic_names(kafka), TypeAdapter(list[cite_right.SpanCitations]).dump_json
    service = Service(
        "worker",
        kafka,
        StreamSettings(),
        Limits(),
        topics=topic_specs(kafka, Limits()),
        host="127.0.0.1",
        port=port,
    )

    async def handle(record) -> None:
        event = decode_answer(record.value)
        sources = [cite_right.SourceDocument(id=source.id, text=source.text) for source in event.sources]
        spans = cite_right.align_citations(event.answer, sources, backend="rust")
        metrics = MetricsEvent(
            answer_id=event.answer_id,
            timings=Timings(0.0),
            status_counts=StatusCounts(),
            verdict_counts=VerdictCounts(),
            documents_retrieved=[source.id for source in sources],
            documents_cited=[span.citations[0].source_id for span in spans if span.citations],
        )
        citation = Output(topics.citations, record.key, to_json(spans))
        service.delivery.submit(
            record, [citation], then=[Output(topics.metrics, record.key, encode(metrics))]
        )

    service.run(lambda _: service.consume(one_by_one(handle), topics.answers, isolate_crashes=True))


def run_bare(kafka: KafkaSettings, outputs_file: Path) -> None:
    """Stock Faust, with the worker's compression, sending outputs that were made earlier."""
    import faust

    outputs, topics = pickle.loads(outputs_file.read_bytes()), topic_names(kafka)

    async def serve() -> None:
        app = faust.App(
            f"{kafka.topic_prefix}.worker",
            broker=f"kafka://{kafka.broker}",
            key_serializer="raw",
            value_serializer="raw",
            producer_compression_type=kafka.compression,
            web_enabled=False,
            topic_disable_leader=True,
            datadir=outputs_file.parent / "bare",
        )
        citations, metrics = app.topic(topics.citations), app.topic(topics.metrics)

        @app.agent(app.topic(topics.answers))
        async def relay(stream) -> None:
            async for key, _ in stream.items():
                citation_event, metrics_event = outputs[key.rpartition(b"/")[0]]
                await citations.send(key=key, value=citation_event)
                await metrics.send(key=key, value=metrics_event)

        await app.start()
        await app.wait_until_stopped()

    asyncio.run(serve())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("subject", choices=["peer", "bare"])
    parser.add_argument("--broker")
    parser.add_argument("--topic-prefix")
    parser.add_argument("--metrics-port", type=int)
    parser.add_argument("--outputs", type=Path)
    options = parser.parse_args()
    kafka = KafkaSettings(broker=options.broker, topic_prefix=options.topic_prefix)
    if options.subject == "peer":
        return run_peer(kafka, options.metrics_port)
    return run_bare(kafka, options.outputs)


if __name__ == "__main__":
    main()
