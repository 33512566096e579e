"""What the tests' Moodle and Canvas share: a server on loopback, and ways to make it misbehave."""

import json
import logging
import random
import threading
import time
from collections import deque

from werkzeug import Request, Response
from werkzeug.serving import make_server

FAULTS = ("refused", "throttled", "lost reply", "cut", "page")


def as_json(value, status=200, **headers):
    return Response(json.dumps(value), status, headers, mimetype="application/json")


class Loopback:
    """`answer` gives each reply. POST /control calls a public method, for use from a shell."""

    def __init__(self, port=0):
        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        self.requests = []
        self.failure_rate = 0
        self.next_faults = deque()
        self.is_down = False
        self.cut_files = set()  # a download that holds one of these texts never arrives whole
        self.on_request = lambda: None
        self._random, self._lock, self._ids = random.Random(1), threading.RLock(), 0
        self._server = make_server("127.0.0.1", port, Request.application(self._serve), True)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def new_id(self):
        self._ids += 1
        return self._ids

    def now(self):
        return int(time.time())

    def misbehave(self, failure_rate=0, is_down=False, cut_files=()):
        self.failure_rate, self.is_down, self.cut_files = failure_rate, is_down, set(cut_files)

    def calls(self):
        return len(self.requests)

    def file_reply(self, content):
        is_cut = any(text.encode() in content for text in self.cut_files)
        return Response(content[: len(content) // 2] if is_cut else content)

    def _serve(self, request):
        request.get_data()
        with self._lock:
            if request.path == "/control":
                order = json.loads(request.get_data())
                try:
                    return as_json(getattr(self, order.pop("do"))(**order))
                except (AssertionError, AttributeError, LookupError, TypeError) as error:
                    return as_json({"refused": repr(error)}, 400)
            self.requests.append(request)
            fault = self._next_fault()
            if fault == "refused":
                return Response("Service unavailable", 503)
            if fault == "throttled":
                return self.throttled()
            if fault == "page":
                return Response("<html>Down for maintenance</html>", mimetype="text/html")
            reply = self.answer(request)
            self.on_request()
        if fault == "lost reply":
            return Response("Gateway time-out", 504)
        if fault == "cut":
            whole = reply.get_data()
            reply.set_data(whole[: len(whole) // 2])
            reply.headers["Content-Length"] = str(len(whole) + 1)
        return reply

    def _next_fault(self):
        if self.is_down:
            return "refused"
        if self.next_faults:
            return self.next_faults.popleft()
        return self._random.choice(FAULTS) if self._random.random() < self.failure_rate else ""

    def throttled(self):
        return Response("Too many requests", 429)

    def answer(self, request):
        raise NotImplementedError
