"""The REST API, the SPARQL endpoint and the inspector. They call only the public API."""

from doxa.server.app import create_app
from doxa.server.running import listen, run
from doxa.server.settings import Settings

__all__ = ["Settings", "create_app", "listen", "run"]
