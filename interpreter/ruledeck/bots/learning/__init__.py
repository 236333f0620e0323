"""Trains a policy by self-play, and keeps it for next time. Start at `training.py`."""
