"""The tree walk, which defines the language: it turns checked rules into closures."""
