"""What searching and shrinking share: the set-ups, the compiled games, and causes of failure."""
