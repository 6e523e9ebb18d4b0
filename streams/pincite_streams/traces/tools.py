"""A verdict in the form that each tracing tool takes."""

import base64
import os
import re
import uuid
from collections.abc import Callable, Iterable
from typing import NamedTuple
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

import msgspec

import pincite
from pincite.api.flags import verdict_counts, worst_claim
from pincite.plugins.extras import import_extra
from pincite_schemas import CitationEvent, SpanCitations
from pincite_streams.errors import SettingsError
from pincite_streams.kafka.dead_letters import Header
from pincite_streams.settings.traces import ScoreSettings

NAME = "pincite"
_FINDINGS = ("contradicted", "not_found", "undecided", "backed")
_CONTEXT = re.compile(r"\w\w-([0-9a-f]{32})-([0-9a-f]{16})-\w\w")
_LONGEST_QUOTE = 500


class Score(NamedTuple):
    """`value` is the answer's groundedness, and `seconds` the time of its citation event."""

    trace_id: str
    span_id: str
    answer_id: str
    decision: str
    value: float | None
    explanation: str
    counts: dict[str, int]
    seconds: float
    environment: str | None


class Tool(NamedTuple):
    name: str
    url: str
    headers: dict[str, str]
    encode: Callable[[list[Score]], bytes]
    takes_lists: bool = True

    @property
    def proxy(self) -> str | None:
        """Only for https, since a proxy would read the keys of a plain request."""
        url = urlsplit(self.url)
        return getproxies().get("https") if url.scheme == "https" and not proxy_bypass(url.netloc) else None


def score_of(
    cited: CitationEvent, headers: Iterable[Header], seconds: float, with_text: bool
) -> Score | None:
    """None for an answer that names no span, in its `passthrough` or in a `traceparent` header."""
    passed = cited.passthrough or {}
    contexts = [f"00-{passed.get('trace_id')}-{passed.get('span_id')}-01"]
    contexts += [
        (value or b"").decode(errors="replace") for name, value in headers if name.lower() == "traceparent"
    ]
    if not (found := next(filter(None, (_CONTEXT.fullmatch(each.lower()) for each in contexts)), None)):
        return None
    summary, environment = cited.summary, passed.get("environment")
    counts = {finding: getattr(summary, finding) or 0 for finding in _FINDINGS}
    counts["failed_markers"] = len(cited.verification.issues)
    tally = ", ".join(f"{count} {name.replace('_', ' ')}" for name, count in counts.items() if count)
    explanation = f"{tally or 'No claims'}. {_about_worst_claim(cited, with_text)}".strip()
    return Score(
        trace_id=found[1],
        span_id=found[2],
        answer_id=cited.answer_id,
        decision=str(summary.decision),
        value=summary.groundedness,
        explanation=explanation,
        counts=counts,
        seconds=seconds,
        environment=environment if isinstance(environment, str) else None,
    )


def _about_worst_claim(cited: CitationEvent, with_text: bool) -> str:
    """A claim often repeats its document, and a reason's message may quote one, so by default only codes."""
    fault, span = next(iter(verdict_counts(cited)), None), worst_claim(cited)
    if span is None or fault == "backed":
        return ""
    codes = ", ".join(dict.fromkeys(reason.code for reason in span.reasons))
    place = f"The claim at {span.answer_span.char_start}-{span.answer_span.char_end} of the answer"
    verdict = f"{place}: {fault}" + (f" ({codes})." if codes else ".")
    return " ".join([verdict, *_quotes(span)]) if with_text else verdict


def _quotes(span: SpanCitations) -> list[str]:
    claim = f"“{span.answer_span.text[:_LONGEST_QUOTE]}”"
    evidence = [f"{each.source_id}: “{each.evidence[:_LONGEST_QUOTE]}”" for each in span.citations[:1]]
    return [claim, *(each.message for each in span.reasons[:1]), *evidence]


def chosen_tool(settings: ScoreSettings) -> Tool:
    """Each tool's credentials are in the variables that its own clients read."""
    tools = {_phoenix: settings.phoenix_url, _langfuse: settings.langfuse_url, _otlp: settings.otlp_url}
    named = [make(url.rstrip("/")) for make, url in tools.items() if url]
    if len(named) != 1:
        raise SettingsError(
            "give one of --phoenix-url, --langfuse-url and --otlp-url; run a process for each tool"
        )
    if not all(re.fullmatch("[ -~]*", name + value) for name, value in named[0].headers.items()):
        raise SettingsError(
            f"the credentials for {named[0].name} go into a header, so they must be printable ASCII"
        )
    return named[0]


