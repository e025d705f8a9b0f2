"""The real application on a free port of loopback, for the length of a `with` block."""

import threading
from contextlib import ExitStack, contextmanager

import httpx2

from doxa import server
from doxa.server.running import web_server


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


@contextmanager
def serving(store, **settings):
    running = web_server(server.create_app(store, server.Settings(**settings)))
    with server.listen("127.0.0.1", 0) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=running.run, args=([listener],))
        thread.start()
        try:
            with ExitStack() as cleanup:
                yield Site(store, url, cleanup)
        finally:
            running.should_exit = True
            thread.join()
