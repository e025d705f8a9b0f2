"""The ASGI application."""

from __future__ import annotations

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware

import doxa
from doxa.server.envelope import Envelope, Failures
from doxa.server.errors import response_to
from doxa.server.guard import Guard, Settings
from doxa.server.lanes import Lanes
from doxa.server.routes import (
    calls,
    experience,
    facts,
    lifecycle,
    ontology,
    public,
    recall,
    review,
    sparql,
)

_ROUTERS = (
    facts.routes.router,
    review.routes.router,
    experience.routes.router,
    recall.routes.router,
    sparql.router,
    ontology.routes.router,
    lifecycle.routes.router,
    calls.router,
    public.health,
    public.pages,
)


def create_app(store: doxa.Store, settings: Settings | None = None) -> FastAPI:
    """Serves a store, which the caller opens and closes."""
    settings = settings or Settings()
    app = FastAPI(
        title="doxa",
        version=doxa.__version__,
        summary="Long-term memory for AI agents that governs what it holds.",
        # FastAPI's own pages load scripts from a CDN.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        # Its spans hold query strings, and its logs the messages of errors.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        middleware=_layers(store, settings),
        exception_handlers={HTTPException: _refuse, RequestValidationError: _refuse},
    )
    app.state.store, app.state.settings, app.state.lanes = store, settings, Lanes()
    for router in _ROUTERS:
        app.include_router(router)
    return app


def _layers(store: doxa.Store, settings: Settings) -> list[Middleware]:
    """Outermost first. CORS is outside the guard, since a preflight request carries no token."""
    cors = Middleware(
        CORSMiddleware,
        allow_origins=settings.allowed_origins,
        allow_methods=["GET", "POST"],
        allow_headers=["Authorization"],
    )
    return [
        Middleware(Envelope),
        *([cors] if settings.allowed_origins else []),
        Middleware(Failures),
        Middleware(Guard, store, settings),
    ]


async def _refuse(request: Request, error: Exception) -> Response:
    return response_to(error)
