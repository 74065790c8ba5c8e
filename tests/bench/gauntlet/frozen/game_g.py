"""A quiz show with shuffled answers, lifelines and a final wager."""

import random
import sys
from contextlib import suppress

FIXED = "--fixed" in sys.argv
ROUNDS = {
    "Warm-up": [
        ("How many legs has a spider?", "Eight", "Six", "Ten", "Twelve"),
        ("Which planet is called the red one?", "Mars", "Venus", "Saturn", "Neptune"),
        ("What do bees make?", "Honey", "Silk", "Milk", "Paper"),
        ("Blue and yellow paint make what?", "Green", "Purple", "Orange", "Brown"),
        ("Which is the largest ocean?", "Pacific", "Atlantic", "Indian", "Arctic"),
    ],
    "Globetrotter": [
        ("What is the capital of Japan?", "Tokyo", "Osaka", "Seoul", "Nagoya"),
        ("Which river runs through Cairo?", "Nile", "Congo", "Tigris", "Niger"),
        ("Where is Machu Picchu?", "Peru", "Chile", "Mexico", "Spain"),
        ("Which country is shaped like a boot?", "Italy", "Greece", "Norway", "Cuba"),
        ("Where do wild kangaroos live?", "Australia", "Kenya", "Brazil", "India"),
    ],
    "True or False": [
        ("A whale is a fish.", "False", "True"),
        ("Light is faster than sound.", "True", "False"),
        ("A hexagon has five sides.", "False", "True"),
    ],
}
FINAL = ("Which metal has the symbol Au?", "Gold", "Silver", "Copper", "Tin")


def read(prompt):
    answer = input(prompt).strip().lower()
    if answer == "quit":
        sys.exit()
    return answer


class Show:
    def __init__(self):
        self.points, self.lives, self.lifelines = 0, 4, []

    def question(self, text, right, *wrong):
        options = random.sample([right, *wrong], len(wrong) + 1)
        while True:
            print(f"\n  Q: {text}")
            print("     " + "   ".join(f"({'ABCD'[at]}) {option}" for at, option in enumerate(options)))
            extra = f" [lifelines: {', '.join(self.lifelines)}]" if self.lifelines else ""
            answer = read(f"Final answer?{extra} » ")
            if answer in self.lifelines:
                self.lifelines.remove(answer)
                if answer == "phone":
                    print(f'Your aunt shouts: "It\'s {right}, dear!"')
                else:
                    cut = random.sample(wrong, min(2, len(wrong)) if FIXED else 2)
                    options = [option for option in options if option not in cut]
                continue
            for letter, option in zip("abcd", options, strict=False):
                if answer in (letter, option.lower()):
                    print("\x1b[32mDING DING!\x1b[0m" if option == right else f"BZZZT! It was {right}.")
                    return option == right
            print("The host taps his card. A letter, please (or quit).")

    def wager(self):
        while True:
            answer = read(f"Stake how many of your {self.points} points? (a number, half or all) » ")
            if answer == "all":
                return self.points
            if answer == "half":
                return self.points // 2 if FIXED else self.points / 2
            if answer.isascii() and answer.isdigit() and len(answer) < 9 and int(answer) <= self.points:
                return int(answer)
            print("The judges can't accept that stake.")

    def play(self):
        for title, questions in ROUNDS.items():
            print(f"\n★★★ {title} round! Your lifelines are topped up. ★★★")
            self.lifelines = ["fifty", "phone"]
            for question in questions:
                if self.question(*question):
                    self.points += 100
                else:
                    self.lives -= 1
                print(f"{self.points} pts  {'♥' * self.lives}")
                if not self.lives:
                    print("Out of hearts! You go home with a mug.")
                    return
        print("\n★★★ The Big Finish ★★★")
        stake, self.lifelines = self.wager(), []
        self.points += stake if self.question(*FINAL) else -stake
        print(f"You finish on {self.points} pts  " + "★" * (self.points // 300))
        print("You are tonight's Quiz Wizard!" if self.points >= 1500 else "Not quite the 1500 you needed.")


def main():
    print("Good evening, and welcome to QUIZ WIZARD!")
    print("Finish on 1500 points to take the hat. Four wrong answers and you're out.")
    print("Lifelines: type fifty to drop wrong answers, or phone to ring your aunt.")
    while True:
        Show().play()
        answer = ""
        while answer not in ("y", "yes", "n", "no"):
            answer = read("\nCome back next week? yes/no » ")
        if answer.startswith("n"):
            return


if __name__ == "__main__":
    sys.stdin.reconfigure(errors="replace")
    with suppress(EOFError, KeyboardInterrupt):
        main()
