"""Finds the final answers among the steps of a trace, and writes the answer event of each."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import cache
from itertools import islice
from types import SimpleNamespace
from typing import Literal

from msgspec.structs import replace

from pincite.adapters import from_langchain
from pincite_schemas import AnswerEvent, InvalidEventError, Source
from pincite_streams.traces.content import is_json
from pincite_streams.traces.prompts import MOST_DOCUMENTS, PromptParts, Shown, read_prompt, spellings
from pincite_streams.traces.steps import TracedText, TraceStep

Cause = Literal["no_model_call", "no_content", "no_reply", "no_documents"]
ADVICE: dict[Cause, str] = {
    "no_model_call": "no span is a call of a model; if one should be, instrument the model's client too",
    "no_content": "the model's reply is not in the trace; set OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT="
    "SPAN_ONLY (older releases also need OTEL_SEMCONV_STABILITY_OPT_IN=gen_ai_latest_experimental), and unset "
    "TRACELOOP_TRACE_CONTENT, OPENINFERENCE_HIDE_* and OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT",
    "no_reply": "the model failed, only called tools, or gave JSON without an `answer`",
    "no_documents": "the model was given no documents or tool results; if it was, instrument the retriever too",
}

# Shorter than this, a reply is a label such as "yes", and may stand in any text by chance.
_SHORTEST_PROSE = 12
# How far one step looks for another, which keeps the work linear in a trace of thousands.
_NEIGHBOURS = 32
_DEEPEST = 100
# Searches of a kilobyte, which take a few seconds in all.
_MOST_WORK = 10_000_000
_CUT = re.compile(r"(?:\.\.\.|…|truncated[^\n]{0,40}[\]>)])\s*\Z", re.IGNORECASE)
# As scrubbers of personal data write them: <PERSON>, [EMAIL_1], [Name redacted]. Apart, they are searched for faster.
_MASKS = [
    re.compile(mask, re.ASCII)
    for mask in (
        r"[<\[](?:[A-Z_]{3,40}\d{0,4}[>\]]|[\w ]{0,20}?(?i:redacted|masked)[\w ]{0,40})",
        *("REDACTED", "MASKED", r"\*\*\*\*", "██"),
    )
]
_ENDINGS = tuple(".!?。:>\"')]")
_SENTENCES = re.compile(r".*[.!?。\n](?=\s)", re.DOTALL)


def answers_of(trace_id: str, steps: Iterable[TraceStep]) -> list[AnswerEvent] | Cause:
    """The trace's answers, or why it has none. The order of the steps changes nothing."""
    return _Trace(trace_id, steps).answers()


