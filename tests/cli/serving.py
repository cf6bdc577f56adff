"""A running `onward serve`, for tests."""

import http.client
import json
import os
import socket
import subprocess
import time


class Server:
    def __init__(self, program, *args, env=None):
        command = [program.path, "serve", *map(str, args), "--port", "0"]
        self.process = subprocess.Popen(
            command, stderr=subprocess.PIPE, text=True, env=os.environ | (env or {})
        )
        line = self.process.stderr.readline()
        assert line.startswith("Serving on http://127.0.0.1:"), line
        self.url = line.split()[-1]
        self.port = int(self.url.rsplit(":", 1)[1])

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        log = self.process.communicate(timeout=60)[1]
        assert self.process.returncode == 0, log

    def connect(self, start=b""):
        """A bare connection, with the start of a request sent."""
        connection = socket.create_connection(("127.0.0.1", self.port), timeout=60)
        connection.sendall(start)
        return connection

    def exchange(self, message):
        with self.connect(message) as connection:
            return response_on(connection)

    def get(self, path, headers=""):
        return self.exchange(f"GET {path} HTTP/1.1\r\n{headers}\r\n".encode())

    def ask(self, query, request, status=200):
        got, answer = self.exchange(post(query, request))
        assert got == status, answer
        return answer if status == 200 else answer["error"]

    def metric(self, name):
        samples = (line.rsplit(" ", 1) for line in self.get("/metrics")[1].splitlines())
        return next((float(value) for sample, value in samples if sample == name), 0)


def post(query, request, headers=""):
    body = request if isinstance(request, bytes) else json.dumps(request).encode()
    return f"POST /v1/{query} HTTP/1.1\r\nContent-Length: {len(body)}\r\n{headers}\r\n".encode() + body


def response_on(connection):
    response = http.client.HTTPResponse(connection)
    response.begin()
    text = response.read().decode()
    return response.status, json.loads(text) if response.headers[
        "Content-Type"
    ] == "application/json" else text


def wait_until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.02)
    raise AssertionError("it never happened")
