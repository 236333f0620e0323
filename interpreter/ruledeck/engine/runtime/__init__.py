"""What a game in progress is made of: the heap, frames, pieces, chance and the machine."""
