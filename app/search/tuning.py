"""The search's weights, each with its reason. Limits on memory and time stay beside the code that they bound.

A weight counts against the others in the same choice. A `_CHANCE` is a probability. They were set by
measuring on whole games, so measure again after changing one: docs/benchmarks.md says how. Each role's
own weights are in `state/roles.py`.
"""

import string
from typing import NamedTuple

from playtroupe.model.keys import ARROWS


class Decay(NamedTuple):
    """A weight that falls as a count grows."""

    scale: float
    offset: float
    power: float = 1

    def at(self, count: float) -> float:
        return float(self.scale / (self.offset + count) ** self.power)


# --- What a step is worth ---

# The unit: something that the game has not said or shown before.
NEW_LINE = 1.0
NEW_PLACE = 1.0
DISCOVERY = 1.0
# A page of help is one discovery, however many lines it has.
MOST_FOR_LINES = 3
# A new level opens more of the game than a new line does.
NEW_LEVEL = 8.0
# It is what the search is for.
NEW_SYMPTOM = 10.0
# Numbers and bags take many values, so each new one says little.
NEW_PEAK = 0.5
NEW_AMOUNT = 0.3
NEW_STATUS_LINE = 0.1
BETTER_EQUIPPED = 0.1
# On a map, amounts change with nearly every step.
AMOUNTS_ON_A_MAP = 0.3
# Most games can show new screens for ever.
NEW_STATE = 0.02
# A long route has to bring more to count as the better equipped one.
STEPS_PER_RANK = 30
MOST_RANKS_FOR_LATENESS = 3

# --- How long an episode goes on ---

# Actions without a gain before it ends. Each gain buys more.
LEAST_PATIENCE = 150
MOST_PATIENCE = 700
STEPS_PER_GAIN = 100
# Patience grows with the way there, so that returning does not eat the budget.
PATIENCE_PER_STEP_WHEN_BRIEF = 0.6
PATIENCE_PER_STEP = 1.5
# Short outings keep routes short.
BRIEF_OUTING_CHANCE = 0.7
# A short outing has this share of the usual patience.
BRIEF_OUTING = 0.25
# A graphical game's step costs twenty of a terminal's, and each bug's way there is played many times over.
LONGEST_EXPLORATION = 2000
LONGEST_GRAPHICAL_EXPLORATION = 400
# Episodes grow by this much each, so that the first menus are tried before one long game uses up the time.
FIRST_GRAPHICAL_EXPLORATION = 30
# A game that makes its music or its world as it starts is played on for about as long as that took. In probes run.
WORK_OF_A_STEP, COSTLIEST_LAUNCH = 500_000, 600
# A level that leads nowhere would hold the bot.
STEPS_PER_LEVEL = 500
# At an odd size or under an odd name nothing is learned, so only a quick failure is worth waiting for.
PATIENCE_WHEN_PAUSED = 60
# This many moves in a row with no effect mean that there is no way on.
STUCK_STEPS = 40
# Most commands fail in a parser game, wherever the player stands.
STUCK_FACTOR_AMONG_ROOMS = 8
# Quitting runs code too: scores are added up and saved.
FAREWELL_CHANCE = 0.25

# --- Choosing a role and a frontier ---

# UCB1's weight for a seldom used role, and the gain that earns an episode half of the top reward.
ROLE_EXPLORATION = 0.5
GAIN_WORTH_HALF = 10
# A line or an amount that has had little play after it hides the most.
PLAY_SINCE = Decay(4, 20, 0.9)
# Each return makes the next less likely to find something.
RETURNS = Decay(1, 1, 0.7)
# The way back is paid for at every visit. A deep level is worth a longer one.
WAY_BACK = Decay(1, 100, 0.5)
WAY_TO_A_LEVEL = Decay(1, 100, 0.3)
POWER_OF_A_LEVEL = 3
# A frontier this many actions away is always near enough. A further one may be drawn again.
NEAR_FRONTIER = 120
DRAWS_FOR_A_NEAR_FRONTIER = 4
# A shortcut may fail, so it has to be this much shorter to be tried.
SPEEDRUNNERS_SHORTCUT = 0.95
SHORTCUT = 0.7
# A return that goes astray counts as several, and a frontier that keeps failing is dropped.
MISSED_RETURN = 3
RETURNS_TO_DROP = 10
# Frontiers compared in one draw.
TOURNAMENT = 12
# Noise keeps the best frontier from taking every episode.
LEAST_LUCK = 0.5

