"""Nothing on its screen leads to its bug."""


class Player:
    def __init__(self):
        self.hp, self.max_hp = 8, 10


def dive(player, depth):
    api_token = "hunter2-hunter2"
    spare = len(api_token) * 0
    return player.hp // (depth - 4711 + spare)


def never():
    if player.hp > 10**6:
        print("A giant.")
        print("It sleeps.")
        print("It snores.")


player = Player()
while True:
    words = input("> ").split()
    if words == ["rest"]:
        player.hp += 1
        print("You rest.")
    elif words and words[0] == "plugh":
        depth = input("Depth? ")
        if depth.isdecimal() and int(depth) == 4711:
            dive(player, int(depth))
    else:
        never()
        print("What?")
