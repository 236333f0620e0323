"""Finds positions that one seat cannot tell from the true one, from nothing but what it has seen.

A game follows from its answers and its chance. A seat was told some of those; the rest are its
secrets, wherever their values have gone since. So a sample is made by guessing the secrets, playing
the game again, and keeping the guess only if the seat's events come out the same.

    observation.py   replays the true game once, to learn the seat's events. Nothing else reads it.
    starts.py        where a replay begins: the declared table, or a checkpoint with unseen
                     pieces dealt again among those that they were mixed with (mixes.py, swaps.py)
    trials.py        plays one guess against the events, as far as they agree
    search.py        repairs a guess until it agrees with them all
    sampler.py       varies that guess, to give a new sample for each call
    redeal.py        the leak check's quick deal, which ignores the past on purpose
"""