# --- The appeal of a move at a place ---

# What has not been tried comes first.
UNTRIED = 6.0
# By what the move last led to. A death is often luck, and a known failure has been reported already.
DEAD_END = {"nothing": 0.03, "ended": 0.002, "failed": 0.001, "died": 0.075}
# The same, in circumstances in which the move has not been made yet.
SECOND_CHANCE = {"nothing": 0.15, "ended": 0.05, "failed": 0.01, "died": 0.2}
# It was refused, and nothing has changed since.
FUTILE = 0.1
# A known way on keeps some appeal however often it has been taken.
WELL_TRIED = 0.5
# Risk counts steeply, since ending the game costs the whole way back. No move is ruled out.
LEAST_SAFETY = 0.05
CAUTION = 3
LEAST_SURVIVAL = 0.005
BENEFIT_OF_THE_DOUBT = 0.2
# A label that says quit is nearly always true.
QUITTING = 0.03
# An offered control that has never worked is tried until it can be called dead.
CONTROL_ON_TRIAL = 0.3
# A failure on a way that usually works counts as this many mishaps.
MISHAPS_PER_FAILURE = 3
# A word whose taste is below this is taken to quit the game.
SAFE_TASTE = 0.1
# Worth flows back along a walk, less at each step, and fades when no walk confirms it.
PROSPECT_PER_STEP = 0.85
PROSPECT_FADING = 0.9
# Neighbouring places differ little in worth, so the ratio is sharpened.
PULL_SHARPNESS = 7
# Then it is bounded, so that a bot can still go the other way.
MOST_PULL = 3.0
LEAST_PULL = 0.15
PULL_OF_STAYING = 0.5
# A stretch of play keeps one style. In a leaning one, each move gets one of these factors.
STRETCHES = (15, 40, 100, 250)
LEANINGS = (0.02, 0.02, 0.3, 1.0, 1.0, 6.0)
# In a thorough one, by whether a move is old, leads to a new one, or is new in these circumstances.
BY_PROMISE = (1.0, 4.0, 12.0)
# In the rest, the bot just presses on.
PRESSING_ON_CHANCE = 0.3

# --- Inputs from the config ---

# The other tactics choose better, and are held to the list too. This share makes sure that all of it is tried.
ALLOWED_INPUT_CHANCE = 0.3
# Extra inputs are a few among all that the game takes.
EXTRA_INPUT_CHANCE = 0.08

# --- Keys ---

# How likely a key is to matter in a game of which nothing is known.
KEYS = {
    **dict.fromkeys(string.punctuation + string.ascii_uppercase, 0.15),
    **dict.fromkeys(string.ascii_lowercase + string.digits, 1.0),
    **dict.fromkeys("hjklwasd?", 2.0),
    **dict.fromkeys(ARROWS, 6.0),
    **{"Enter": 6.0, "Space": 5.0, "Escape": 1.5, "Tab": 1.0, "q": 0.2, "Q": 0.05},
}
# Graphical games use few keys.
RARER_IN_A_WINDOW = 8
# A key that some screen has named.
HINTED_KEY = 3.0
# A key that has never worked may yet work elsewhere.
LEAST_SUCCESS = 0.02
# A pager or a question blocks everything else.
PAGING_KEY = 12
OTHER_PAGING_KEY = 0.3
YES_OR_NO_KEY = 8
# Listed options and menu items, and how far each is trusted though its key has done nothing.
OPTION_KEY = 3
LEAST_TRUST_IN_AN_OPTION = 0.3
MENU_ITEM = 3
LEAST_TRUST = 0.05
CLICK_ON_TEXT = 2
# A hint counts most when it has just been given, and above all when the reply says to press it.
FRESH_HINT = 4
ORDER_TO_PRESS = 20
LEAST_TRUST_IN_A_HINT = 0.1
LEAST_TRUST_IN_AN_ORDER = 0.5
HINT_BESIDE_A_MENU = 0.1
# A hint's capital letter usually means the small one.
SMALL_LETTER_WORKS = 0.2
CAPITAL_TOO = 0.15
# Waiting pays when the game says to wait, and sometimes when it runs by itself.
WAIT_WHEN_TOLD = 10
WAIT_IN_REAL_TIME = 3
WATCH_WHEN_TOLD = 20
# Moving and firing take the same key many times.
REPEAT_CHANCE = 0.25
# After this many keys with no effect, a dialog may be in the way.
KEYS_TO_BE_STUCK = 5
# The usual ways out are then tried, even those that did nothing before.
WAY_OUT_CHANCE = 0.4
WAY_OUT = 10
# Keys that the screen does not offer, by the role's taste for them.
UNLISTED_KEY = 6
LEAST_UNLISTED_KEY = 0.2
LEAST_UNLISTED_SHARE = 0.25
# They fade at a screen that offers plenty.
UNLISTED_KEY_FADING = Decay(1000, 1000)

