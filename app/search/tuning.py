"""Every tuned number of the search, with its reason. Limits on memory stay beside the code that they bound.

Run `make bench-bugs` after changing one. Costs count in steps and never in seconds, so that a seed plays
the same on every machine.
"""

# Three chances serve wherever the exact value made no difference.
OFTEN, SOMETIMES, SELDOM = 0.6, 0.25, 0.05
# A role's favourites, and anything else that is plainly better than its fellows, count this many times.
FAVOUR = 4.0
# Candidates that are compared in one draw.
TOURNAMENT = 8
# One try may be spoiled by bad luck.
TRIES = 3

# --- What a step is worth ---
# New code is surer news than new words. Values and squares come by the hundred, and screens without end.
MAJOR, USUAL, MINOR, SLIGHT = 3.0, 1.0, 0.2, 0.02
# A step that takes its episode on, as a blow in the tenth fight does, although it shows nothing new.
GOING_ON = 0.3
# Even a move that has never paid is made now and then.
LEAST_WORTH = 0.001
# The same for an episode, in the units of what it finds. Once little is found, costs decide the shares.
WORTH_OF_A_TRY = 0.3
# More would flood the archive with dice rolls and messages.
VALUES_OF_A_VARIABLE = 16
# Values above 10 count as one if they are this near.
VALUES_PER_DOUBLING = 4
# A longer route must have met one more thing for each so many steps, or it is not the better one.
STEPS_PER_RANK = 30
# A reply that comes after this many different moves says nothing about any of them.
CAUSES_OF_A_STOCK_REPLY = 8
# A variable that changes in this share of the steps counts turns, or is random.
RESTLESS = 0.5

# --- What play costs, in steps ---
LAUNCH, SNAPSHOT, BURST_STEP, HANG = 200, 10, 0.3, 5000
# Each time that a window repeats an action within one step.
REPEATED_STEP = 0.1
# A window's steps are slow beside its launch.
LAUNCH_OF_A_WINDOW = 40
# Of the game's own timers, and of the probes that it runs as it starts.
TICKS_IN_A_STEP, PROBES_IN_A_STEP = 6, 500_000

# --- The bandit ---
# How many results it remembers: of a move at one place, and of anything broader.
SHORT_MEMORY, LONG_MEMORY = 3, 30
# A source's share grows as this power of its record.
GREED = 0.8
# In a window few steps are made, so a record says less. Moves go by this power too.
GREED_IN_A_WINDOW = 0.5
# What has been tried elsewhere, and not here, counts this many times.
CURIOSITY = 2.0

# --- Episodes ---
# Steps with nothing new before one ends: at least so many, and so many for each that the return cost.
PATIENCE, PATIENCE_PER_COST = 30, 2
LONGEST_OUTING = 600
# Single steps find more while new code or text still comes often, so bursts wait for a lull. They are short or long.
STEPS_BEFORE_BURSTS, BURSTS = 500, (80, 600)
# Steps with no new code before some episodes cheat. A window's are slower, and it waits as long as bursts do.
STEPS_BEFORE_CHEATS = 3000
# In a story, the steps of the sweep between two turns of the other sources, which type, wait and run a plan's scripts.
TURN_OF_A_SWEEP = 150
# The share of the steps that go to experiments.
EXPERIMENTS = 0.2
# Limits tend to lie at 3, 10 and 100, so repeats pass those.
REPEATS = (4, 12, 120)
# Unreached code draws less on each branch or call that lies between, and a changed line far more than any other.
PULL_PER_BRANCH, PULL_OF_AN_AIM = 0.4, 1000.0

# --- Games in a window ---
# Long enough to leave a square, and short enough to turn in mid-air.
HOLD_MS = 200
# The most of those in one long hold: about a leap, and about the width of a screen.
LONG_HOLDS = (8, 24)
# A square is this much of a step from rest, so that most steps at speed end on another one.
STRIDE = 1.1
# In strides: no movement, near enough to touch, and so far that the player has been put back.
STILL, TOUCHING, FAR = 0.15, 0.7, 8
# How far the next square of a board may be, as a share of the window's shorter side.
NEXT_SQUARE = (0.04, 0.16)
# Cosines between the ways that two inputs move the player.
SAME_WAY, OPPOSITE_WAY = 0.9, -0.7
# Steps of one trip beyond known ground, and steps with no effect that mean a pause or a panel.
TRIP, IDLE_STEPS = 14, 5
