"""The shrinker's budgets and odds. They affect how short a finding gets, never its validity.

Work is counted in moves. Changing any of these changes the findings for a given seed.
"""

EFFORT = 400_000  # the usual work for one finding
MOST_EFFORTS = 2  # for one that is long, or goes on gaining
FEW_MOVES = 12  # a game that is still longer has more to gain, and so gets more work
MANY_MOVES_FACTOR = 2
PATIENCE_SHARE = 0.05  # of the effort for each of its moves, which may be spent without gain
MOVES_TIME_SHARE = 0.9  # of a finding's time; the rest is for the moves' order and the chance
MOVES_PER_PATIENCE = 2  # a shorter game is given up on sooner
CHANCE_SHARE = 0.15  # of the effort, once and on top of it
TRIES = 300  # random attempts in one pass
PATIENCE = 8  # rounds without gain, after which shrinking stops
SHORT_GAME = 40  # moves
LONG_GAME = 200
DETOUR_FACTOR = 2.5  # times the best game's length

# The share of the effort that each pass may use in one round. One attempt at deleting from a long
# game costs as much as many short new games, so with a long game the new games get more.
OPTIONS_SHARE = 0.2
SLICES_SHARE_PER_MOVE = 0.003
LEAST_SLICES_SHARE = 0.04
MOST_SLICES_SHARE = 0.2
LATER_START_SHARE = 0.015
MORE_PLAYERS_SHARE = 0.04
ROUTE_SHARE = 0.15
MEETING_SHARE = 0.45
PLAYERS_SHARE = 0.04
IMITATE_SHARE = 0.02
LONG_IMITATE_SHARE = 0.06
PLAN_SHARE = 0.02
DETOUR_SHARE = 0.06
NEW_CARDS_SHARE = 0.02
SCHEDULE_SHARE = 0.16
THIN_SHARE = 0.01
LONG_THIN_SHARE = 0.05
DELETE_SHARE = 0.015
SUBSTITUTE_SHARE = 0.015
REORDER_SHARE = 0.02  # once, on top of the effort
FRUITLESS_FACTOR = 0.5  # for a pass that gained nothing last time

# Following slices.
SLICES_PER_MOVE = 20
FEWER_PLAYERS_ODDS = 0.8

# Starting from a later position.
DEAL_WORK = 20  # for stacking one deal

# More players. They must save this share of the moves, and at least one move each.
SAVED_BY_MORE_PLAYERS = 0.1
LEAST_FOR_MORE_PLAYERS = 4  # moves

# Adapting a game to another set-up.
SINGLE_OPTION_TRIES = 4
ADAPT_SKIPS = 3
ADAPT_EXTRA_MOVES = 10

# New games that imitate the failing one.
NEW_GAME_ODDS = 0.7  # rather than playing on from part of the failing game
LONG_NEW_GAME_ODDS = 0.95
MAX_LENGTH_FACTOR = 8  # times `SHORT_GAME`

# Idling in place of moves, and deleting them. Runs shrink quickly, and by one once they are small.
SMALL_RUN = 6
STRIDE_DIVISOR = 4
MAX_SIMILAR_MOVES = 3
IDLE_EXTRA_MOVES = 4
IDLE_EAGER_ODDS = 0.5
IDLE_SKIPS = (0, 1, 3)
DELETE_PAIRS_DIVISOR = 4
DELETE_SKIPS = (0, 0, 2, 6)
DELETE_PATIENCE = 12  # moves in a row that do not fit, after which an attempt is given up
ANY_SEAT_ODDS = 0.3
SUBSTITUTED_RUNS = (1, 2, 2, 3, 4)  # moves
SUBSTITUTE_PATIENCE = 2

# Leaving out whole actions.
LEAST_FOR_THINNING = 12  # moves
THINNINGS_PER_ACTION = 3

# Plans.
PLAN_TRIES = 600
PLANS_PER_MOVE = 8
LEAST_FOR_NEW_CARDS = 8  # moves
NEW_CARD_TRIES = 2
RESUME_PLAN_ODDS = 0.6  # that a plan keeps the start of the game as it was
EQUAL_PLAN_ODDS = 0.25  # that one which gains nothing is taken

# Schedules.
SCHEDULES_PER_MOVE = 60
LONGEST_RESCHEDULED = 80  # moves

# Reordering.
MAX_SWAP_DISTANCE = 5
EARLIER_MOVES_TRIED = 8
