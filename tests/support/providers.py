"""One answer as each provider's API gives it, in JSON and as its SDK's object."""

import json

# Each unit counts the opening differently, and "nine" is wrong.
OPENING = "🌍🌍🌍🌍🌍🌍 咖啡馆的营业时间如下？\n\n"
TRUE = "The café opens at seven on weekdays."
FALSE = "The terrace 🌞 closes at nine in winter."
HOURS = "Welcome to the café 😀. The café opens at seven on weekdays."
TERRACE = "The terrace 🌞 closes at five in winter."
HOURS_URL, TERRACE_URL = "https://example.org/hours", "https://example.org/terrace"


def utf8(text):
    return len(text.encode())


def anthropic(first=None, second=None):
    first = first or {"type": "char_location", "document_index": 0, "document_title": "Hours"} | {
        "start_char_index": HOURS.index(TRUE),
        "end_char_index": len(HOURS),
    }
    second = second or {
        "type": "page_location",
        "document_index": 1,
        "start_page_number": 4,
        "end_page_number": 5,
    }
    content = [
        {"type": "thinking", "thinking": "Look for the hours.", "signature": "s"},
        {"type": "text", "text": OPENING},
        {"type": "text", "text": TRUE, "citations": [first | {"cited_text": TRUE}]},
        {"type": "text", "text": " "},
        {"type": "text", "text": FALSE, "citations": [second | {"cited_text": TERRACE}]},
    ]
    usage = {"input_tokens": 1, "output_tokens": 1}
    return {
        "id": "r-1",
        "type": "message",
        "role": "assistant",
        "model": "m",
        "content": content,
        "usage": usage,
    }


def openai_response(*output):
    settings = {"parallel_tool_calls": False, "tool_choice": "auto", "tools": []}
    return {
        "id": "r-1",
        "object": "response",
        "created_at": 0,
        "model": "m",
        "output": list(output),
        **settings,
    }


def openai_message(*parts):
    content = [{"type": "output_text", "text": text, "annotations": list(notes)} for text, *notes in parts]
    return {"id": "m", "type": "message", "role": "assistant", "status": "completed", "content": content}


def openai_files(with_results=True):
    chunks = [("f-1", "Dogs are welcome."), ("f-2", TERRACE), ("f-1", HOURS)]
    results = [{"file_id": file, "filename": f"{file}.txt", "text": text} for file, text in chunks]
    search = {"id": "s", "type": "file_search_call", "status": "completed", "queries": ["hours"]}

    def cited(text, file):
        return text, {
            "type": "file_citation",
            "file_id": file,
            "filename": f"{file}.txt",
            "index": len(text) - 1,
        }

    message = openai_message(cited(OPENING + TRUE, "f-1"), cited(" " + FALSE, "f-2"))
    return openai_response(search | {"results": results if with_results else None}, message)


def link_after(text, url):
    """The text with a link after it, and the range of that link."""
    url += "?utm_source=openai"
    linked = f"{text} ([example.org]({url}))"
    return linked, {"url": url, "title": "Café", "start_index": len(text) + 1, "end_index": len(linked)}


def openai_web():
    parts = [link_after(OPENING + TRUE, HOURS_URL), link_after(" " + FALSE, TERRACE_URL)]
    return openai_response(openai_message(*((text, note | {"type": "url_citation"}) for text, note in parts)))


def chat(content, **more):
    choice = {
        "index": 0,
        "finish_reason": "stop",
        "message": {"role": "assistant", "content": content, **more},
    }
    return {"id": "r-1", "object": "chat.completion", "created": 0, "model": "m", "choices": [choice]}


def openai_chat():
    text = f"{OPENING}{TRUE} {FALSE}"
    notes = [
        {
            "url": url,
            "title": "Café",
            "start_index": text.index(claim),
            "end_index": text.index(claim) + len(claim),
        }
        for claim, url in ((TRUE, HOURS_URL), (FALSE, TERRACE_URL))
    ]
    return chat(text, annotations=[{"type": "url_citation", "url_citation": note} for note in notes])


def azure():
    chunks = [
        {"content": text, "filepath": "cafe.txt", "chunk_id": "0", "url": None} for text in (TERRACE, HOURS)
    ]
    return chat(f"{OPENING}{TRUE} [doc2] {FALSE} [doc1]", context={"citations": chunks, "intent": "[]"})


def gemini(chunks=None):
    parts = [
        {"text": "Look for the hours.", "thought": True},
        {"text": OPENING + TRUE},
        {"text": " " + FALSE},
    ]
    segments = [
        {"partIndex": 1, "startIndex": utf8(OPENING), "endIndex": utf8(OPENING + TRUE), "text": TRUE},
        {"partIndex": 2, "startIndex": 1, "endIndex": 1 + utf8(FALSE), "text": FALSE},
    ]
    grounding = {
        "groundingChunks": chunks
        or [
            {"retrievedContext": {"title": "terrace.pdf", "text": TERRACE, "pageNumber": 4}},
            {"retrievedContext": {"uri": "gs://cafe/hours.txt", "ragChunk": {"text": HOURS}}},
        ],
        "groundingSupports": [
            {"segment": segment, "groundingChunkIndices": [1 - at]} for at, segment in enumerate(segments)
        ],
    }
    candidate = {"content": {"role": "model", "parts": parts}, "groundingMetadata": grounding}
    return {"responseId": "r-1", "modelVersion": "m", "candidates": [candidate]}


