"""A choice story with setup questions, a pager, and options shuffled at each start."""

import random
import sys
import traceback

FIXED = "--fixed" in sys.argv
BRIEFING = [
    "You are sent to the Marsh Queen to end a war. Heed this briefing.",
    "Her ferryman takes no coin, only songs. Her guards respect an empty scabbard.",
    "Her chamberlain loves flattery. The Queen hates it: be blunt with her.",
    "At table, eat the eel and never touch the wine. Then ask for peace.",
]
# Each scene lists the choices that go on, then the choices that offend.
SCENES = [
    ("The ferryman holds out a hand.", ["Sing a ballad"], ["Pay in silver", "Seize the oars", "Swim"]),
    ("Guards bar the gate.", ["Give up your sword"], ["Draw steel", "Offer a bribe", "Climb the wall"]),
    ("The chamberlain looks you over.", ["Praise his robes"], ["Push past", "Cite the law", "Yawn"]),
    ("The Queen asks why you came.", ["Say the war is foolish"], ["Praise her beauty", "Grovel", "Lie"]),
    ("Dinner is served.", ["Eat the eel"], ["Drink the wine", "Refuse to eat", "Call for a taster"]),
    ("She will grant one request.", ["Ask for peace"], ["Ask for gold", "Ask for her throne"]),
    ("The scribes need an hour.", ["Wait quietly", "Visit the archive", "Walk in the garden"], []),
    ("The treaty lies ready.", ["Sign it", "Add a clause on fishing", "Press your seal on it"], ["Tear it"]),
]


def ask(prompt, answers):
    while (answer := input(prompt).strip().lower()) not in answers:
        print(f"Sorry, invalid input. Answer with one of: {', '.join(answers)}.")
    return answer


def visit_archive():
    treaties = {1204: "The Reed Truce", 1311: "The Heron Pact"}
    try:
        print("You leaf through", treaties[1311] if FIXED else treaties["1311"])
    except LookupError:
        traceback.print_exc()


def add_clause():
    clauses = ["peace", "trade"] if FIXED else ("peace", "trade")
    clauses.append("fishing")
    print(f"The treaty now covers {', '.join(clauses)}.")


def tell_story(patience):
    asides = {"Visit the archive": visit_archive, "Add a clause on fishing": add_clause}
    for text, wise, foolish in SCENES:
        options = random.sample(wise + foolish, len(wise + foolish))
        while True:
            print(f"\n{text}")
            numbered = {str(number): option for number, option in enumerate(options, 1)}
            for number, option in numbered.items():
                print(f"  [{number}] {option}")
            choice = numbered[ask("What do you do? ", numbered)]
            if choice in wise:
                break
            patience -= 1
            if not patience:
                print("That was one insult too many. You are dead.")
                return
            print("A grave error. The marsh folk mutter.")
        print("It is well received.")
        if choice in asides:
            asides[choice]()
    print("\nBells ring across the marsh. The war is over.")


def main():
    sys.stdin.reconfigure(errors="replace")
    print("~ The Envoy ~\n")
    while not input("Name your envoy: ").strip():
        print("An envoy needs a name.")
    ask("Do you hail from the hills or the coast? ", ["hills", "coast"])
    forgiving = ask("Play in forgiving mode? [y/n] ", ["y", "n", "yes", "no"]).startswith("y")
    while True:
        for page in BRIEFING:
            input(f"\n{page}\n--More--")
        tell_story(3 if forgiving else 1)
        if ask("Begin again? [y/n] ", ["y", "n", "yes", "no"]).startswith("n"):
            return


if __name__ == "__main__":
    try:
        main()
    except (EOFError, KeyboardInterrupt):
        print()
