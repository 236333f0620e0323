"""What each seat knows: its view, its story, and the positions that it cannot tell apart."""
