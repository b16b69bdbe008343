# SPDX-License-Identifier: MIT
"""Send to mocks of the chat services, which refuse what their manuals forbid: chats.py NAMED."""

import base64
import hmac
import json
import re
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any
from urllib.parse import parse_qs, urlsplit

from programs import Served, ask, change, configured, until

SECRET = "SECs3cr+t/#é"
POOL = '<!channel> & <at user_id="all">x</at> [a](b) 订单'

Answer = tuple[int, Any]


def signature(key: str, message: str) -> str:
    return base64.b64encode(hmac.digest(key.encode(), message.encode(), "sha256")).decode()


class Chat:
    """Only the server's thread writes to it."""

    name: str
    quotas: list[tuple[int, float]]  # so many requests in so many seconds
    most_bytes = 20_000
    accepted: Answer
    too_fast: list[Answer]  # each way in which it says so
    shown_pool = POOL

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.times: list[float] = []
        self.violations: list[str] = []
        self.next_answers: list[Answer] = []

    def read(self, query: dict[str, list[str]], body: Any) -> str | Answer:
        """The text as people see it, or a refusal."""
        raise NotImplementedError

    def answer(self, target: str, content_type: str, data: bytes) -> Answer:
        now = time.monotonic()
        self.times.append(now)
        if any(sum(now - then < span for then in self.times) > most for most, span in self.quotas):
            self.violations.append("too fast")
            return self.too_fast[0]
        if self.next_answers:
            return self.next_answers.pop(0)
        if not content_type.startswith("application/json") or len(data) > self.most_bytes:
            self.violations.append("type or size")
        text = self.read(parse_qs(urlsplit(target).query), json.loads(data.decode()))
        if not isinstance(text, str):
            return text
        self.lines += text.split("\n")
        return self.accepted


class Slack(Chat):
    name = "slack"
    quotas = [(1, 1)]
    accepted = (200, "ok")
    too_fast = [(429, "rate_limited")]

    def read(self, query: dict[str, list[str]], body: Any) -> str | Answer:
        if query["access_token"] != ["t"]:
            return 403, "invalid_token"
        text = str(body["text"])
        if re.search("[<>]|&(?!amp;|lt;|gt;)", text) or body.get("mrkdwn", True):
            self.violations.append(f"markup in {text}")
        if len(text) > 4000:
            self.violations.append("a long text")
        return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


class DingTalk(Chat):
    name = "dingtalk"
    quotas = [(20, 60)]
    accepted = (200, {"errcode": 0, "errmsg": "ok"})
    too_fast = [
        (200, {"errcode": 410100, "errmsg": "send too fast"}),
        (200, {"errcode": 130101, "errmsg": "send too fast, exceed 20 times per minute"}),
        (200, {"errcode": 660026, "errmsg": "sending too many messages per minute"}),
    ]

    def read(self, query: dict[str, list[str]], body: Any) -> str | Answer:
        [stamp] = query["timestamp"]
        if (query["access_token"] != ["t"] or abs(int(stamp) / 1000 - time.time()) > 3600
                or query["sign"] != [signature(SECRET, f"{stamp}\n{SECRET}")]):
            return 200, {"errcode": 310000, "errmsg": "sign not match"}
        if body["msgtype"] != "text" or "at" in body:
            self.violations.append(f"no plain text: {body}")
        return str(body["text"]["content"])


class Feishu(Chat):
    name = "feishu"
    quotas = [(5, 1), (100, 60)]
    accepted = (200, {"code": 0, "msg": "success", "data": {}})
    too_fast = [
        (200, {"code": 11232, "msg": "frequency limited"}),
        (200, {"code": 11233, "msg": "create message chat trigger rate limit"}),
        (400, {"code": 9499, "msg": "too many request", "data": {}}),
        (400, {"code": 11247, "msg": "internal send message trigger rate limit"}),
    ]
    shown_pool = '＜!channel> & ＜at user_id="all">x＜/at> [a] (b) 订单'

    def read(self, query: dict[str, list[str]], body: Any) -> str | Answer:
        stamp = body["timestamp"]
        if (abs(int(stamp) - time.time()) > 3600
                or body["sign"] != signature(f"{stamp}\n{SECRET}", "")):
            return 200, {"code": 19021, "msg": "sign match fail"}
        if body["msg_type"] != "text" or re.search(r"<at|]\(", body["content"]["text"]):
            self.violations.append(f"no plain text: {body}")
        return str(body["content"]["text"])


