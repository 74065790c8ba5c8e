"""A numbered menu behind setup questions. Its argument switches on one fault."""

import sys

FAULT = sys.argv[1] if len(sys.argv) > 1 else ""
input("What is your name? ")
while input("Pick a side (red or blue): ") not in ("red", "blue"):
    print("Invalid side.")
gold, ropes = 10, 0
while True:
    shown = "NaN" if FAULT == "leak" and ropes == 2 else gold
    print(f"\nGold: {shown}   Ropes: {ropes}   Weapon: None")
    print("1) Buy rope\n2) Work\n3) Polish boots\n4) Enter the cellar\n5) Quit")
    choice = input("Choice: ")
    if choice == "1" and (gold >= 4 or FAULT == "debt"):
        gold, ropes = gold - (5 if FAULT == "price" and ropes else 4), ropes + 1
        print("You buy a rope for 4 gold.")
    elif choice == "1":
        print("You can't afford it.")
    elif choice == "2":
        gold += 3
        print("You earn a little.")
    elif choice == "3":
        print("" if FAULT == "dead" else "They shine.")
    elif choice == "4" and ropes >= 3 and FAULT in ("", "leak", "trap"):
        print("You found a secret passage!\nYou win!")
        break
    elif choice == "4" and FAULT == "trap" and ropes == 1:
        while True:
            print("The pit is deep.\n1) Shout\n2) Sit")
            print("An echo answers." if input("Choice: ") == "1" else "Time passes.")
    elif choice == "4":
        print("You need three ropes.")
    elif choice == "5":
        break
    else:
        print("Invalid choice.")