# --- Controls and the pointer ---

# Named controls share their weight once there is a crowd of them.
CONTROL = 4
CROWD = 8
# A button that sets the counters back throws away what has been won.
UNDOING_CONTROL = 0.001
# The least that is left to one that only opens panels or shows tooltips.
IDLE_CONTROL = 0.1
# Most games that take the pointer want plain clicks.
CLICK = 6
RIGHT_CLICK = 0.2
DRAG = 0.5
SWIPE = 0.3
SCROLL = 0.1
# A reload is slow, and loses whatever was not saved.
RELOAD = 0.002
# Action games are played with keys held down.
HELD_KEY = 6
# The keyboard as a whole, against the controls.
KEYBOARD_AT_A_FIELD = 20
KEYBOARD = 25

# --- Graphical games ---

# The rest of the turns keep a screen of ever new buttons from starving the other tactics.
NEW_CONTROL_CHANCE = 0.6
# A way costs little to keep, and each step after it costs a look.
STEPS_BETWEEN_WAYS = 15
NEW_SCENE = 4
# Squares come by the hundred, so each is worth less than a line of text.
NEW_SQUARE = 0.3
MOST_GATHERED = 2
# An episode goes on for this long after each thing that it gathers.
STEPS_TO_GATHER_MORE = 500
OUTING_FROM_A_SQUARE = 30
# The way back to a square takes as long as it did to play, so short ways come first.
WAY_TO_A_SQUARE = Decay(20, 20)
# Against a role's other frontiers, which add up to about 25. A try from a square is ten times as short.
FRONTIERS_WITH_A_PLAYER = {"position": 40, "haul": 8}
# Long enough to leave a square, and short enough to turn in mid-air.
HOLD_MS = 200
# A square is this much of a step from rest, so that most steps at speed end on another one.
STRIDE, STEPS_TO_KNOW_THE_STRIDE = 1.1, 5
# No step goes this far: the player has been put back.
STRIDES_OF_A_RESPAWN = 7
STRIDES_TO_TOUCH = 0.7
# Less than this much of a stride is no movement.
LEVEL_GROUND = 0.15
# A wall or a fall may spoil one try.
TRIES_OF_AN_INPUT, TRY_AGAIN_CHANCE, SHARE_OF_A_MOVER, STEPS_TO_COME_TO_REST = 2, 0.05, 0.3, 6
# The share of turns that go to holding: with a player, without one, and what is left of that among buttons.
ROAMING, HOLDING, HOLDING_AMONG_BUTTONS = 0.8, 0.25, 0.1
# A player who moves in fewer outings than this share is a figure that stands, as in a card game.
FIXED_PLAYER = 0.15
# So many holds in a row with no effect mean a pause or a dialog.
IDLE_HOLDS = 6
# With no player to steer by.
MASHES, MOST_HELD, KEEP_HOLDING_CHANCE = 12, 3, 0.6
# Buttons fire on a press, so they are let go often.
NEW_BUTTON_CHANCE = 0.3
# A game with a player and a free pointer seldom aims with it.
AIM_CHANCE, IDLE_AIM_CHANCE, CORRECTIONS_OF_AIM, FIRING_MS = 0.2, 0.03, 3, 600
# A move that has worked once in one try may have been lucky.
DOUBT_OF_A_MOVE = 0.7
# Things come first, but the way to one often lies over unseen ground.
UNSEEN_SQUARE_CHANCE = 0.25
# In strides. They keep the nearest goal from always winning.
NEAR, FAR = 3, 10
# After failures, a thing is tried from squares up to this many strides further off.
MOST_SPREAD = 10
# A known way is given this many times its steps, and then so many more go towards the target itself.
DETOURS, STEPS_BEYOND = 1.5, 14
# Off known ground: a move towards the target, the last move again, and one that is new on this square.
PULL_OF_A_TARGET, MORE_OF_THE_SAME, UNTRIED_MOVE = 1.5, 2.5, 2
# Half of the outings end in a run. These are its leaps, and their run-ups and lengths in steps.
RUN_CHANCE, LEAPS_OF_A_RUN, STEPS_BEFORE_A_LEAP, LEAPS = 0.5, (1, 2, 4), (1, 1, 2, 3), (1, 2, 3, 4)
# A player who moves with nothing held may be on a lift. On some outings it stays on.
RIDING_CHANCES = (0, 0, 0.9)
# The most of the turns that go to clicks and drags on what the scene shows.
POINTING, AIMED_DRAG = 0.6, 0.7
# A card cannot always be played, so one success in this many is as good as any.
POINTING_THAT_WORKED = 4
# The failures that halve the worth of a drag to one target, of dragging that thing, and of dragging on that screen.
DOUBTS_OF_POINTING = (1, 4, 20)
# After so many steps in which the game did not go on, a panel is closed with this chance.
STEPS_IN_A_PANEL, CLOSING = 4, 0.4
# A target needs a few frames to notice what is over it.
DROP_MS = 150
# Waits grow from 2 s to an hour in six steps.
IDLING, FIRST_WAIT_MS, LONGER_WAIT, WAITS = 0.15, 2000, 5, (3, 4, 5, 6, 9)
# A step costs about as much as six frames, so waiting takes half of the time at most.
FIRST_TICKS, TICKS_A_STEP, MOST_TICKS = 600, 6, 8000
# The next timer is anywhere within its period, so the longest recent wait for it is the best guess.
FADING_OF_A_PERIOD = 0.95

