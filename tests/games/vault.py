"""A bug three commands deep, and a way to win. The gate's tests edit this file."""

held = opened = False
print("The Vault. You can take, open, enter or leave.")
while (command := input("> ")) != "leave":
    if command == "take":
        held = True
        print("You pocket the brass key.")
    elif command == "open" and held:
        opened = True
        print("Hinges groan as the door swings wide.")
    elif command == "enter" and opened:
        print("Gold: " + str({}["gold"]))
    else:
        print("Nothing happens.")
print("Rich at last!" if opened else "Farewell.")
