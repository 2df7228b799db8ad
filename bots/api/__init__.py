"""The HTTP API and the MCP server: calls in, replies out; no policy."""