@contextmanager
def talking_to(chat: Chat, events: str, right: bool = True) -> Iterator[Served]:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            data = self.rfile.read(int(self.headers["Content-Length"]))
            status, body = chat.answer(self.path, self.headers["Content-Type"], data)
            self.send_response(status)
            if status == 429:
                self.send_header("Retry-After", "2")
            self.end_headers()
            self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        token = "t" if right else "u"
        ini = (f"[webhook chat]\nformat = {chat.name}\nevents = {events}\npools = *\n"
               f"url = http://127.0.0.1:{server.server_port}/?access_token={token}\n")
        if not isinstance(chat, Slack):
            ini += f"secret = {SECRET if right else 'another'}\n"
        try:
            with configured(sys.argv[1], ini, POOL) as served:
                yield served
        finally:
            server.shutdown()
    assert not chat.violations, (chat.name, chat.violations)


def state(served: Served) -> Any:
    return ask(served.url + "pools")["webhooks"][0]


def an_alarm_and_its_recovery_arrive(chat: Chat) -> None:
    with talking_to(chat, "alarm, recovery") as served:
        change(served.url, POOL, queue_capacity=0)
        until(lambda: chat.lines)
        change(served.url, POOL, queue_capacity=1)
        until(lambda: state(served)["sent"] == 2)
    alarm, recovery = chat.lines
    assert alarm.startswith("tidepool alarm on "), alarm
    assert alarm.endswith(f": {chat.shown_pool}: queue_usage is 100%, at or over 80%"), alarm
    assert recovery.endswith("queue_usage has recovered, at 0%"), recovery


def being_told_to_slow_down_loses_nothing(chat: Chat) -> None:
    chat.next_answers = list(chat.too_fast)
    with talking_to(chat, "change") as served:
        change(served.url, POOL, high_reserve=1)
        until(lambda: state(served)["sent"] or state(served)["lost"])
    assert len(chat.lines) == 1 and len(chat.times) == len(chat.too_fast) + 1, chat.times
    assert not isinstance(chat, Slack) or chat.times[1] - chat.times[0] >= 2, chat.times


def a_refusal_is_seen_and_not_repeated(chat: Chat) -> None:
    with talking_to(chat, "change", right=False) as served:
        change(served.url, POOL, high_reserve=1)
        until(lambda: state(served)["lost"])
        assert re.search("invalid_token|310000|19021", state(served)["error"])
    assert not chat.lines and len(chat.times) == 1


def a_bad_request_is_no_rate_limit_though_it_has_the_same_code(chat: Feishu) -> None:
    chat.next_answers = [(400, {"code": 9499, "msg": "Bad Request", "data": {}})]
    with talking_to(chat, "change") as served:
        change(served.url, POOL, high_reserve=1)
        until(lambda: state(served)["sent"] or state(served)["lost"])
    assert not chat.lines and len(chat.times) == 1


def a_storm_keeps_to_the_quota_and_the_order(chat: Chat) -> None:
    with talking_to(chat, "change") as served:
        for number in range(1, 41):
            change(served.url, POOL, note='"&' * 50, high_reserve=number)
            if number <= chat.quotas[0][0]:
                until(lambda: state(served)["sent"] == number)
        # DingTalk's next minute is too far off: it is enough that the rest is still waiting.
        expected = 20 if isinstance(chat, DingTalk) else 25
        until(lambda: len(chat.lines) >= expected)
        last = state(served)
        assert last["sent"] + last["waiting"] == 40 and not last["error"], last
    numbers = [int(number) for number in re.findall(r"to (\d+) \(http", "".join(chat.lines))]
    assert numbers == list(range(1, len(chat.lines) + 1)), numbers


def main() -> None:
    checks = (an_alarm_and_its_recovery_arrive, being_told_to_slow_down_loses_nothing,
              a_refusal_is_seen_and_not_repeated, a_storm_keeps_to_the_quota_and_the_order)
    with ThreadPoolExecutor(3 * len(checks)) as lanes:
        for done in [lanes.submit(check, chat())
                     for check in checks for chat in (Slack, DingTalk, Feishu)]:
            done.result()
    a_bad_request_is_no_rate_limit_though_it_has_the_same_code(Feishu())


if __name__ == "__main__":
    main()
