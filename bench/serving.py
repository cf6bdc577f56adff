"""Loads `onward serve` on loopback with wrk, which sends every prefix of some sessions in a random order.

    python bench/serving.py speed MODEL SESSIONS.txt [--onnx MODEL.onnx] [--baseline SCRIPT TRAIN.txt]
    python bench/serving.py soak MODEL SESSIONS.txt [--seconds 300]

speed: many clients and one. --onnx adds ONNX Runtime behind FastAPI, which needs onnxruntime, fastapi,
  uvicorn[standard] and orjson. --baseline adds PyTorch, one session at a time with no HTTP.
soak: load with 50 model swaps, broken model files, malformed requests and stalled connections.
"""

import argparse
import contextlib
import json
import os
import random
import socket
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from harness import BUILD, print_header, print_row, run

HERE = Path(__file__).parent
SWAPS = 50
POST = b"POST /v1/recommend HTTP/1.1\r\nContent-Length: %d\r\n\r\n"
BAD_BODIES = [b"{", b'{"items": 7}', b'{"items": [], "k": -1}', b"[" * 50_000, b" " * 1_100_000]
MALFORMED = [b"\x16\x03\x01\r\n\r\n", b"GET /" + b"x" * 20_000, *(POST % len(b) + b for b in BAD_BODIES)]
STALLED = [b"", b"POST /v1/rec", POST % 100 + b'{"items"']


def write_bodies(sessions: Path, path: Path) -> list[bytes]:
    lines = [line.split() for line in sessions.read_text().splitlines()]
    bodies = [
        json.dumps({"items": line[:end], "k": 20}).encode() for line in lines for end in range(1, len(line))
    ]
    random.Random(1).shuffle(bodies)
    path.write_bytes(b"\n".join(bodies))
    return bodies


def fetch(port: int, path: str, body: bytes | None = None) -> str:
    request = urllib.request.Request(
        f"http://127.0.0.1:{port}{path}", body, {"Content-Type": "application/json"}
    )
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=30) as response:
        return response.read().decode()


