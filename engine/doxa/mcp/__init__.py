"""`Memory.tools` over the Model Context Protocol. It calls only the public API."""