class _Trace:
    def __init__(self, trace_id: str, steps: Iterable[TraceStep]) -> None:
        self._id = trace_id
        self._steps = {
            step.id: step for step in sorted(steps, key=lambda step: (step.start, step.end, step.id))
        }
        self._longest = max((step.longest for step in self._steps.values()), default=0)
        texts = (
            text
            for step in self._steps.values()
            for text in (step.output, *(each.text for each in step.prompt), *(d.text for d in step.documents))
        )
        is_round = self._longest % 100 == 0 or self._longest % 128 in (0, 127)
        self._has_length_limit = is_round or len({text for text in texts if len(text) == self._longest}) > 1
        self._spellings = cache(spellings)
        # A tool that only hands on what a model wrote, such as an agent's query engine, is no source.
        relays = {
            above.id
            for step in self._steps.values()
            if step.kind == "model"
            for above in self._ancestors(step)
            if above.kind == "tool" and self._is_quoted(step, above.output)
        }
        self._grounds = [
            step
            for step in self._steps.values()
            if step.kind in ("retrieval", "rerank", "tool") and step.id not in relays
        ]
        self._grounds_of_run: dict[str, list[TraceStep]] = {}
        for step in self._grounds:
            if run := self._run_of(step):
                self._grounds_of_run.setdefault(run.id, []).append(step)
        self._work = 0
        self._readings: dict[str, PromptParts] = {}
        # The calls that saw documents, or put several drafts together.
        self._grounded: set[str] = set()

    def answers(self) -> list[AnswerEvent] | Cause:
        models = [step for step in self._steps.values() if step.kind == "model"]
        calls = self._replies(models) if models else self._outputs_of_runs()
        if not calls:
            silent = any(not (step.output or step.failed or step.calls_tools) for step in models)
            return "no_content" if silent else "no_reply" if models else "no_model_call"
        queries = {step.input.strip() for step in self._grounds}
        calls = [call for call in calls if call.output.strip() not in queries]
        for at, call in enumerate(calls):
            self._readings[call.id] = self._read(call, calls[max(0, at - _NEIGHBOURS) : at])
        events, since = [], -1
        finals = self._finals(calls)
        for call in finals:
            if event := self._event(call, since):
                events.append(event)
            since = call.start
        return events or ("no_documents" if finals else "no_reply")

    def _ancestors(self, step: TraceStep) -> Iterator[TraceStep]:
        for _ in range(_DEEPEST):
            if step.parent not in self._steps:
                return
            step = self._steps[step.parent]
            yield step

    def _run_of(self, step: TraceStep) -> TraceStep | None:
        """The outermost span around it that says what the application gave back."""
        runs = [above for above in self._ancestors(step) if above.kind == "other" and above.output]
        return runs[-1] if runs else None

    def _is_inside(self, step: TraceStep, *kinds: str) -> bool:
        return any(above.kind in kinds for above in self._ancestors(step))

    def _replies(self, models: list[TraceStep]) -> list[TraceStep]:
        """The calls that gave text, each once, though a framework and its client may both have a span for it."""
        calls = [step for step in models if step.output and not (step.failed or step.calls_tools)]
        outer = {above.id for call in calls for above in self._ancestors(call)}
        calls = [call for call in calls if call.id not in outer]
        return [
            call
            for at, call in enumerate(calls)
            if not self._is_inside(call, "retrieval", "rerank", "check")
            and not any(
                each.output == call.output and each.start < call.end for each in calls[at + 1 : at + 2]
            )
        ]

    def _outputs_of_runs(self) -> list[TraceStep]:
        """Where the model has no span, the text that the application gave back, unless it is the documents."""
        return [
            replace(self._steps[name], start=self._steps[name].end, is_partial=True)
            for name, grounds in self._grounds_of_run.items()
            if (texts := [document.text for step in grounds for document in step.documents])
            and not all(text and text in self._steps[name].output for text in texts[:_NEIGHBOURS])
        ]

    def _finals(self, calls: list[TraceStep]) -> list[TraceStep]:
        """Not the rewritten question, a grade, a draft or a title."""
        runs = {call.id: self._run_of(call) for call in calls}
        returned = {
            call.id for call in calls if (run := runs[call.id]) and _is_returned(call.output, run.output)
        }
        told = {run.id for name in returned if (run := runs[name])}
        calls = [
            call
            for call in calls
            if (call.id in returned or not ((run := runs[call.id]) and run.id in told))
            and not is_json(call.output)
        ]
        calls = [call for call in calls if not self._is_inside(call, "tool")] or calls
        calls = [call for call in calls if len(call.output) >= _SHORTEST_PROSE] or calls[-1:]
        calls = [call for call in calls if call.id in returned or call.id in self._grounded] or calls
        return [
            call
            for at, call in enumerate(calls, 1)
            if not any(self._is_draft_of(call, later) for later in calls[at : at + _NEIGHBOURS])
        ]

    def _is_quoted(self, call: TraceStep, text: str) -> bool:
        reply = call.output.strip()
        return len(reply) >= _SHORTEST_PROSE and any(each in text for each in self._spellings(reply))

    def _is_draft_of(self, call: TraceStep, later: TraceStep) -> bool:
        """Not a reply that only copies its document, nor an earlier turn that a tool's result bears out."""
        roles = {each.role for each in later.prompt if self._is_quoted(call, each.text)}
        return bool(roles & {"system", "user"} or roles == {"tool"}) and not any(
            call.output.strip() in each.document.text for each in self._readings[call.id].shown
        )

    def _grounds_before(self, call: TraceStep) -> list[TraceStep]:
        run = self._run_of(call) or call
        grounds = self._grounds_of_run.get(run.id, self._grounds)
        end = bisect_left(grounds, max(call.end, call.start + 1), key=lambda step: step.start)
        has_results = any(message.role == "tool" for message in call.prompt)
        steps = grounds[max(0, end - 4 * _NEIGHBOURS) : end]
        return [step for step in steps if not step.failed and not (has_results and step.kind == "tool")]

    def _documents(self, step: TraceStep) -> list[TracedText]:
        found = [TracedText(step.output, step.name)] if step.kind == "tool" else step.documents
        # A document as long as anything in the trace is in no prompt, so only its ending tells.
        marked = [
            replace(each, is_cut=True) if len(each.text) == self._longest and _breaks_off(each.text) else each
            for each in found
        ]
        return [*marked, TracedText(is_cut=True)] if step.is_partial else marked

    def _is_cut(self, text: str) -> bool:
        return self._has_length_limit and len(text) == self._longest and _breaks_off(text)

    def _has_cut_prompt(self, call: TraceStep) -> bool:
        return any(self._is_cut(message.text) for message in call.prompt)

    def _charge(self, call: TraceStep, grounds: list[TraceStep]) -> None:
        """Each document is looked for in each message, in several spellings."""
        size = 20 + sum(2 + len(message.text) // 1000 for message in call.prompt)
        self._work += size * (_NEIGHBOURS + sum(1 + len(step.documents) for step in grounds))
        self._work += len((self._run_of(call) or call).output) // 1000
        if self._work > _MOST_WORK:
            raise InvalidEventError("max_sources", "the trace has too many prompts and documents; split it")

    def _read(self, call: TraceStep, earlier: list[TraceStep]) -> PromptParts:
        """An answer that refines drafts rests on their documents too."""
        grounds = self._grounds_before(call)
        self._charge(call, grounds)
        drafts = [each for each in earlier if self._is_draft_of(each, call)]
        # A draft may also be handed back as the assistant's turn, with nothing retrieved since.
        turns, since = {each.text for each in call.prompt}, grounds[-1].start if grounds else 0
        builds_on = drafts + [each for each in earlier if each.output in turns and each.start >= since]
        newest_first = (document for step in reversed(grounds) for document in self._documents(step))
        retrieved = list(islice(newest_first, MOST_DOCUMENTS))
        asked = [step.input.strip() for step in (*grounds, *self._ancestors(call)) if step.input.strip()]
        written = [spelling for draft in drafts for spelling in self._spellings(draft.output.strip())]
        reading = read_prompt(call.prompt, retrieved, asked, written)
        if reading.shown or len(drafts) > 1 or (drafts and any(each.role == "tool" for each in call.prompt)):
            self._grounded.add(call.id)
        inherited = {
            each.document.text: each.document for d in builds_on for each in self._readings[d.id].shown
        }
        is_whole = not any(each.is_partial or self._has_cut_prompt(each) for each in builds_on)
        for each in reading.shown:
            inherited.pop(each.document.text, None)
        question = reading.question or call.input or next(reversed(asked), None)
        shown = [*map(Shown, inherited.values()), *reading.shown]
        has_documents = is_whole and (reading.has_documents or bool(inherited))
        return PromptParts(shown, question, reading.conversation, has_documents)

    def _last_retrieved(self, grounds: list[TraceStep]) -> list[TracedText]:
        """For a prompt that does not show its documents: what the outermost retrievers and rerankers left."""
        kept: list[list[TracedText]] = []
        outer = [step for step in grounds if not self._is_inside(step, "retrieval", "rerank")]
        wrappers = {above.id for step in outer if step.kind != "tool" for above in self._ancestors(step)}
        for step in outer:
            documents = self._documents(step)
            if step.kind == "rerank":
                texts = {document.text for document in documents}
                kept = [each for each in kept if texts.isdisjoint(document.text for document in each)]
            if step.id not in wrappers:
                kept.append(documents)
        return [document for documents in kept for document in documents]

    def _event(self, call: TraceStep, since: int) -> AnswerEvent | None:
        """`since` is when the answer before this one was begun."""
        reading, grounds = self._readings[call.id], self._grounds_before(call)
        if not reading.shown and not grounds:
            return None
        shown = list(reading.shown)
        is_cut = self._has_cut_prompt(call)
        retrieved = self._last_retrieved([step for step in grounds if step.start > since] or grounds)
        has_unread = any(each.is_cut and not each.text for each in retrieved)
        if is_cut or call.is_partial or not reading.has_documents:
            seen = {each.document.text for each in shown}
            shown += [Shown(each) for each in retrieved if each.text not in seen or not each.text]
        if is_cut or (call.prompt and call.is_partial):
            shown = [Shown(replace(each.document, is_cut=True)) for each in shown]
        elif has_unread and reading.has_documents and any(each.number is None for each in shown):
            shown.append(Shown(TracedText(is_cut=True)))
        context = {
            name: value for step in (*self._ancestors(call), call) for name, value in step.context.items()
        }
        return AnswerEvent(
            answer_id=f"{self._id}-{call.id}",
            answer=self._answer(call),
            sources=[*_sources(shown)],
            question=reading.question,
            conversation=reading.conversation or None,
            app=call.app or None,
            model=call.name or None,
            created_at=datetime.fromtimestamp(call.end / 1e9, UTC) if call.end else None,
            passthrough={"trace_id": self._id, "span_id": call.id, **context},
        )

    def _answer(self, call: TraceStep) -> str:
        """Without an agent's thoughts, which the application took off, or a last sentence that is cut short."""
        run, text = self._run_of(call), call.output
        if run and len(run.output) >= _SHORTEST_PROSE and run.output in text:
            text = run.output
        whole = _SENTENCES.match(text) if self._is_cut(text) else None
        return whole[0] if whole else text


def _is_returned(reply: str, output: str) -> bool:
    reply, output = reply.strip(), output.strip()
    if min(len(reply), len(output)) < _SHORTEST_PROSE:
        return reply == output
    return output in reply or any(spelling in output for spelling in spellings(reply))


def _breaks_off(text: str) -> bool:
    return not text.rstrip(" ").endswith(_ENDINGS)


def _sources(shown: list[Shown]) -> list[Source]:
    numbers = [each.number for each in shown]
    is_numbered = None not in numbers and len(set(numbers)) == len(numbers)
    documents = [each.document for each in shown]
    lacks_one = not all(each.text for each in documents)
    if not is_numbered:
        documents = [each for each in documents if each.text or each.id] or documents
        documents = list({(each.id, each.text): each for each in documents}.values())
    sources = from_langchain(
        SimpleNamespace(page_content=_whole_words(each), metadata=each.metadata, id=each.id[:1024] or None)
        for each in documents
    )
    for at, (source, document) in enumerate(zip(sources, documents, strict=True)):
        if source.id == source.chunk_id:  # LlamaIndex's ids are those of chunks.
            source.id = str(source.metadata.get("file_name") or source.id)
        masks = [mask for mask in _MASKS if mask.search(source.text)]
        for mask in masks:  # In capitals it would be read as a name, and contradict the one that it hides.
            source.text = mask.sub(lambda found: found[0].lower(), source.text)
        if document.is_cut or lacks_one or masks or _CUT.search(document.text[-60:]):
            source.metadata["excerpt"] = True
        if is_numbered:
            source.index = numbers[at]
        else:
            source.metadata["numbering"] = "unknown"
    return sources


def _whole_words(document: TracedText) -> str:
    """Cut short, "24 months" would read as "2"."""
    text = document.text
    if ending := _CUT.search(text, max(0, len(text) - 60)):
        return text[: ending.start()].rpartition(" ")[0] or text
    return text.rpartition(" ")[0] or text if document.is_cut and _breaks_off(text) else text
