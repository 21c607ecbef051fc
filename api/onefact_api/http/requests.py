"""What every route does with a request: read it within limits, open its session, refuse it."""

import json
import re
from typing import Any
from urllib.parse import unquote

from starlette.requests import HTTPConnection, Request
from starlette.responses import JSONResponse, Response

from onefact.model import limits
from onefact.model.refusals import Code, Refusal
from onefact.service.service import Service
from onefact.service.session import Session
from onefact_api.graphql.schema import refusal_details

_STATUS = {
    Code.UNAUTHENTICATED: 401,
    Code.FORBIDDEN: 403,
    Code.NOT_FOUND: 404,
    Code.CONFLICT: 409,
    Code.TOO_LARGE: 413,
    Code.UNAVAILABLE: 503,
}
_ESCAPED_SURROGATE = re.compile(rb"\\u[dD][89a-fA-F]")
_SURROGATE = re.compile("[\ud800-\udfff]")


def service_of(connection: HTTPConnection) -> Service:
    service: Service = connection.app.state.service
    return service


async def session_of(connection: HTTPConnection) -> Session:
    """Names in headers are percent-encoded, since they may be in any script."""
    scheme, _, key = connection.headers.get("authorization", "").partition(" ")
    space, owner = (
        unquote(connection.headers.get(f"x-onefact-{n}", "")) for n in ("space", "owner")
    )
    secret = key.strip() if scheme.lower() == "bearer" else None
    return await service_of(connection).open(secret, space or None, owner or None)


async def json_body(request: Request) -> Any:
    """Half of a surrogate pair cannot be stored, and becomes U+FFFD."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        limits.check_size(len(body), limits.BODY_BYTES, "The request", "bytes or more")
    try:
        value = json.loads(body.decode())
        return whole_characters(value) if _ESCAPED_SURROGATE.search(body) else value
    except (ValueError, RecursionError):
        raise Refusal(Code.INVALID, 'Send JSON in UTF-8, such as {"query": "…"}.') from None


def whole_characters(value: Any) -> Any:
    if isinstance(value, str):
        return _SURROGATE.sub("\ufffd", value)
    if isinstance(value, list):
        return [whole_characters(item) for item in value]
    if isinstance(value, dict):
        return {whole_characters(key): whole_characters(item) for key, item in value.items()}
    return value


async def refused(request: Request, refusal: Exception) -> Response:
    assert isinstance(refusal, Refusal)
    status = _STATUS.get(refusal.code, 400)
    headers = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}.get(status)
    error = {"message": refusal.message, "extensions": refusal_details(refusal)}
    return JSONResponse({"errors": [error]}, status, headers)