@contextlib.contextmanager
def serving(*command: object, env: dict[str, str] | None = None) -> Iterator[int]:
    """Runs a server on a free port, and gives the port once it answers."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    arguments = [*map(str, command), "--port", str(port)]
    with subprocess.Popen(arguments, env=os.environ | (env or {})) as process:
        try:
            while process.poll() is None:
                with contextlib.suppress(OSError):
                    fetch(port, "/openapi.json")
                    break
                time.sleep(0.1)
            else:
                raise SystemExit(f"failed: {' '.join(arguments)}")
            yield port
        finally:
            process.terminate()


def wrk(port: int, bodies: Path, clients: int, seconds: int) -> dict[str, Any]:
    url = f"http://127.0.0.1:{port}/v1/recommend"
    return run(
        "wrk", "-t1", f"-c{clients}", f"-d{seconds}", "-s", HERE / "serving.lua", url, "--", bodies
    ).result


def measure(name: str, port: int, args: argparse.Namespace, bodies: Path) -> None:
    wrk(port, bodies, max(args.clients), 1)
    for clients in args.clients:
        load = wrk(port, bodies, clients, args.seconds or 10)
        print_row(
            [
                name,
                clients,
                f"{load['rate']:,.0f}",
                f"{load['p50_ms']:.3f}",
                f"{load['p99_ms']:.2f}",
                load["failed"],
            ]
        )


def speed(args: argparse.Namespace, scratch: Path) -> None:
    samples = write_bodies(args.sessions, scratch / "bodies")[:100]

    def best_items(port: int) -> list[str]:
        return [json.loads(fetch(port, "/v1/recommend", body))["items"][0]["id"] for body in samples]

    print_header("Server", "Clients", "Requests a second", "p50, ms", "p99, ms", "Failed")
    with serving(BUILD / "onward", "serve", args.model) as port:
        ours = best_items(port)
        measure("Onward", port, args, scratch / "bodies")
    if args.onnx:
        peer = ["-m", "uvicorn", "serving_peer:app", "--app-dir", HERE, "--log-level", "warning"]
        workers = len(os.sched_getaffinity(0))
        with serving(sys.executable, *peer, "--workers", workers, env={"ONNX_MODEL": str(args.onnx)}) as port:
            assert best_items(port) == ours, "the peer has another model"
            measure("ONNX Runtime and FastAPI", port, args, scratch / "bodies")
    for precision in ("fp32", "bf16") if args.baseline else ():
        options = ["--recommend", "--batch", 1, "--steps", 500, "--precision", precision]
        rate = run(sys.executable, args.baseline[0], "srgnn", args.baseline[1], *options).result[
            "transitions_per_second"
        ]
        print_row([f"PyTorch in {precision}, no HTTP", 1, f"{rate:,}", f"{1000 / rate:.3f} (mean)", "", ""])


def metric(port: int, name: str) -> float:
    return next(
        float(line.split()[-1]) for line in fetch(port, "/metrics").splitlines() if line.startswith(name)
    )


def connect(port: int, message: bytes) -> socket.socket:
    connection = socket.create_connection(("127.0.0.1", port), timeout=30)
    connection.sendall(message)
    return connection


def outcome(connection: socket.socket) -> str:
    with connection:
        return connection.recv(12)[9:].decode() or "closed"


def replace(port: int, live: Path, contents: bytes, counter: str) -> None:
    before = metric(port, counter)
    live.with_suffix(".new").write_bytes(contents)
    live.with_suffix(".new").replace(live)
    for _ in range(300):
        if metric(port, counter) > before:
            return
        time.sleep(0.1)
    raise SystemExit("the server took no notice of a new file")


def soak(args: argparse.Namespace, scratch: Path) -> None:
    write_bodies(args.sessions, scratch / "bodies")
    model, live, seconds = args.model.read_bytes(), scratch / "live.onward", args.seconds or 300
    live.write_bytes(model)
    malformed: Counter[str] = Counter()
    stalled, megabytes = [], []
    with serving(BUILD / "onward", "serve", live, "--threads", 2) as port, ThreadPoolExecutor() as pool:
        load, start = pool.submit(wrk, port, scratch / "bodies", max(args.clients), seconds), time.monotonic()
        for swap in range(SWAPS):
            stalled += [connect(port, beginning) for beginning in STALLED * 5]
            malformed.update(outcome(connect(port, message)) for message in MALFORMED * 5)
            if swap % 5 == 0:
                replace(port, live, model[:-1000], "onward_model_refusals_total")
            replace(port, live, model, "onward_model_version")
            time.sleep(max(0, start + (swap + 1) * seconds / SWAPS - time.monotonic()))
            megabytes.append(metric(port, "process_resident_memory_bytes") / 1e6)
        figures = load.result() | {
            "swaps": metric(port, "onward_model_version") - 1,
            "broken_files_refused": metric(port, "onward_model_refusals_total"),
            "malformed": malformed,
            "stalled": Counter(map(outcome, stalled)),
            "megabytes_by_fifth": [
                round(statistics.median(megabytes[i : i + 10]), 1) for i in range(0, SWAPS, 10)
            ],
        }
    print(json.dumps(figures))
    if figures["failed"] or not all(status.startswith("4") for status in malformed):
        raise SystemExit("a valid request failed, or a malformed one was not refused")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("task", choices=["speed", "soak"])
    parser.add_argument("model", type=Path)
    parser.add_argument("sessions", type=Path)
    parser.add_argument("--onnx", type=Path)
    parser.add_argument("--baseline", nargs=2, type=Path)
    parser.add_argument("--clients", nargs="+", type=int, default=[64, 1])
    parser.add_argument("--seconds", type=int, help="of each load (default: 10, or 300 for soak)")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        {"speed": speed, "soak": soak}[args.task](args, Path(scratch))


if __name__ == "__main__":
    main()
