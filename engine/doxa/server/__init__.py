"""The REST API, the SPARQL endpoint and the inspector. They use a memory's public API alone."""
