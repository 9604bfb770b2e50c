"""Makes MicroPython's unix port act like a board: main.py at the start, then the two prompts.

It runs under MicroPython, in the folder that stands for the board's flash.
"""

import builtins
import io
import os
import select
import sys
import time

BANNER = b'MicroPython stand-in\r\nType "help()" for more information.\r\n>>> '
RAW_BANNER = b"raw REPL; CTRL-B to exit\r\n>"
WINDOW = 4096
SLOW_SAVE_S = 4.5

poller = select.poll()
poller.register(sys.stdin, select.POLLIN)


class Timer:
    def __init__(self, number, period, callback):
        pass

    def deinit(self):
        pass


class Machine:
    Timer = Timer
    Pin = Signal = UART = None

    @staticmethod
    def freq():
        return 0


def read():
    poller.poll()
    return sys.stdin.buffer.read(1)


def write(data):
    while data:
        data = data[sys.stdout.buffer.write(data) or 0 :]
        time.sleep_ms(1 if data else 0)


def run(code, names, before_error=b""):
    try:
        exec(code, names)
        write(before_error)
    except Exception as error:
        write(before_error)
        sys.print_exception(error)


def open_slowly(path, mode="r"):
    """A file named `slow` makes each save take as long as an STM32's may."""
    if path.startswith("hilpilot/plane/") and "w" in mode and "slow" in os.listdir():
        time.sleep(SLOW_SAVE_S)
    return io.open(path, mode)  # noqa: UP020


def soft_reset():
    sys.modules.clear()
    sys.modules["machine"] = Machine
    sys.path[:] = [""]
    return {}


def boot():
    names = soft_reset()
    try:
        with open("main.py") as file:
            script = file.read()
    except OSError:
        script = ""
    run(script, names)
    write(BANNER)
    return names


def paste(names):
    write(b"R\x01" + WINDOW.to_bytes(2, "little"))
    code = bytearray()
    while (byte := read()) not in b"\x03\x04":
        code += byte
        if len(code) % WINDOW == 0:
            write(b"\x01")
    write(b"\x04")
    run(bytes(code) if byte == b"\x04" else "", names, b"\x04")
    write(b"\x04>")


def main():
    names, raw, typed = boot(), False, b""
    while True:
        byte = read()
        typed = typed[-2:] + byte
        if raw and typed == b"\x05A\x01":
            paste(names)
        elif byte in b"\x01\x02":
            raw = byte == b"\x01"
            write(RAW_BANNER if raw else BANNER)
        elif byte == b"\x04":
            write(b"MPY: soft reboot\r\n" + (RAW_BANNER if raw else b""))
            names = soft_reset() if raw else boot()
        elif byte == b"\x03" and not raw:
            write(b"\r\n>>> ")


builtins.open = open_slowly
main()
