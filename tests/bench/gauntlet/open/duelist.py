"""A deck-building card battler with a shuffled hand drawn as lettered boxes."""

import random
import sys
from contextlib import suppress

FIXED = "--fixed" in sys.argv
CARDS = {
    "Jab": (1, "4 damage"),
    "Parry": (1, "5 block"),
    "Lunge": (2, "9 damage"),
    "Echo": (1, "repeat last"),
    "Venom": (1, "3 poison"),
    "Tonic": (1, "heal 6"),
}
FOES = [("Cutpurse", 26, 4), ("Bog Hag", 34, 5), ("Tin Knight", 42, 6), ("Pale Duke", 55, 8)]
LETTERS = "abcd"


def ask(prompt, allowed):
    while True:
        answer = input(prompt).strip().lower()
        if answer == "quit":
            sys.exit()
        if answer in allowed:
            return answer
        print("  (try one of: " + ", ".join(allowed) + ", quit)")


def show(cards):
    edge = " ".join("+-------------+" for _ in cards)
    print(edge)
    print(" ".join(f"|{key}) {card:7} {CARDS[card][0]}*|" for key, card in zip(LETTERS, cards, strict=False)))
    print(" ".join(f"|{CARDS[card][1]:^13}|" for card in cards))
    print(edge)


class Duel:
    def __init__(self, deck, life, foe):
        self.deck, self.life = deck, life
        self.name, self.foe_life, self.attack = foe
        self.pile, self.played = [], []
        self.block = self.poison = 0
        self.fallen_to = "blade"

    def draw(self):
        if len(self.pile) < 4:
            self.pile = random.sample(self.deck, len(self.deck))
        return [self.pile.pop() for _ in range(4)]

    def resolve(self, card):
        if card == "Echo":
            if FIXED and not self.played:
                print("The echo finds nothing to repeat.")
                return
            card = self.played.pop()
        self.played.append(card)
        self.foe_life -= {"Jab": 4, "Lunge": 9}.get(card, 0)
        self.block += 5 * (card == "Parry")
        self.poison += 3 * (card == "Venom")
        self.life = min(40, self.life + 6 * (card == "Tonic"))
        print(f"{card}: {CARDS[card][1]}.")

    def turn(self):
        hand, mana = self.draw(), 3
        self.block, self.played = 0, []
        while hand and mana and self.foe_life > 0:
            print(f"\n{self.name} <{self.foe_life} hp, {self.poison} poison> will hit for {self.attack}")
            print(f"You <{self.life} hp, {self.block} block>  mana {'*' * mana}")
            show(hand)
            key = ask("Card letter, or 'end' your turn: ", [*LETTERS[: len(hand)], "end"])
            if key == "end":
                return
            card = hand[LETTERS.index(key)]
            if CARDS[card][0] > mana:
                print("Not enough mana!")
                continue
            mana -= CARDS[card][0]
            self.resolve(hand.pop(LETTERS.index(key)))

    def fight(self):
        print(f"\n======== {self.name} blocks the road ========")
        while self.life > 0:
            self.turn()
            if self.foe_life <= 0:
                print(f"{self.name} falls to your {self.fallen_to}.")
                return
            self.foe_life -= self.poison
            if self.foe_life <= 0:
                print(f"{self.name} succumbs to {self.poison if FIXED else self.poison_dealt} poison.")
                return
            wound = max(0, self.attack - self.block)
            self.life -= wound
            print(f"{self.name} strikes. You lose {wound} hp.")


def run():
    deck, life = ["Jab", "Jab", "Jab", "Lunge", "Parry", "Parry"], 40
    for foe in FOES:
        duel = Duel(deck, life, foe)
        duel.fight()
        if duel.life <= 0:
            print("You sink to your knees. Defeat.")
            return
        life = min(40, duel.life + 10)
        if foe != FOES[-1]:
            spoils = ["Lunge", "Parry", "Tonic"] if foe == FOES[0] else ["Echo", "Venom", "Tonic"]
            offer = random.sample(spoils, 3)
            print("\nYou rest (+10 hp) and sort through the spoils.")
            show(offer)
            key = ask("Add which card to your deck, or 'skip'? ", ["a", "b", "c", "skip"])
            if key != "skip":
                deck.append(offer[LETTERS.index(key)])
    print("The Duke yields his sword. The road is free!")


def main():
    print("D U E L I S T\nFour foes hold the road. Cards cost mana (*), and you get 3 a turn.")
    run()
    while ask("Another run? (y/n) ", ["y", "n"]) == "y":
        run()


if __name__ == "__main__":
    sys.stdin.reconfigure(errors="replace")
    with suppress(EOFError, KeyboardInterrupt):
        main()
