"""Names every declaration, builds the declared types and applies variants. No body is read."""
