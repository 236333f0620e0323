"""Tasks for the tests, in a module that a spawned worker can import."""

import os
import time

from ruledeck.workers import stopping


def slow_first(game, number):
    time.sleep(0.1 * (number == 0))
    return game.players, number


def deadly(game, number):
    if number == 3:
        os._exit(9)
    return number


def refusing(game, number):
    game.start(1).apply("fold")


def endless(game, begun):
    begun.touch()
    while True:
        time.sleep(0.01)


def patient(game, number):
    while not stopping():
        time.sleep(0.01)
    return "stopped"