def gemini_web():
    return gemini([{"web": {"uri": url, "title": "example.org"}} for url in (TERRACE_URL, HOURS_URL)])


def bedrock_generation():
    text = f"{OPENING}{TRUE} {FALSE}"

    def cited(claim, source, location):
        span = {"start": text.index(claim), "end": text.index(claim) + len(claim) - 1}
        return {
            "generatedResponsePart": {"textResponsePart": {"text": claim, "span": span}},
            "retrievedReferences": [{"content": {"type": "TEXT", "text": source}, "location": location}],
        }

    citations = [
        cited(TRUE, HOURS, {"type": "S3", "s3Location": {"uri": "s3://cafe/hours.txt"}}),
        cited(FALSE, TERRACE, {"type": "WEB", "webLocation": {"url": TERRACE_URL}}),
    ]
    return {"sessionId": "s-1", "output": {"text": text}, "citations": citations}


def bedrock_converse():
    def cited(claim, excerpt, location):
        citation = {"title": "Café", "sourceContent": [{"text": excerpt}], "location": location}
        return {
            "citationsContent": {
                "content": [{"text": claim[:9]}, {"text": claim[9:]}],
                "citations": [citation],
            }
        }

    content = [
        {"text": OPENING},
        cited(
            TRUE, TRUE, {"documentChar": {"documentIndex": 0, "start": HOURS.index(TRUE), "end": len(HOURS)}}
        ),
        {"text": " "},
        cited(FALSE, TERRACE, {"documentPage": {"documentIndex": 1, "start": 4, "end": 5}}),
    ]
    return {
        "output": {"message": {"role": "assistant", "content": content}},
        "stopReason": "end_turn",
        "usage": {"inputTokens": 1, "outputTokens": 1, "totalTokens": 2},
        "metrics": {"latencyMs": 1},
    }


def cohere():
    content = [
        {"type": "thinking", "thinking": "Look for the hours."},
        {"type": "text", "text": OPENING + TRUE},
        {"type": "text", "text": " " + FALSE},
    ]
    hours = {
        "type": "document",
        "id": "doc:0",
        "document": {"id": "doc:0", "title": "Hours", "snippet": HOURS},
    }
    terrace = {"type": "tool", "id": "search:0", "tool_output": {"text": TERRACE}}

    def cited(block, start, text, source, kind="TEXT_CONTENT"):
        place = {"content_index": block, "start": start, "end": start + len(text)}
        return {**place, "text": text, "sources": [source], "type": kind}

    citations = [
        cited(0, 13, "hours", hours, "THINKING_CONTENT"),
        cited(1, len(OPENING), TRUE, hours),
        cited(2, 1, FALSE, terrace),
    ]
    message = {"role": "assistant", "content": content, "citations": citations}
    return {"id": "r-1", "finish_reason": "COMPLETE", "message": message}


def cohere_version_1():
    text = f"{OPENING}{TRUE} {FALSE}"
    citations = [
        {
            "start": text.index(claim),
            "end": text.index(claim) + len(claim),
            "text": claim,
            "document_ids": [name],
        }
        for claim, name in ((TRUE, "doc_0"), (FALSE, "doc_1"))
    ]
    documents = [{"id": "doc_0", "text": HOURS}, {"id": "doc_1", "text": TERRACE}]
    return {"generation_id": "r-1", "text": text, "citations": citations, "documents": documents}


def perplexity(with_snippets=True):
    response = chat(f"{OPENING}{TRUE}[2] {FALSE}[1]")
    response["choices"][0]["delta"] = {"role": "assistant", "content": ""}
    results = [
        {"url": url, "title": "Café", "snippet": text if with_snippets else None}
        for url, text in ((HOURS_URL, HOURS), (TERRACE_URL, TERRACE))
    ]
    return response | {"citations": [TERRACE_URL, HOURS_URL], "search_results": results}


def as_sdk_gives_it(response):
    """Each SDK validates the JSON, so these also show that the JSON above has the providers' shape."""
    if response.get("type") == "message":
        from anthropic.types import Message as Kind
    elif response.get("object") == "response":
        from openai.types.responses import Response as Kind
    elif "search_results" in response:
        from perplexity.types import StreamChunk as Kind
    elif "choices" in response:
        from openai.types.chat import ChatCompletion as Kind
    elif "candidates" in response:
        from google.genai.types import GenerateContentResponse as Kind
    elif "message" in response:
        from cohere import V2ChatResponse as Kind
    elif "generation_id" in response:
        from cohere import NonStreamedChatResponse as Kind
    else:
        return _as_botocore_gives_it(response)
    return Kind.model_validate(response)


def _as_botocore_gives_it(response):
    """Without a client, which would look for credentials."""
    from botocore import loaders, model, parsers, validate

    service, operation = ("bedrock-agent-runtime", "RetrieveAndGenerate")
    if "usage" in response:
        service, operation = ("bedrock-runtime", "Converse")
    described = model.ServiceModel(loaders.Loader().load_service_model(service, "service-2"))
    shape = described.operation_model(operation).output_shape
    validate.validate_parameters(response, shape)
    reply = {
        "status_code": 200,
        "headers": {"x-amzn-requestid": "r-1"},
        "body": json.dumps(response).encode(),
    }
    return parsers.create_parser("rest-json").parse(reply, shape)
