"""Its true rates can be worked out. A casual Knight wins (0.9 / 2) ** 2 of the plays, and a Bard (0.5 / 2) ** 2."""

import random
import sys

ODDS = {"Knight": 0.9, "Bard": 0.5}
hero, gold = "", 0


def ask(question, *options):
    print(question)
    for number, option in enumerate(options, 1):
        print(f"{number}) {option}")
    while (answer := input("> ")) not in map(str, range(1, len(options) + 1)):
        print("That is not a choice.")
    if options[int(answer) - 1] in ("Quit", "Give up"):
        sys.exit()
    return options[int(answer) - 1]


print("You win if you clear both floors. Otherwise it is game over.")
hero = ask("Choose your class:", *ODDS, "Quit")
for floor in (1, 2):
    print(f"Floor: {floor}  Gold: {gold}")
    if ask("An ogre. What do you do?", "Fight", "Drink the flask", "Give up") != "Fight":
        print("It was poison. You died.")
        break
    if random.random() > ODDS[hero]:
        print("You were slain by the ogre.")
        break
    gold += random.randint(1, 6)
    print("You win! The ogre flees, and you lost a button.")
else:
    print("Congratulations, the tower is yours.")
print(f"Gold: {gold}")
