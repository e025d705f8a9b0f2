"""The real application on a free port of loopback, for the length of a `with` block."""

import asyncio
import threading
from contextlib import ExitStack, contextmanager
from functools import cache

import httpx2
import uvicorn

from doxa.server.app import create_app
from doxa.server.guard import Settings
from doxa.server.running import listen, web_server


class Site:
    def __init__(self, store, url, cleanup):
        self.store, self.url, self._cleanup = store, url, cleanup

    def secret(self, tenant="noor", right="manage", source="user", **options):
        return self.store.create_token(tenant, right=right, source=source, **options)[1]

    def client(self, *tenant, **options):
        return self.bearing(self.secret(*tenant, **options))

    def bearing(self, secret):
        headers = {"Authorization": f"Bearer {secret}"} if secret else {}
        # Loopback needs no certificates, and loading them would take most of a test's time.
        client = httpx2.Client(
            base_url=self.url, headers=headers, timeout=120, trust_env=False, verify=False
        )
        return self._cleanup.enter_context(client)


class PromptServer(uvicorn.Server):
    """Stops at once. Uvicorn polls for its cue and then pauses, for longer than most tests take."""

    def __init__(self, config):
        super().__init__(config)
        self.stop = threading.Event()

    async def main_loop(self):
        await asyncio.to_thread(self.stop.wait)

    async def shutdown(self, sockets=None):
        for listening in self.servers:
            listening.close()
        for connection in list(self.server_state.connections):
            connection.shutdown()
        await asyncio.gather(*self.server_state.tasks)


@contextmanager
def serving(store, **settings):
    app = create_app(store, Settings(**settings))
    running = PromptServer(web_server(app).config)
    with listen("127.0.0.1", 0) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=running.run, args=([listener],))
        thread.start()
        try:
            with ExitStack() as cleanup:
                yield Site(store, url, cleanup)
        finally:
            running.stop.set()
            thread.join()


@cache
def operations():
    """Each operation of the API's schema, with its method and path."""
    paths = create_app(store=None).openapi()["paths"]
    return [
        {**operation, "method": method, "path": path}
        for path, methods in paths.items()
        for method, operation in methods.items()
        if not path.startswith("/health")
    ]


def ok(response):
    assert response.is_success, response.text
    return response.json() if response.content else None


def refusal(response):
    return response.status_code, response.json()["error"]["type"]


def claim(subject="Noor", relation="livesIn", value="Porto", **more):
    return {"subject": subject, "relation": relation, "value": value, **more}
