"""Games that open a window on a Linux desktop: pygame, LÖVE, SDL 2 and any other X11 program."""