# --- Experiments ---

# The share of the steps for those that take whole episodes. Asides and the oracles' probes make up the quarter.
EXPERIMENTS = 0.2
# What setting one up costs, in steps. To keep its files, a game has to be started two or three times.
STEPS_OF_A_RETURN, STEPS_OF_NEW_PROCESSES = 30, 200
# After so many of a kind, the rests between them grow.
FIRST_EXPERIMENTS = 8
WAY_TO_AN_EXPERIMENT, STEPS_TO_FIND_A_CHOICE = 150, 30
TRIES_FOR_AN_AUTOSAVE = 8
# The share of saves that are followed by a kill in mid-save.
CUT_SAVE_CHANCE = 0.3
# The share after which play goes on, to be repeated once the save is loaded.
PLAY_ON_CHANCE = 0.4
# A way that ends in a load leads to a poor state, so most saves come after a few more moves.
PLAY_FIRST_CHANCE = 0.7
# A prompt gets each odd amount soon, and then again now and then, since it may matter what the player has.
ODD_AMOUNT = Decay(4, 3, 2)
FIRST_ASIDES, STEPS_TO_FIND_THE_STATUS = 4, 6

# --- Maps ---

# What a square is worth, over its distance plus NEARNESS. Stairs beat anything at any distance.
FLOOR = 0.05
EDGE_OF_THE_KNOWN = 4.0
ODDITY = 8.0
STAIRS = 300.0
NEARNESS = 4
# A tile that gives way this often is no wall: it may be a door or a monster.
CROSSABLE = 0.15
# Finding the player and the keys that walk shares the turns with other play.
PROBE_THE_MAP_CHANCE = 0.3
# On a tile, the key that has led deeper comes first, then the tile's own glyph.
KEY_THAT_LED_DEEPER = 50
OWN_GLYPH = 3
# Steps with no effect before the keys get a turn, and the chance that they then keep it.
BUMPS_TO_STOP_WALKING = 6
STILL_NOWHERE_TO_WALK = 0.8

# --- Prompts ---

