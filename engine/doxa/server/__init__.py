"""The REST API, the SPARQL endpoint and the inspector. They call only the public API."""
