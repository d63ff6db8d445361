"""A virtual display, and a viewer on it that is handled as a user would and judged by its pixels."""

import os
import queue
import subprocess
import threading
import time

import numpy
from PIL import ImageGrab
from Xlib import X, display
from Xlib.protocol import event

WIDTH, HEIGHT = 640, 400
PATIENCE = 120  # seconds; a first run compiles kernels


def start_display():
    """Gives the server and its name."""
    reading, writing = os.pipe()
    command = ["Xvfb", "-displayfd", str(writing), "-nolisten", "tcp", "-screen", "0", f"{WIDTH}x{HEIGHT}x24"]
    server = subprocess.Popen(command, pass_fds=[writing], stderr=subprocess.DEVNULL)
    os.close(writing)
    with os.fdopen(reading) as answer:
        return server, ":" + answer.readline().strip()


def coloured(picture):
    """The pixels of bodies: all else is grey."""
    return numpy.ptp(numpy.asarray(picture.convert("RGB")), axis=2) > 50


def centre(mask):
    rows, columns = numpy.nonzero(mask)
    return numpy.array([columns.mean(), rows.mean()]) if rows.size else numpy.full(2, numpy.nan)


class Window:
    def __init__(self, program, name, *arguments):
        self.name, self.environment = name, {**os.environ, "DISPLAY": name}
        command = [program, "view", "--size", f"{WIDTH}x{HEIGHT}", *map(str, arguments)]
        self.process = subprocess.Popen(command, env=self.environment, stderr=subprocess.PIPE, text=True)
        self.lines = queue.Queue()
        self.listener = threading.Thread(target=lambda: [self.lines.put(line) for line in self.process.stderr])
        self.listener.start()

    def open(self):
        self.hear("vertices are")
        self.id = self.do("search", "--sync", "--onlyvisible", "--class", "tetspring").split()[0]
        self.do("windowmove", self.id, 0, 0, "windowfocus", "--sync", self.id)
        self.see(lambda picture: coloured(picture).sum() > 1000)

    def close(self):
        self.process.kill()
        self.listener.join()
        self.process.communicate()

    def do(self, *words):
        command = ["xdotool", *map(str, words)]
        return subprocess.run(
            command, env=self.environment, check=True, text=True, stdout=subprocess.PIPE, timeout=PATIENCE
        ).stdout

    def hear(self, words):
        """Gives the next line of messages that has these words."""
        while words not in (line := self.lines.get(timeout=PATIENCE)):
            pass
        return line

    def press(self, key, answer):
        self.do("key", key)
        return self.hear(answer)

    def picture(self):
        return ImageGrab.grab(xdisplay=self.name)

    def see(self, holds):
        deadline = time.monotonic() + PATIENCE
        while not holds(picture := self.picture()):
            assert time.monotonic() < deadline, "the picture never came"
            time.sleep(0.05)
        return picture

    def still_picture(self):
        """The first that stays for a second."""
        last = [None, 0]

        def has_stayed(picture):
            if picture.tobytes() != last[0]:
                last[:] = picture.tobytes(), time.monotonic()
            return time.monotonic() > last[1] + 1

        return self.see(has_stayed)

    def drop(self, path):
        """Does what a file manager does, by the XDND protocol."""
        server = display.Display(self.name)
        atom, target = server.intern_atom, server.create_resource_object("window", int(self.id))
        source = server.screen().root.create_window(0, 0, 1, 1, 0, X.CopyFromParent)
        source.set_selection_owner(atom("XdndSelection"), X.CurrentTime)
        for kind, words in (
            ("XdndEnter", [5 << 24, atom("text/uri-list"), 0, 0]),
            ("XdndPosition", [0, 100 << 16 | 100, X.CurrentTime, atom("XdndActionCopy")]),
            ("XdndDrop", [0, X.CurrentTime, 0, 0]),
        ):
            message = event.ClientMessage(window=target, client_type=atom(kind), data=(32, [source.id, *words]))
            target.send_event(message)
        while (asked := server.next_event()).type != X.SelectionRequest:
            pass
        asked.requestor.change_property(asked.property, asked.target, 8, f"{path.as_uri()}\r\n".encode())
        fields = {key: getattr(asked, key) for key in ("time", "requestor", "selection", "target", "property")}
        asked.requestor.send_event(event.SelectionNotify(**fields))
        while server.next_event().client_type != atom("XdndFinished"):
            pass
        server.close()
