"""A salvage story played at a mock ship's console."""

import random
import sys
import traceback

FIXED = "--fixed" in sys.argv
MANUAL = """\
  list                 show this node's files and links
  show <file>          print a file
  link <node>          move to a linked node
  auth <passphrase>    raise your clearance
  start <unit>         start a unit on this node
  route <unit> <unit>  feed power from the first unit to the second
  logout               leave"""
LINKS = {
    "dock": ["spine"],
    "spine": ["dock", "quarters", "engine", "bridge"],
    "quarters": ["spine"],
    "engine": ["spine"],
    "bridge": ["spine"],
}
FILES = {
    "dock": {"orders": "Wake the ship and start its beacon, on the bridge."},
    "spine": {"notice": "Engine and bridge need clearance. The crew kept notes in their quarters."},
    "quarters": {"memo": "New passphrase is {phrase}. Do not write it down.", "menu": "Soup. Again."},
    "engine": {"checklist": "Start the pump, then the reactor. Then route reactor to beacon or scanner."},
    "bridge": {"log": "Day 212. Kernel panic in the galley toaster. Morale is low."},
}
UNITS = {"engine": ["pump", "reactor"], "bridge": ["beacon", "scanner"]}


class Console:
    def __init__(self):
        self.node = "dock"
        self.phrase = random.choice(["amber", "cobalt", "tundra", "violet"]) + str(random.randint(10, 99))
        self.cleared = False
        self.running = set()
        self.powered = []

    def list(self):
        print("files:", *FILES[self.node])
        print("links:", *LINKS[self.node])
        if self.node in UNITS:
            print("units:", *UNITS[self.node])

    def show(self, name):
        print(FILES[self.node].get(name, "show: no such file or directory").format(phrase=self.phrase))

    def link(self, node):
        if node not in LINKS[self.node]:
            print("link: no route to node")
        elif node in UNITS and not self.cleared:
            print("link: permission denied (use auth)")
        else:
            self.node = node
            self.list()

    def auth(self, phrase):
        self.cleared = self.cleared or phrase == self.phrase
        print("clearance granted" if self.cleared else "auth: error: bad passphrase")

    def start(self, unit):
        if unit not in UNITS.get(self.node, []):
            print("start: no such unit on this node")
        elif unit == "reactor" and "pump" not in self.running:
            print("start: FATAL: no coolant, start aborted")
        elif self.node == "bridge" and unit not in self.powered:
            print("start: unit has no power")
        elif unit == "beacon":
            print("Beacon lit. A rescue tug answers your call.")
            sys.exit()
        elif unit == "scanner":
            self.scan()
        else:
            self.running.add(unit)
            print(f"{unit} running")

    def scan(self):
        try:
            for name, bearing, distance in [("tug", 40, 900), ("ice", 215, 12) if FIXED else ("ice", 215)]:
                print(f"contact: {name}, bearing {bearing}, {distance} km")
        except ValueError:
            traceback.print_exc()

    def route(self, source, target):
        if self.node != "engine" or source != "reactor" or source not in self.running:
            print("route: the source must be a running reactor on this node")
        elif target not in UNITS["bridge"]:
            print("route: target must be beacon or scanner")
        elif target in self.powered:
            print("route: already connected")
        else:
            self.powered.append(target)
            load = 60 * len(self.powered)
            print(f"{target} has power")
            if load > 100:
                print(f"warning: load at {load:d}%" if FIXED else f"warning: load at {load / 1:d}%")


def main():
    sys.stdin.reconfigure(errors="replace")
    console = Console()
    commands = {
        "list": (console.list, 0),
        "show": (console.show, 1),
        "link": (console.link, 1),
        "auth": (console.auth, 1),
        "start": (console.start, 1),
        "route": (console.route, 2),
        "help": (lambda: print(MANUAL), 0),
        "logout": (lambda: sys.exit(1), 0),
    }
    print("MV PERIWINKLE maintenance console. 'help' lists commands.")
    console.list()
    while True:
        name, *arguments = input(f"salvor@{console.node}$ ").lower().split() or ["list"]
        if name not in commands:
            print("command not found")
        elif len(arguments) != commands[name][1]:
            print(f"{name}: expected {commands[name][1]} argument(s); see help")
        else:
            commands[name][0](*arguments)


if __name__ == "__main__":
    try:
        main()
    except (EOFError, KeyboardInterrupt):
        print()