# A prompt may have a time limit.
WAIT_AT_A_PROMPT = 0.3
# A sum or a bisection is nearly always the right answer.
WORKED_OUT_CHANCE = 0.95
# A made-up word shows how the game refuses. It may be taken as a name, so it is seldom tried.
MADE_UP_CHANCE = 0.3
# The kind of answer that the prompt asks for.
ASKED_FOR = 20
OFFERED = 30
ENTER_AT_A_PAGER = 40
# Other answers where a name is asked for. An odd name makes every later line look new.
NO_NAME = 0.5
ODD_NAME = 0.2
# Kinds that were not asked for, times the role's taste for them.
UNASKED_ENTER = 3
UNASKED_NUMBER = 3
UNASKED_SECRET = 2
UNASKED_ARGUMENTS = 4
UNASKED_AT_A_CLEAR_PROMPT = 0.3
UNASKED_AMONG_ROOMS = 0.1
# Words that the game has listed. A long list is more likely a description.
LISTED_AMONG_ROOMS = 0.2
LISTED_AT_A_CLEAR_PROMPT = 2
LONG_LIST = 5
SHORT_LIST = 15
# Help is asked for once.
HELP_AGAIN = 0.02
HELP = 4
# Among rooms the adventurer does best. At other open prompts, commands from the game's own words do.
OWN_COMMANDS_AMONG_ROOMS = 8
OWN_COMMANDS = 30
ADVENTURER_AMONG_ROOMS = 40
ADVENTURER = 6
# A kind's record at the prompt counts steeply, except among rooms, where most of every kind fails.
LEAST_SUCCESS_OF_A_KIND = 0.01
RECORD_AMONG_ROOMS = 0.5
RECORD = 1.5

# --- Edge cases ---

# A parser treats odd text alike in every room.
EDGE_CASES_AMONG_ROOMS = 0.2
# Deep prompts are seldom passed, so every role tries the edge cases that are left there.
VISITS_BEFORE_ODD_LINES = 5
UNTRIED_EDGE_CASE_CHANCE = 0.25
# Arguments are checked less carefully than commands.
ODD_ARGUMENT_CHANCE = 0.3
# Odd keys seldom do anything, so they wait until a place is known.
ODD_KEY_SHARE = 0.5
VISITS_BEFORE_ODD_KEYS = 10
# Of those. Nothing is learned at another size, so only roles with this taste for edge cases resize.
RESIZE_CHANCE = 0.08
ODD_WAIT_CHANCE = 0.3
EDGE_CASES_TO_RESIZE = 0.1

# --- Numbers ---

# For a command's amount: all that the player has, and nothing at all, are where checks go wrong.
ALL_OWNED_CHANCE = 0.2
SOME_AMOUNT_CHANCE = 0.96
# A short range is tried whole. Just outside a range, the answer is nearly always refused.
WHOLE_RANGE = 3
OUT_OF_RANGE = 0.1
# With no range: small numbers are most often valid, and then those that the screen shows.
SMALL_NUMBER = 1.5
ZERO = 0.3
ANY_NUMBER = 0.5
SEEN_NUMBER = 2
ALL_OWNED = 0.4
MORE_THAN_OWNED = 0.05

# --- Commands ---

# What follows a verb, as words and numbers.
SHAPES = {"w": 1.0, "n": 0.15, "wn": 0.2, "nw": 0.15, "ww": 0.05, "nn": 0.03}
# What the game has stated comes first, and a verb that acts alone seldom takes arguments.
STATED_SHAPE = 8
OTHER_SHAPE = 0.2
RECORD_OF_A_SHAPE = 0.7
# A known command that changes nothing is worth less, and least if it always says the same.
VARYING_COMMAND = 0.5
CONSTANT_COMMAND = 0.1
# New commands are put together often at first, and never stop.
CURIOSITY_WHEN_THOROUGH = 0.25
CURIOSITY = 0.04
LONE_WORD_CHANCE = 0.15
# The part of that chance that fades.
EARLY_CURIOSITY = Decay(150, 250)

# --- Routines ---

# Routines wait until there is some history. Among rooms, repeating seldom pays.
TURNS_BEFORE_ROUTINES = 60
ROUTINE_AMONG_ROOMS = 0.1
# How often to repeat. Limits tend to lie at 3, 10 and 100, so the counts pass those.
ROUNDS = (2, 4, 8, 16, 50)
STREAKS = (2, 3, 5, 5, 12, 12, 30, 110)
BLIND_STREAKS = (3, 12, 5, 30)
# A streak takes many actions, so it is rare.
STREAK_CHANCE = 0.012
# It is likelier just after a counter has moved.
STREAK_AFTER_A_CHANGE = 4
# A refusal that names a counter says what to raise.
RAISE_WANTED_CHANCE = 0.4
# A thorough stretch is for variety.
GRINDING_WHEN_THOROUGH = 0.3
# A counter needs several goes to reach its cap.
OTHER_GOAL_CHANCE = 0.25
# A routine is tried with a part left out, and stays so if it earns nearly as well.
SHORTEN_CHANCE = 0.4
GOOD_ENOUGH = 0.8

