# SPDX-License-Identifier: MIT
"""Run one of docs/examples and check what it does: examples.py NAME PROGRAM."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

WATCHDOG = 120
HOUR_MS = 3_600_000
CLIENTS = 8
MOST_ROUNDS = 2000
DOCS = Path(__file__).resolve().parent.parent / "docs"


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
    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self.process = process
        self.port = int(self.log_line().removeprefix("listening on 127.0.0.1:"))

    def log_line(self) -> str:
        assert self.process.stdout
        return self.process.stdout.readline().rstrip()

    def connect(self) -> TextIO:
        with socket.create_connection(("127.0.0.1", self.port), WATCHDOG) as connection:
            return connection.makefile()

    def send(self, text: object) -> TextIO:
        with socket.create_connection(("127.0.0.1", self.port), WATCHDOG) as connection:
            connection.sendall(f"{text}\n".encode())
            return connection.makefile()

    def request(self, text: object, reply: str) -> TextIO:
        replies = self.send(text)
        expect(replies.readline(), reply + "\n")
        return replies

    def resize(self, sizes: str) -> str:
        Path(self.process.args[1]).write_text(sizes)
        self.process.send_signal(signal.SIGHUP)
        return self.log_line()


@contextmanager
def running(*command: str) -> Iterator[Server]:
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Server(process)
            expect(process.wait(WATCHDOG), 0)
        finally:
            process.kill()


@contextmanager
def serving(program: str, deadline_ms: int, first_sizes: str = "1 1") -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as folder:
        sizes = Path(folder, "sizes")
        sizes.write_text(first_sizes + "\n")
        with running(program, str(sizes), str(deadline_ms)) as server:
            yield server


def server_sheds_load_and_resizes(program: str) -> None:
    with serving(program, deadline_ms=50) as server:
        for text in "soon", "", "1 x", "1 2 -3", "healthy":
            server.request(text, "bad request")
        long = server.request(HOUR_MS, "accepted")
        short = server.request(1, "accepted")
        server.request(1, "busy")

        expect("max_threads" in server.resize("0 5\n"), True)
        expect(server.resize("2 1\n"), "resized to 2 threads and a queue of 1")
        expect(short.read(), "done\n")

        server.request(HOUR_MS, "accepted").close()
        queued = server.request(1, "accepted")
        server.process.terminate()
        expect(long.read(), "interrupted\n")
        expect(queued.read(), "dropped\n")

    with serving(program, deadline_ms=HOUR_MS) as server:
        requests = [server.request(100, "accepted") for _ in range(2)]
        server.process.terminate()
        expect([request.read() for request in requests], ["done\n"] * 2)


def server_keeps_an_account_in_order(program: str) -> None:
    with serving(program, 50, "2 2") as server:
        first = server.request(f"{HOUR_MS} 7", "accepted")
        second = server.request("1 7", "accepted")
        expect(server.request("1 8", "accepted").read(), "done\n")
        server.process.terminate()
        expect([first.read(), second.read()], ["interrupted\n", "dropped\n"])


def server_holds_no_worker_for_a_retry(program: str) -> None:
    with serving(program, 50, "1 3") as server:
        hopeless = server.request("0 7 1000000", "accepted")
        expect(server.request("1 8 2", "accepted").read(), "done\n")
        server.process.terminate()
        expect(hopeless.read(), "dropped\n")

    with serving(program, HOUR_MS, "1 0") as server:  # no place for a retry
        expect(server.request("1 7 2", "accepted").read(), "done\n")
        server.process.terminate()


def server_answers_a_health_check_when_full(program: str) -> None:
    with serving(program, 50) as server:
        for _ in range(2):
            server.request(HOUR_MS, "accepted").close()
        server.request(1, "busy")
        health = server.request("health", "accepted")
        # The new worker would never be back if it took the older task.
        server.resize("2 1\n")
        expect(health.read(), "healthy\n")
        server.process.terminate()


def keep_asking(server: Server, client: int, served: threading.Semaphore,
                stopped: threading.Event) -> list[str]:
    """Return the verdicts of the requests that were accepted."""
    verdicts = []
    for turn in range(MOST_ROUNDS):
        if stopped.is_set():
            break
        try:
            replies = server.send(f"1 {client % 4} {turn % 3}" if turn % 7 else "health")
            answer = replies.readline()
        except ConnectionError:  # the server has stopped listening
            break
        with replies:
            if answer == "accepted\n":
                verdicts.append(replies.read())
                served.release()
            else:
                expect(answer in ("busy\n", ""), True)
                time.sleep(0.01)
    return verdicts


def server_fails_nothing_when_stopped_under_load(program: str, sizes: str) -> None:
    served, stopped = threading.Semaphore(0), threading.Event()
    with ThreadPoolExecutor(CLIENTS) as executor, serving(program, HOUR_MS, sizes) as server:
        clients = [executor.submit(keep_asking, server, n, served, stopped) for n in range(CLIENTS)]
        try:
            for _ in range(60):
                expect(served.acquire(timeout=WATCHDOG), True)
            # This one has most of its retries still to submit when the signal comes.
            for _ in range(MOST_ROUNDS):
                straggler = server.send("1 9 10")
                if straggler.readline() == "accepted\n":
                    break
                time.sleep(0.001)
            server.process.terminate()
        finally:
            stopped.set()
        expect(straggler.read(), "done\n")
        expect({verdict for client in clients for verdict in client.result()},
               {"done\n", "healthy\n"})


def check_server(program: str) -> None:
    server_sheds_load_and_resizes(program)
    server_keeps_an_account_in_order(program)
    server_holds_no_worker_for_a_retry(program)
    server_answers_a_health_check_when_full(program)
    for sizes in "3 100", "3 3":  # with room for every client, and overloaded
        server_fails_nothing_when_stopped_under_load(program, sizes)


def check_sort(program: str) -> None:
    for count in 1, 2, 100_000:
        numbers = sorted(i * 2654435761 % 2**32 % 1000003 for i in range(count))
        expect(output_of(program, str(count)), [str(number) for number in numbers])


def check_one(program: str) -> None:
    expect(output_of(program), ["144"])


def check_subtasks(program: str) -> None:
    expect(output_of(program), ["1023 nodes"])


def check_library(program: str) -> None:
    expect(output_of(program), [str(1000 * 50 ** 2)])


def check_many(program: str) -> None:
    expect(output_of(program), [str(sum(n * n for n in range(10_000)))])


def check_recipes(program: str) -> None:
    expect(output_of(program), [
        "mail sent later", "three beats", "saved", "acegi bdfhj",
        "full", "healthy", "an older request", "merged 42", "cancelled",
        "replied on the loop's thread", "database swapped", "a query that came meanwhile",
        "own part", "child's part", "both parts", "received 5 bytes",
    ])


def check_lambdas(program: str) -> None:
    expect(output_of(program), [
        "42", "hello", str(sum(n * n for n in range(10_000))), "285", "sorted",
        f"10006 first, {sum(range(10_007))} in all",
        "account 3: busy", "account 1: done", "account 2: done", "saved", "cancelled",
    ])


def check_walker(program: str) -> None:
    with tempfile.TemporaryDirectory() as root:
        for number in range(1500):
            folder = Path(root, str(number % 7), str(number))
            folder.mkdir(parents=True)
            (folder / "file").write_text("abc")
        expect(output_of(program, root), ["4500 bytes"])
        expect(output_of(program, root + "/missing", status=1), [])


def check_graph(program: str) -> None:
    expect(output_of(program), ["the longest path has 13 nodes"])


def check_ordered(program: str) -> None:
    lines = [f"line {number}" for number in range(5000)]
    expect(output_of(program, stdin="\n".join(lines)), [line.upper() for line in lines])


def check_coroutines(program: str) -> None:
    expect(output_of(program), ["42"])


def check_tenants(program: str) -> None:
    lines = output_of(program)
    expect(lines.pop(3) in [f"customer 2 had {n} before it" for n in (0, 1)], True)
    expect(lines, ["119 of the flood were refused", "tenant 1 holds 81", "tenant 2 holds 1",
                   "render invoice: 82 completed, 119 refused"])


def check_hang(program: str) -> None:
    """The dump ends as the guide shows it, but for its numbers."""
    def shape(text: str) -> str:
        return re.sub(r"0x\w+|\(nil\)|(?<=tid )\d+|  worker .*: idle\n", "", text)

    guide = (DOCS / "using.md").read_text()
    [shown] = re.findall(r"^    workers:\n(?:    .*\n)+", guide, re.MULTILINE)
    dump = "\n".join(output_of(program)) + "\n"
    expect(shape(dump[dump.index("workers:"):]), shape(re.sub(r"(?m)^    ", "", shown)))


def occupy(service: Server, workers: int) -> list[TextIO]:
    clients = [service.request(n, "ready") for n in range(workers)]
    expect([client.readline() for client in clients], [f"{n}\n" for n in range(workers)])
    return clients


def check_service(program: str) -> None:
    with running(program, str(HOUR_MS)) as service:
        served = occupy(service, 8)
        waiting = [service.connect() for _ in range(16)]
        expect(service.connect().read(), "busy\n")

        service.process.send_signal(signal.SIGUSR1)
        expect(service.log_line(), "8 clients served, 16 waiting")
        expect([client.readline() for client in waiting[:8]], ["ready\n"] * 8)

        # Those that wait are still served, as others leave.
        service.process.terminate()
        for client in served + waiting[:8]:
            client.close()
        for client in waiting[8:]:
            expect(client.readline(), "ready\n")
            client.close()

    with running(program, "1") as service:
        served = []
        while len(served) < 8:  # one may expire even while its worker starts
            client = service.connect()
            if client.readline() == "ready\n":
                served.append(client)
        expect(service.connect().read(), "try later\n")
        service.process.terminate()
        expect([client.read() for client in served], [""] * 8)


def snippets(page: str, language: str) -> list[str]:
    text = (DOCS / page).read_text()
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)


@contextmanager
def operated(program: str, folder: Path, config: str) -> Iterator[str]:
    """Run the program on this config file, and give its address."""
    (folder / "pools.ini").write_text(config)
    with subprocess.Popen([Path(program).resolve(), "127.0.0.1:0"], cwd=folder, text=True,
                          env={**os.environ, "TOKEN": "secret"},
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout
            yield f"127.0.0.1:{int(process.stdout.readline().removeprefix('listening on port '))}"
            process.communicate(timeout=WATCHDOG)
            expect(process.returncode, 0)
        finally:
            process.kill()


def curl(script: str, address: str) -> str:
    script = script.replace("127.0.0.1:9180", address)
    options = "--silent --show-error --fail --noproxy '*'"
    return "".join(output_of(
        "sh", "-ec", f'TOKEN=secret; curl() {{ command curl {options} "$@"; }}\n{script}'))


def timeless(text: str) -> str:
    return re.sub(r'("time": ?|"id": ?)[\d.]+', r"\g<1>0", text)


def operated_takes_the_manuals_changes(program: str, folder: Path) -> None:
    [config], [event] = snippets("admin.md", "ini"), snippets("admin.md", "json")
    [changes], [stored] = snippets("operators.md", "sh"), snippets("operators.md", "ini")
    [guides_change] = snippets("using.md", "sh")
    define, *steps, undo = changes.splitlines()
    store = folder / "changes.ini"

    with operated(program, folder, config) as address:
        curl("\n".join([define, *steps]), address)
        expect(timeless(stored) in timeless(store.read_text()), True)
        events = json.loads(timeless(curl(f"curl http://{address}/events", address)))["events"]
        expect(events[-1], json.loads(timeless(event)))

        for script, max_threads in (f"{define}\n{undo}", 10), (guides_change, 20):
            expect(json.loads(curl(script, address))["settings"]["max_threads"], max_threads)
    store.unlink()


def operated_takes_the_manuals_files(program: str, folder: Path) -> None:
    with socket.socket() as receiver:  # stands in for every webhook's
        receiver.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{receiver.getsockname()[1]}/"
        (folder / "url").write_text(url)
        (folder / "dingtalk.secret").write_text("secret")
        for config in snippets("tuner.md", "ini") + snippets("webhooks.md", "ini"):
            config = re.sub(r"https?://\S+", url, config).replace("/run/secrets/slack-url", "url")
            with operated(program, folder, config):
                pass


def check_operated(program: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        operated_takes_the_manuals_changes(program, Path(folder))
        operated_takes_the_manuals_files(program, Path(folder))


# tests/released builds each of these with the core library alone.
CHECKS = {
    "one": check_one,
    "many": check_many,
    "subtasks": check_subtasks,
    "library": check_library,
    "service": check_service,
    "recipes": check_recipes,
    "tenants": check_tenants,
    "hang": check_hang,
    "lambdas": check_lambdas,
    "walker": check_walker,
    "graph": check_graph,
    "ordered": check_ordered,
    "coroutines": check_coroutines,
    "resize": check_resize,
    "peak": check_peak,
    "hasher": check_hasher,
    "pipeline": check_pipeline,
    "sort": check_sort,
    "server": check_server,
}

if __name__ == "__main__":
    {**CHECKS, "operated": check_operated}[sys.argv[1]](sys.argv[2])
