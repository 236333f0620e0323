"""What the seat to move knows, as features for a policy to weigh. Start at `observer.py`."""
