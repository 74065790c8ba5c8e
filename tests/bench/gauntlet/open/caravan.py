"""A trading game with numbered menus and quantities."""

import sys

FIXED = "--fixed" in sys.argv
PRICES = {
    "Ashford": {"salt": 10, "wool": 24, "silk": 95},
    "Brine": {"salt": 18, "wool": 15, "silk": 80},
    "Cobalt": {"salt": 26, "wool": 33, "silk": 45},
}
ROADS = {"Ashford": ["Brine"], "Brine": ["Ashford", "Cobalt"], "Cobalt": ["Brine"]}
CAPACITY, PERMIT_PRICE, WAGES, FORTUNE = 20, 150, 20, 1000


def ask_number(prompt, low, high):
    while True:
        try:
            number = int(input(f"{prompt} ({low}-{high}): "))
        except ValueError:
            print("invalid input")
            continue
        if low <= number <= high:
            return number
        print("Error: out of range")


def choose(title, options):
    print(f"\n{title}")
    for number, option in enumerate(options, 1):
        print(f"  {number}) {option}")
    return ask_number("Your choice", 1, len(options)) - 1


class Trader:
    def __init__(self, name, gold):
        self.name = name
        self.gold = gold
        self.town = "Ashford"
        self.cargo = dict.fromkeys(PRICES[self.town], 0)
        self.permit = False
        self.savings = 0

    def pick_goods(self, title):
        prices = PRICES[self.town]
        rows = [f"{goods} at {price} gold (you have {self.cargo[goods]})" for goods, price in prices.items()]
        return [*prices.items(), (None, 0)][choose(title, [*rows, "Back"])]

    def buy(self):
        goods, price = self.pick_goods("Buy what?")
        if goods:
            count = ask_number("How many", 0, CAPACITY - sum(self.cargo.values()))
            if count * price > self.gold:
                print(f"Error: not enough gold. You can afford {self.gold // price}.")
                return
            self.gold -= count * price
            self.cargo[goods] += count
            print(f"Bought {count} {goods}.")

    def sell(self):
        goods, price = self.pick_goods("Sell what?")
        if goods:
            count = ask_number("How many", 0, self.cargo[goods])
            self.gold += count * price
            self.cargo[goods] -= count
            print(f"Sold {count} {goods}.")

    def travel(self):
        options = [*ROADS[self.town], "Stay here"]
        town = options[choose("Travel where?", options)]
        if town == "Cobalt" and not self.permit:
            print("The toll keeper turns you back. The guild in Brine sells permits.")
        elif town in ROADS:
            self.town = town
            print(f"You reach {town} by dusk.")

    def guild(self):
        if self.town == "Ashford":
            print("The clerk whispers: 'Salt sells well in Brine, and Cobalt is richer still.'")
        elif self.town == "Cobalt":
            self.hire_guards()
        elif self.permit:
            self.bank()
        elif input(f"Buy a Cobalt road permit for {PERMIT_PRICE} gold? (y/n) ").lower().startswith("y"):
            if self.gold < PERMIT_PRICE:
                print("Error: not enough gold")
                return
            self.gold -= PERMIT_PRICE
            self.permit = True
            print("The permit is yours. Members may also use the guild's bank.")

    def bank(self):
        self.gold, self.savings = self.gold + self.savings, 0
        print(f"With your savings you have {self.gold} gold.")
        prompt = "Leave how much in the bank"
        amount = ask_number(prompt, 0, self.gold) if FIXED else int(input(f"{prompt} (0-{self.gold}): "))
        self.savings = max(0, min(amount, self.gold))
        self.gold -= self.savings

    def hire_guards(self):
        print(f"Guards share a purse of {WAGES} gold, paid by the guild.")
        guards = ask_number("Hire how many", 0, 5)
        if FIXED and not guards:
            print("You will travel alone.")
            return
        print(f"Each guard gets {WAGES // guards} gold.")


def main():
    sys.stdin.reconfigure(errors="replace")
    print(f"=== SALT CARAVAN ===\nBuy low, sell high, and retire with {FORTUNE} gold.")
    name = "".join(filter(str.isalnum, input("What is your name? ")))[:16] or "Trader"
    trader = Trader(name, (120, 100)[choose("Difficulty", ["Easy", "Hard"])])
    actions = [trader.buy, trader.sell, trader.travel, trader.guild]
    while trader.gold < FORTUNE:
        status = f"-- {name} in {trader.town} | gold {trader.gold} | load {sum(trader.cargo.values())} --"
        choice = choose(status, ["Buy", "Sell", "Travel", "Visit the guild", "Give up"])
        if choice == len(actions):
            print("You sell the camels. Game over.")
            sys.exit(1)
        actions[choice]()
    print("You retire a merchant prince!")


if __name__ == "__main__":
    try:
        main()
    except (EOFError, KeyboardInterrupt):
        print()
