"""Counts tenths of a second with asyncio, a thread or Textual."""

import itertools
import os
import sys
import threading
import tty

ticks = itertools.count()


def tick():
    os.write(1, b"\rticks %d" % next(ticks))


def with_thread():
    def count():
        while not threading.Event().wait(0.1):
            tick()

    tty.setcbreak(0)
    tick()
    threading.Thread(target=count, daemon=True).start()
    while os.read(0, 1):
        pass


def with_asyncio():
    import asyncio

    async def count():
        asyncio.get_running_loop().add_reader(0, os.read, 0, 1)
        while True:
            tick()
            await asyncio.sleep(0.1)

    tty.setcbreak(0)
    asyncio.run(count())


def with_textual():
    import random

    from textual.app import App
    from textual.widgets import Static

    class Ticker(App):
        def compose(self):
            yield Static(id="ticks")
            yield Static(id="key")

        def on_mount(self):
            self.set_interval(0.1, lambda: self.query_one("#ticks").update(f"ticks {next(ticks)}"))

        def on_key(self, event):
            self.query_one("#key").update(f"key {event.key} {random.random()}")

        def on_mouse_down(self, event):
            self.query_one("#key").update(f"click {event.screen_x},{event.screen_y}")

        def on_resize(self, event):
            for label in self.query("#key"):
                label.update(f"size {event.size.width}x{event.size.height}")

    Ticker().run()


globals()[f"with_{sys.argv[1]}"]()
