"""POST /graphql. A subscription is answered with server-sent events."""

import asyncio
import json
from collections.abc import AsyncGenerator, AsyncIterator
from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse

from onefact.model.refusals import Code, Refusal
from onefact_api.graphql.schema import execute, refused_reply, subscribe
from onefact_api.http.requests import RETRY_AFTER, is_stream, json_body, session_of

_KEEP_ALIVE_SECONDS = 15


async def graphql(request: Request) -> Response:
    session = await session_of(request)
    match await json_body(request):
        case {"query": str(query), **rest} if query.strip():
            variables, operation = rest.get("variables"), rest.get("operationName")
            if isinstance(variables, dict | None) and isinstance(operation, str | None):
                if is_stream(request.url.path, request.headers):
                    events = _events(subscribe(session, query, variables, operation))
                    unbuffered = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
                    return StreamingResponse(events, 200, unbuffered, "text/event-stream")
                reply = await execute(session, query, variables, operation)
                return (
                    JSONResponse(reply, 503, RETRY_AFTER) if _busy(reply) else JSONResponse(reply)
                )
    raise Refusal(Code.INVALID, 'Send {"query": "…"}, with `variables` as an object if need be.')


def _busy(reply: dict[str, Any]) -> bool:
    """Whether all that it has to say is that it should be sent again."""
    payloads = (reply.get("data") or {}).values()
    refusals = [p.get("userErrors") if isinstance(p, dict) else None for p in payloads]
    errors = [e["extensions"] for e in reply.get("errors", ())]
    errors += (error for listed in refusals for error in listed or ())
    alone = len(refusals) <= 1
    return alone and bool(errors) and all(e.get("code") == Code.UNAVAILABLE for e in errors)


async def _events(replies: AsyncGenerator[dict[str, Any], None]) -> AsyncIterator[str]:
    """As the GraphQL over SSE protocol has them, with a connection for each subscription."""
    queue: asyncio.Queue[dict[str, Any] | None] = asyncio.Queue(1)

    async def produce() -> None:
        try:
            async for reply in replies:
                await queue.put(reply)
        except Refusal as refusal:
            await queue.put(refused_reply(refusal))
        finally:
            await replies.aclose()
        await queue.put(None)

    producer = asyncio.create_task(produce())
    try:
        yield ":\n\n"
        while not (producer.done() and queue.empty()):
            try:
                if (reply := await asyncio.wait_for(queue.get(), _KEEP_ALIVE_SECONDS)) is None:
                    break
                yield f"event: next\ndata: {json.dumps(reply)}\n\n"
            except TimeoutError:
                yield ":\n\n"
        yield "event: complete\ndata:\n\n"
    finally:
        producer.cancel()
