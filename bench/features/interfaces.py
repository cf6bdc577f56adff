"""The four ways to use Onward, each timed in processes of its own that run in the current folder."""

import http.client
import json
import re
import subprocess
import sys
import time
from abc import ABC, abstractmethod
from pathlib import Path

from harness import BUILD, run

from features.catalogue import LOAD, START, Feature, Question, filled


class Interface(ABC):
    def __init__(self, kind: str) -> None:
        self.kind = kind
        self.peak_megabytes = 0.0

    @abstractmethod
    def seconds(self, feature: Feature, question: Question) -> float | None:
        """Also sets peak_megabytes. Returns None if the interface lacks the feature."""

    def close(self) -> None:  # noqa: B027
        """Ends any process that holds the model."""


class CommandLine(Interface):
    def seconds(self, feature: Feature, question: Question) -> float | None:
        if feature.command is None:
            return None
        # Linux would count this process's memory into that of a direct child.
        meter = "/usr/bin/time", "--format=%M", "--output=out/peak"
        done = run(*meter, BUILD / "onward", *feature.arguments(question), "--json", quiet=True)
        self.peak_megabytes = int(Path("out/peak").read_text()) * 1024 / 1e6
        return done.seconds


class Resident(Interface):
    """One process keeps the model for all the features that use it."""

    process: subprocess.Popen[str] | None = None

    def forget_peak(self) -> None:
        assert self.process is not None
        Path(f"/proc/{self.process.pid}/clear_refs").write_text("5")

    def read_peak(self) -> None:
        assert self.process is not None
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        self.peak_megabytes = int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6

    def close(self) -> None:
        if self.process is not None:
            self.process.terminate()
            self.process.communicate()
            self.process = None


class Library(Resident):
    """A program that reads [feature, question] on each line, and answers with the seconds or null."""

    command: list[str]

    def seconds(self, feature: Feature, question: Question) -> float | None:
        if feature.sort == "data" or feature is LOAD:
            self.close()
        if self.process is None:
            start = time.perf_counter()
            self.process = subprocess.Popen(
                [*self.command, self.kind], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
            )
            self.ask(START, question)
            if feature is START:
                return time.perf_counter() - start
            if feature.sort != "data" and feature is not LOAD:
                self.ask(LOAD, question)
        return self.ask(feature, question)

    def ask(self, feature: Feature, question: Question) -> float | None:
        assert self.process and self.process.stdin and self.process.stdout
        self.forget_peak()
        print(json.dumps([feature.name, question]), file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline()
        if not answer:
            raise SystemExit(f"failed: {feature.name} in {self.command[-1]}")
        self.read_peak()
        return json.loads(answer)


class Cpp(Library):
    command = [str(BUILD / "bench_all_features")]


class Python(Library):
    command = [
        "env",
        f"PYTHONPATH={BUILD / 'python'}",
        sys.executable,
        str(Path(__file__).with_name("in_python.py")),
    ]


class Http(Resident):
    def seconds(self, feature: Feature, question: Question) -> float | None:
        if feature is LOAD:
            self.close()
            return self.start()
        if feature.request is None:
            return None
        if self.process is None:
            self.start()
        path, body = feature.request[0], json.dumps(filled(feature.request[1], question)).encode()
        self.forget_peak()
        start = time.perf_counter()
        self.connection.request("POST", f"/v1/{path}", body)
        response = self.connection.getresponse()
        answer, seconds = response.read(), time.perf_counter() - start
        if response.status != 200:
            raise SystemExit(f"failed: {feature.name} over HTTP: {answer.decode()}")
        self.read_peak()
        return seconds

    def start(self) -> float:
        start = time.perf_counter()
        self.process = subprocess.Popen(
            [BUILD / "onward", "serve", "model", "--port", "0"], stderr=subprocess.PIPE, text=True
        )
        assert self.process.stderr is not None
        port = int(self.process.stderr.readline().rpartition(":")[2])
        seconds = time.perf_counter() - start
        self.connection = http.client.HTTPConnection("127.0.0.1", port)
        self.read_peak()
        return seconds


INTERFACES: dict[str, type[Interface]] = {"cli": CommandLine, "c++": Cpp, "python": Python, "http": Http}