def _phoenix(url: str) -> Tool:
    def encode(scores: list[Score]) -> bytes:
        annotations = [
            {
                "span_id": score.span_id,
                "name": NAME,
                "annotator_kind": "CODE",
                # Phoenix replaces the annotation that has the same span, name and identifier.
                "identifier": score.answer_id,
                "result": {"label": score.decision, "score": score.value, "explanation": score.explanation},
                "metadata": score.counts,
            }
            for score in scores
        ]
        return msgspec.json.encode({"data": annotations})

    key = os.environ.get("PHOENIX_API_KEY", "").strip()
    headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {key}"} if key else {})
    # Without `sync` it says 200 before it has stored anything.
    return Tool("phoenix", f"{url}/v1/span_annotations?sync=true", headers, encode)


def _langfuse(url: str) -> Tool:
    def encode(scores: list[Score]) -> bytes:
        [score] = scores
        identity = f"{NAME}:{score.trace_id}/{score.span_id}/{score.answer_id}"
        fields = {
            # Langfuse replaces the score that has the same id.
            "id": str(uuid.uuid5(uuid.NAMESPACE_URL, identity)),
            "name": NAME,
            "traceId": score.trace_id,
            "observationId": score.span_id,
            "dataType": "CATEGORICAL",
            "value": score.decision,
            "comment": score.explanation,
            "metadata": {**score.counts, "groundedness": score.value},
        }
        return msgspec.json.encode(fields | ({"environment": score.environment} if score.environment else {}))

    keys = [os.environ.get(f"LANGFUSE_{kind}_KEY", "").strip() for kind in ("PUBLIC", "SECRET")]
    if not all(keys):
        raise SettingsError("--langfuse-url needs LANGFUSE_PUBLIC_KEY and LANGFUSE_SECRET_KEY")
    basic = base64.b64encode(":".join(keys).encode()).decode()
    headers = {"Content-Type": "application/json", "Authorization": f"Basic {basic}"}
    return Tool("langfuse", f"{url}/api/public/scores", headers, encode, takes_lists=False)


def _otlp(url: str) -> Tool:
    request = import_extra(
        "opentelemetry.proto.collector.logs.v1.logs_service_pb2", "otel"
    ).ExportLogsServiceRequest

    def encode(scores: list[Score]) -> bytes:
        records = [
            {
                "event_name": "gen_ai.evaluation.result",
                "time_unix_nano": round(max(score.seconds, 0) * 1000) * 10**6,
                "trace_id": bytes.fromhex(score.trace_id),
                "span_id": bytes.fromhex(score.span_id),
                "attributes": _attributes(
                    {
                        "gen_ai.evaluation.name": NAME,
                        "gen_ai.evaluation.score.label": score.decision,
                        "gen_ai.evaluation.score.value": score.value,
                        "gen_ai.evaluation.explanation": score.explanation,
                        "pincite.answer_id": score.answer_id,
                        **{f"pincite.{name}": count for name, count in score.counts.items()},
                    }
                ),
            }
            for score in scores
        ]
        scope = {"scope": {"name": NAME, "version": pincite.__version__}, "log_records": records}
        logs = {"resource": {"attributes": _attributes({"service.name": NAME})}, "scope_logs": [scope]}
        return bytes(request(resource_logs=[logs]).SerializeToString())

    pairs = (pair.partition("=") for pair in os.environ.get("OTEL_EXPORTER_OTLP_HEADERS", "").split(","))
    headers = {name.strip(): unquote(value.strip()) for name, _, value in pairs if value}
    headers["Content-Type"] = "application/x-protobuf"
    return Tool("otlp", url.removesuffix("/v1/logs") + "/v1/logs", headers, encode)


def _attributes(values: dict[str, object]) -> list[dict[str, object]]:
    fields = {str: "string_value", int: "int_value", float: "double_value"}
    return [
        {"key": key, "value": {fields[type(value)]: value}}
        for key, value in values.items()
        if value is not None
    ]
