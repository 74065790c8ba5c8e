"""Turns native Windows away in words, before anything imports what only Unix has."""

import sys

from playtroupe.model.errors import LaunchError


def refuse_native_windows() -> None:
    if sys.platform == "win32":
        raise LaunchError(
            "Playtroupe does not run on Windows itself. It runs in WSL 2, the Linux that comes with Windows.",
            "1. In PowerShell as administrator, run `wsl --install -d Ubuntu-24.04`, and restart if it asks.\n"
            "2. Open Ubuntu from the Start menu, and run: sudo apt update && sudo apt install bubblewrap gcc pipx\n"
            "3. There, install Playtroupe from the same folder or URL as here: pipx install FOLDER_OR_URL\n"
            "4. Run `pipx ensurepath`, open Ubuntu again, and run: playtroupe doctor\n"
            "Your C: drive is /mnt/c there. Use the game's source, web build or Linux build, and not its .exe.",
        )