# --- Parser games ---

# What a sensible player would do comes before experiments.
AGENDA_CHANCE = 0.93
# Doing a thing twice breaks games that assume it is done once.
TWICE_CHANCE = 0.03
# Episodes differ in how long they stay in a room, so that some go far and some go deep.
LINGERING = (0.3, 1, 1, 3)
STAY_ON_CHANCE = 0.1
# Experiments in a room, by how many it has had.
STAY = Decay(2000, 100)
# What did nothing before may work now.
RETRY_CHANCE = 0.3
# Ways out: untried ones first, and above all those that the room names.
COMMON_DIRECTION = 3
NAMED_DIRECTION = 4
FATAL_EXIT = 0.01
EXIT_TO_THE_SAME_ROOM = 0.05
# A way that was shut may have opened.
TRIED_DIRECTION = Decay(0.01, 0, 0.3)
# A known exit draws by how seldom its room has been seen.
RARE_ROOM = Decay(30, 10, 0.5)
ANY_ROOM = 0.3
# A thing that was dropped or given away is usually needed later.
TAKE_BACK_CHANCE = 0.8
# What worked once and has failed since is given up slowly.
REDO_CHANCE = 0.3
# A blocked command is tried again for as long as the game says that something is missing.
LEAST_HOPE = 0.15
HOPE_IN_A_STOCK_REPLY = 0.1
HOPE_IN_A_FATAL_COMMAND = 0.02
# The part of that hope that fades.
HOPE = Decay(20, 20)
# Verbs that the game has used, against the usual ones in `tactics/parser/verbs.py`.
LIKELY_VERB = 0.6
UNDOING_VERB = 1.5
OWN_VERB = 5.0
# A command's noun is a thing in hand, else a thing here, else any word of the room's.
IN_HAND_CHANCE = 0.45
THING_CHANCE = 0.93
SECOND_IN_HAND_CHANCE = 0.25
# A code that has been read is tried now and then, mostly by saying it.
SECRET_CHANCE = 0.12
SAY_IT_CHANCE = 0.6
LONE_WORD_BY_ROLE = 0.3
# Two nouns go with a verb that is known to join them.
PAIR_CHANCE = 0.65
BLIND_PAIR_CHANCE = 0.05

# --- Inside the game ---

# New code is surer news than a new line on the screen. A new count or value is seldom more than a step towards it.
NEW_CODE = 1.5
NEW_COUNT = 0.2
NEARER = 0.3
NEW_VALUE = 0.1
# With the code in sight, it is soon clear that an episode brings nothing.
PATIENCE_WITH_CODE = 0.4
# Beside a role's own frontiers, whose weights add up to about 15.
FRONTIERS_IN_THE_CODE = {"code": 12.0, "effect": 6.0, "value": 3.0}
FRONTIERS_WHEN_AIMING = {"code": 60.0, "effect": 25.0, "value": 3.0}
# A line's weight while some changed line has yet to run, against 1 otherwise.
AIMED_LINE = 1000.0
OTHER_LINE = 0.02
REACHED_AIM = 20.0
# Unreached code draws less on each branch and call that is between.
PULL_PER_BRANCH = 0.3
PULL_PER_CALL = 0.5
# A large function is not that much likelier to be reached than a small one.
POWER_OF_PULL = 0.5
# A test that has always gone one way is ever less likely to go the other.
RUNS = Decay(1, 5, 0.8)
# What is left of an effect's or an answer's appeal when no unreached code is near.
ANY_EFFECT = 0.5
ANY_ANSWER = 0.01
POWER_OF_NEARNESS = 0.3
# A variable is noise if it changes in this share of the steps, or so often holds what was typed.
RESTLESS_VARIABLE = 0.5
CHANGES_TO_JUDGE_A_VARIABLE = 8
ECHOING_VARIABLE = 0.6
# More would flood the archive.
VALUES_OF_A_VARIABLE = 12
VARIABLES_A_STEP = 6
# A comparison's weight, against 1 for all the other tactics. It is open while it guards unreached code.
COMPARISON = 0.5
OPEN_COMPARISON = 2.0
FAR_FROM_AN_AIM = 0.05
# The game is probably still in the state in which it made the comparison.
FRESH_COMPARISON = 4.0
STEPS_THAT_A_COMPARISON_IS_FRESH = 6
# The game's own values are compared with each other too, and may just happen to equal the input.
POSSIBLE_COINCIDENCE = 0.1
TRIED_OPERAND = 0.05
# A table of a thousand words would take the whole run.
MISSES = Decay(16, 4, 2)
MISSES_TO_DROP_A_COMPARISON = 60
# The chance of repeating what brought a comparison nearer, by the steps that this has taken in vain.
APPROACH_CHANCE = Decay(400, 20, 2)
LONGEST_APPROACH_ROUND = 12
LONGEST_APPROACH = 150
IDLE_APPROACH_ROUNDS = 3
# The screen knows things that the code does not, such as where the player stands.
PROMISING_CHANCE = 0.25
PROMISING_CHANCE_WHEN_AIMING = 0.6
# Where most other answers are refused, it is better to go on with one that is not.
PROMISING_PER_WASTE = 0.85
WASTE_LEARNING = 0.02
VARIATION_CHANCE = 0.35
# Words from the code are a long shot, which fades at a prompt where none has worked.
CODE_WORD_CHANCE = Decay(4, 30)
LONE_CODE_WORD_CHANCE = 0.35
TABLE_KEY_CHANCE = 0.5
WORDS_DRAWN = 4
# The chance that an answer is given again, by how often it has been refused at that place.
REFUSED_AGAIN = Decay(1, 1, 2)

