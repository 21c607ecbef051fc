"""The Starlette application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from onefact.model.refusals import Code, Refusal
from onefact.service.service import Service
from onefact_api.graphql.schema import execute, schema
from onefact_api.http import backups
from onefact_api.http.mcp import McpEndpoint
from onefact_api.http.requests import json_body, refused, service_of, session_of


def create_app(service: Service) -> Starlette:
    mcp = McpEndpoint()

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        schema()
        async with service.running(), mcp.manager.run():
            yield

    routes = [
        Route("/graphql", graphql, methods=["POST"]),
        Route("/mcp", mcp, methods=["POST"]),
        Route("/health", health),
        Route("/ready", ready),
        *backups.ROUTES,
    ]
    app = Starlette(routes=routes, lifespan=lifespan, exception_handlers={Refusal: refused})
    app.state.service = service
    return app


async def graphql(request: Request) -> Response:
    session = await session_of(request)
    match await json_body(request):
        case {"query": str(query), **rest} if query.strip():
            variables, operation = rest.get("variables"), rest.get("operationName")
            if isinstance(variables, dict | None) and isinstance(operation, str | None):
                return JSONResponse(await execute(session, query, variables, operation))
    raise Refusal(Code.INVALID, 'Send {"query": "…"}, with `variables` as an object if need be.')


async def health(request: Request) -> Response:
    """The process answers."""
    return JSONResponse({"status": "ok"})


async def ready(request: Request) -> Response:
    """The database answers too."""
    await service_of(request).database.rows("schema.applied")
    return JSONResponse({"status": "ok"})
