"""A polar expedition with an outfitter, lettered menus in shuffled order, and a pager."""

import random
import sys

FIXED = "--fixed" in sys.argv
COSTS = {"dogs": 20, "rations": 5, "flares": 10}
LEGS = 6
PROLOGUE = [
    "The Pole lies six marches away, and nobody has stood on it.",
    "A sledge needs at least 4 dogs. Every march or rest eats one ration.",
    "An old depot stands at the fourth camp. It may be worth a search.",
]


def menu(options):
    lettered = dict(zip("ABCDEF", options, strict=False))
    for letter, option in lettered.items():
        print(f"   {letter}. {option}")
    while (letter := input("Select a letter ==> ").strip().upper()) not in lettered:
        print("?Invalid selection")
    return lettered[letter]


def quantity(prompt):
    while True:
        answer = input(prompt).strip()
        if answer.isascii() and answer.isdigit() and len(answer) < 6:
            return int(answer)
        print("?Please type a whole number")


def shuffled(*options):
    return random.sample(options, len(options))


def outfit():
    crowns, stores = 150, dict.fromkeys(COSTS, 0)
    options = shuffled(*(f"Purchase {item} ({cost} each)" for item, cost in COSTS.items()), "Set off")
    while True:
        print(f"\nOUTFITTER. Crowns: {crowns}.", *(f"{item.title()}: {n}." for item, n in stores.items()))
        choice = menu([*options, "Return everything"])
        if choice == "Return everything":
            crowns, stores = 150, dict.fromkeys(COSTS, 0)
        elif choice == "Set off":
            if stores["dogs"] >= 4:
                return stores
            print("The sledge will not budge with fewer than 4 dogs.")
        else:
            item = choice.split()[1]
            count = quantity(f"Number of {item}? ")
            if count * COSTS[item] > crowns:
                print("ERROR: insufficient funds")
            else:
                crowns -= count * COSTS[item]
                stores[item] += count


def search_depot(stores, depot):
    if not depot:
        print("The shelves are bare.")
        return
    print(f"The depot holds {len(depot)} rations.")
    count = quantity("Load how many? ")
    for _ in range(min(count, len(depot)) if FIXED else count):
        stores["rations"] += depot.pop()


def fire_flare(stores, camp):
    if not stores["flares"]:
        print("You have no flares.")
        return
    stores["flares"] -= 1
    watchers = (name for name, reach in (("harbour", 1), ("whaler", 4)) if camp <= reach)
    watcher = next(watchers, "empty sky") if FIXED else next(watchers)
    print(f"Only the {watcher} sees your flare.")


def trek(stores):
    camp, depot = 0, [1, 1, 1]
    options = shuffled("March south", "Rest", "Fire a flare", "Abandon the attempt")
    while camp < LEGS:
        print(f"\nCAMP {camp} OF {LEGS}. Rations: {stores['rations']}. Flares: {stores['flares']}.")
        choice = menu([*options, "Search the depot"] if camp == 4 else options)
        if choice == "Abandon the attempt":
            print("Expedition failed.")
            sys.exit(1)
        elif choice == "Fire a flare":
            fire_flare(stores, camp)
        elif choice == "Search the depot":
            search_depot(stores, depot)
        elif not stores["rations"]:
            print("The food is gone. You are dead.")
            return
        else:
            stores["rations"] -= 1
            camp += choice == "March south"
    print("You plant your flag at the Pole.")


def main():
    sys.stdin.reconfigure(errors="replace")
    print("*** FARTHEST SOUTH ***")
    input("Christen your ship: ")
    for page in PROLOGUE:
        input(f"\n{page}\n(press RETURN to continue)")
    while True:
        trek(outfit())
        if menu(["Mount another expedition", "Go home"]) == "Go home":
            return


if __name__ == "__main__":
    try:
        main()
    except (EOFError, KeyboardInterrupt):
        print()