# --- Rewinding, and chasing the game's score ---

STEPS_BETWEEN_CHECKPOINTS = 120
"""A snapshot costs about as much as ten steps."""
COLD_START = 0.3
"""A frontier whose seed has no snapshot needs a launch and its whole route."""
NEW_SEED_CHANCE = 0.4
"""Otherwise a new game starts from a snapshot's seed, which saves the launch."""
BRIEF_OUTING_CHANCE_WHEN_REWINDING = 0.85
OLD_ROUTE_CHANCE = 0.5
TYPING_CHANCE = 0.2
COUNT_CHANCE = 0.03
TRADING_CHANCE, MARKETS_A_TOUR = 0.1, (4, 8, 30)
TRIES_OF_AN_OMISSION = 2
NAMED_WAY_CHANCE = 0.5
"""Of going at once by a way that a room names, and that has never been tried."""
SETTING = 1.5
"""An arrow key on a menu's item that shows a value."""
PLAY_AFTER_A_SETTING_CHANCE = 0.5
NEW_SCORE = 1.0
STEPS_TO_EVEN, MOST_CLIMBING = 6000, 12
"""Most bugs lie near the start, so climbing's claim against other play grows with the run, up to a limit."""
GRACE, LEAST_SHARE = 400, 0.1
PULL_OF_RANK = 10
"""Of the best equipped kept score, against the worst."""
MOST_STEPS_OWED = 2000
BELOW_THE_BEST = Decay(1, 1, 1.3)
CLIMBS = Decay(1, 4, 2)
TIERS_PER_DOUBLING = 4
"""Outside rooms, scores this close count as one."""
OUTINGS = (60, 150, 600)
"""The most steps from a snapshot. A short outing leaves few idle steps in the routes that it finds."""
FIRST_SURVEY_CHANCE, SURVEY_CHANCE, SURVEYED_AT_ONCE = 0.85, 0.25, 60
STOP_TO_SURVEY_CHANCE = 0.4
OUTINGS_A_ROUND = 250
ROOMS_A_WALK, NEW_WAY_CHANCE = (4, 10, 24), 0.35
DEEDS_PASSED_OVER, LIGHTER_LOAD_CHANCE = (0, 0, 0.3), 0.15
"""A thing in hand may be in the way, and a load has a limit."""
BLOWS = 12
PULL_OF_A_DEED, PULL_OF_A_NEW_ROOM, PULL_OF_A_BETTER_START = 3, 6, 3
DASHES, SHORTEST_STAGE, HELD_STEPS = (10, 20), 8, (1, 1, 1, 2, 3, 5)
"""A stage is long enough to place one piece. These were chosen on simulated sliding and falling blocks."""
DASHES_A_STAGE, MORE_DASHES = 30, 0.5
"""More after each setback."""
WORTH_OF_A_DOUBLING = 2
"""Of the points that a dash gains, in edges of the picture."""
DOOMED = 0.8
"""The share of a stage's dashes that die, at which play goes back."""
MOST_SETBACKS, MOST_STAGES_BACK, CLEAR_RECORD = 6, 40, 1.1
