"""The English that games of every kind share. Nothing here may fit one game only."""

import re


def _any_of(phrases: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{phrases})\b", re.IGNORECASE)


NOT_UNDERSTOOD = _any_of(
    r"(?:don'?t|do not|didn'?t|doesn'?t|not|can'?t|cannot) (?:know (?:the word|that|what|how)|understand"
    r"|understood|recogni[sz]e\w*|see)"
    r"|see no|no such|not here|isn'?t (?:here|any)|there(?: is|'s) no \w+ here|unknown|unrecogni[sz]ed|invalid|illegal"
    r"|not a (?:valid|verb|command|number|word|choice|option)|out of range|beg your pardon|huh|try again"
)
REFUSAL = _any_of(
    r"can'?t|cannot|won'?t|don'?t|doesn'?t|isn'?t|aren'?t|haven'?t|couldn'?t|not|no|nothing|already|locked|needs?|must"
    r"|unable|too|blocks?|blocked|bars?|barred|shut|closed|fixed|stuck|refuses?|denied|error|missing|lacks?|insufficient|wrong|sorry|first|requires?"
    r"|please|specify|which|what"
)
NEEDS_SOMETHING = _any_of(
    r"locked|needs?|must|first|requires?|without|blocks?|blocked|barred|shut|closed|dark|yet|until"
)
DEATH = _any_of(
    r"game over|you(?: are|'re| have)? (?:now )?(?:dead|died?|lost|lose|been killed|killed by)|rest in peace"
)
VICTORY = _any_of(
    r"you(?: have|'ve)? (?:won|win)(?=[.!]|\s*$| the game)|victory(?=!)|congratulations"
    r"|(?:mission|quest|game|campaign) (?:is )?complete[d]?"
)
# These two are only asked of a play's last words, so they can take in more.
WON_THE_GAME = _any_of(
    r"you(?: have|'ve| are|'re)? (?:won|win|victorious|the winner|escaped?|survived(?! \d| for)|made it)"
    r"|victory|victorious|congratulations|(?:mission|quest|game|campaign) (?:is )?completed?"
)
LOST_THE_GAME = _any_of(
    r"you(?: are|'re| have| were)?(?: been| now)? (?:dead|died?|killed|slain|defeated(?! (?:the|an?) )"
    r"|bankrupt|broke(?! \w)|perish(?:ed)?|starved?|drown(?:ed)?|(?:lost|lose)(?! [\d$]))|rest in peace|^\W*defeat"
)
CONDITIONAL = _any_of(r"if|when|once|until|unless|to|or")
LEAVES_THE_PLAY = re.compile(
    r"\W*(?:(?:save (?:and|&) )?quit\b.*|(?:save (?:and|&) )?exit(?: to \w+)?|give up|resign|surrender|forfeit"
    r"|(?:quick ?)?(?:save|load)|restore|restart|reset|retry|undo|pause|(?:back to |return to )?main menu"
    r"|abandon|menu|(?:\w+ )?settings|export/import.*|options|credits|about|language|(?:un)?mute|sound|music"
    r"|full ?screen|import|export|(?:delete|erase|export|import|wipe) save"
    r"|(?:leave|end|abandon)(?= (?:the )?(?:game|run)))"
    r"(?: (?:the |a |saved )?(?:game|run|program))?\W*",
    re.IGNORECASE,
)
HEALTH = _any_of(r"hp|health|lives|life|hull|hit points")
SCORE = _any_of(r"score|points|xp|exp")
SECRET_FOUND = _any_of(
    r"(?:found|discovered?|revealed|unlocked) (?:a|the|an) (?:secret|easter egg)|secret (?:found|ending)"
)
QUITTING = _any_of(r"quit|exit game|exit$|give up|resign|abandon|surrender|forfeit|terminate|suicide|bye")
FAREWELL = _any_of(r"the end|thanks? (?:you )?for playing|good ?bye|farewell|final score|high scores?")
GOING_BACK = _any_of(
    r"back|cancel|undo|restart|retry|again|save|load|restore|resume|pause|new game|reset|menu"
)
LANGUAGE_NAME = re.compile(
    r"(?:languages?\W+)?(?:czech|čeština|deutsch|german|español|spanish|esperanto|français|french|italiano|italian"
    r"|nederlands|norsk|polski|português|portuguese|svenska|suomi|türkçe|indonesia|tiếng việt|magyar|ελληνικά|русский"
    r"|українська|ไทย|日本語|한국어|(?:简体|繁體)?中文)(?: \(.*\))?",
    re.IGNORECASE,
)
SAVING = re.compile(
    r"(?!.*\b(?:load|delete|erase|without|restore))(?:.*\W)?(?:quick ?)?save\b", re.IGNORECASE
)
PROMISES_A_SAVE = re.compile(
    r"\b(?:progress|game) (?:will be |is |has been |was )?(?:auto(?:matically |-)?)?saved\b", re.IGNORECASE
)
RESTORING = re.compile(
    r"\b(?:(?:quick ?)?load|restore|saved game)\b|^\W*(?:continue|resume)(?: game| adventure)?\W*$",
    re.IGNORECASE,
)
RESTARTING = _any_of(
    r"restart(?! (?:the )?(?:level|stage|room|puzzle))|new game|start (?:over|again)|reset game"
)
PLAYING_AGAIN = _any_of(r"play again|try again|another game|retry|replay")
LOOKING = re.compile(
    r"\W*(?:(?:view|show|check|see|open|display|player|my)(?: your| my)? )?"
    r"(?:l|look|i|inv|inventory|bag|backpack|status"
    r"|stats|score|help|info|character(?: sheet)?|profile|balance|menu|options|pause|back)\W*",
    re.IGNORECASE,
)
ASKS_AMOUNT = _any_of(
    r"how (?:many|much)|amount|quantity|bets?|wager|stake|deposit|withdraw|bid|buy|sell|pay"
)
MONEY = _any_of(r"gold|coins?|money|cash|credits?|dollars?|funds|chips|gems?|silver|gp|wallet|bankroll|purse")
SUPPLIES = _any_of(
    r"ammo|ammunition|arrows|bullets|potions?|food|keys|seeds|wood|bombs|torpedoes|items|stock"
)
RECORDS = _any_of(
    r"hi|high|highest|best|top|max|record|total|wins?|losses|ties|draws|games|played|streak|last"
)
SETTINGS = _any_of(r"volume|music|sound|sfx|speed|size|difficulty|width|height|players|slot|version")
LOADING = _any_of(r"loading|please wait|connecting|downloading|initiali[sz]ing|starting up")
PAGER = re.compile(
    r"--\s?more\s?--|[\[(<]more[\])>]|\(end\)|\(\d+ of \d+\)|any key"
    r"|(?:press|hit|type) [\[<(]?(?:enter|return|space(?: ?bar)?)[\]>)]?(?: key)?(?: to (?:continue|go on"
    r"|begin|start)|\W*$)",
    re.IGNORECASE,
)
YES_OR_NO = re.compile(
    r"\by(?:es)? ?(?:/|,|-|or) ?no?\b|\[yn\w*\]|\(yn\)"
    r"|(?:^|[.!?]\s+)\W*(?:do|does|did|would|will|shall|should|are|is|am|can|may|have|want|wanna|really"
    r"|care|ready|another"
    r"|play again|try again|continue)\b[^.?]*\?\W*$",
    re.IGNORECASE,
)
ASKS_NUMBER = _any_of(
    r"how (?:many|much|far|long|old)|number|amount|quantity|bet|wager|guess|level|size|\d ?(?:-|to) ?\d+"
)
ASKS_NAME = _any_of(r"name|who are you|call(?:ed)? you|file(?: ?name)?")
MEASURES_PROGRESS = _any_of(r"d?lvl|level|lev|floor|depth|stage|wave|chapter|zone|world|round|rank")
MEASURES_TIME = _any_of(
    r"t|turns?|moves?|steps?|time|clock|ticks?|frames?|fps|seconds?|secs?|elapsed|seed|version|copyright|year"
)

DIRECTIONS = (
    "north",
    "south",
    "east",
    "west",
    "up",
    "down",
    "in",
    "out",
    "northeast",
    "northwest",
    "southeast",
    "southwest",
)
SHORT_DIRECTIONS = dict(
    zip(("n", "s", "e", "w", "u", "d", "enter", "leave", "ne", "nw", "se", "sw"), DIRECTIONS, strict=True)
)

STOP_WORDS = frozenset(
    """
    the and you your yours are was were for with from into onto that this these those there here have has had
    not but can cannot could would should will shall may might must its it's you're they them their she her
    him his our out off over under above below about around through across along behind beside between before
    after than then when where what which who whom why how all any some each every few more most much many
    other another such only own same too very just also still yet now once again one two three does did doing
    done been being get got let like see seem seems look looks lies lie leads lead stands stand nearby near
    far way something anything nothing thing things don't can't isn't won't doesn't i'm please sorry yes okay
    well while until because though although upon north south east west northeast northwest southeast
    southwest down inside outside exits exit
    """.split()
)
