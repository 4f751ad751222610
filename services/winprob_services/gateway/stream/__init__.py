"""SSE and WebSocket: from the updates stream to every client's socket."""
