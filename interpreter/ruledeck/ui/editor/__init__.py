"""The language server. `server` speaks the protocol, and each other module answers one request."""
