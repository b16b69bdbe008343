# SPDX-License-Identifier: MIT
"""Run one of docs/examples and check what it does: examples.py NAME PROGRAM."""

import re
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

WATCHDOG = 120
HOUR_MS = 3_600_000


def expect(actual: object, expected: object) -> None:
    if actual != expected:
        raise AssertionError(f"got {actual!r}, expected {expected!r}")


def output_of(*command: str, stdin: str = "", status: int = 0) -> list[str]:
    result = subprocess.run(command, input=stdin, stdout=subprocess.PIPE, text=True,
                            timeout=WATCHDOG, check=False)
    expect(result.returncode, status)
    return result.stdout.splitlines()


def check_resize(program: str) -> None:
    expect(output_of(program), [
        "task 16 was refused",
        "core 2, active 5, max 5, activity 100%, completed 0, "
        "capacity 10, queued 10, remaining 0, usage 100%",
        "core 10, active 10, max 10, activity 100%, completed 0, "
        "capacity 100, queued 5, remaining 95, usage 5%",
    ])


def check_peak(program: str) -> None:
    peak, after = output_of(program)
    expect(peak, "at the peak: 300 threads")
    match = re.fullmatch(r"after (\d+) ms of steady load: 50 threads", after)
    if not match or int(match[1]) < 1000:
        raise AssertionError(f"not down to core after a keep-alive: {after!r}")


def fnv1a(data: bytes) -> int:
    value = 0xCBF29CE484222325
    for byte in data:
        value = (value ^ byte) * 0x100000001B3 % 2**64
    return value


def check_hasher(program: str) -> None:
    with tempfile.TemporaryDirectory() as root:
        # Far more files than the pool holds, an empty one, and one longer than a buffer.
        files = {Path(root, f"a{n % 7}", f"b{n % 5}", str(n)): str(n).encode() * n
                 for n in range(600)}
        files[Path(root, ".long")] = bytes(range(251)) * 1000
        for path, data in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        Path(root, "loop").symlink_to(root)

        expect(sorted(output_of(program, root)),
               sorted(f"{fnv1a(data):016x}  {path}" for path, data in files.items()))
        expect(output_of(program, f"{root}/absent", status=1), [])


def check_pipeline(program: str) -> None:
    lines = [f"line {n}" if n % 9 else "" for n in range(5000)]
    expect(output_of(program, stdin="\n".join(lines) + "\n"), [line.upper() for line in lines])
    expect(output_of(program), [])


class Server:
    def __init__(self, process: "subprocess.Popen[str]", sizes: Path) -> None:
        self.process = process
        self.sizes = sizes
        self.port = int(self.log_line().removeprefix("listening on 127.0.0.1:"))

    def log_line(self) -> str:
        assert self.process.stdout
        return self.process.stdout.readline().rstrip()

    def request(self, text: object, reply: str) -> TextIO:
        with socket.create_connection(("127.0.0.1", self.port), WATCHDOG) as connection:
            connection.sendall(f"{text}\n".encode())
            replies = connection.makefile()
        expect(replies.readline(), reply + "\n")
        return replies

    def resize(self, sizes: str) -> str:
        self.sizes.write_text(sizes)
        self.process.send_signal(signal.SIGHUP)
        return self.log_line()


@contextmanager
def serving(program: str, deadline_ms: int) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as folder:
        sizes = Path(folder, "sizes")
        sizes.write_text("1 1\n")
        with subprocess.Popen([program, str(sizes), str(deadline_ms)], stdout=subprocess.PIPE,
                              text=True) as process:
            try:
                yield Server(process, sizes)
                expect(process.wait(WATCHDOG), 0)
            finally:
                process.kill()


def check_server(program: str) -> None:
    with serving(program, deadline_ms=50) as server:
        server.request("soon", "bad request")
        running = server.request(HOUR_MS, "accepted")
        short = server.request(1, "accepted")
        server.request(1, "busy")

        expect("max_threads" in server.resize("0 5\n"), True)
        expect(server.resize("2 1\n"), "resized to 2 threads and a queue of 1")
        expect(short.read(), "done\n")

        server.request(HOUR_MS, "accepted").close()
        queued = server.request(1, "accepted")
        server.process.terminate()
        expect(running.read(), "interrupted\n")
        expect(queued.read(), "dropped\n")

    with serving(program, deadline_ms=HOUR_MS) as server:
        requests = [server.request(100, "accepted") for _ in range(2)]
        server.process.terminate()
        expect([request.read() for request in requests], ["done\n"] * 2)


CHECKS = {
    "resize": check_resize,
    "peak": check_peak,
    "hasher": check_hasher,
    "pipeline": check_pipeline,
    "server": check_server,
}

if __name__ == "__main__":
    CHECKS[sys.argv[1]](sys.argv[2])
