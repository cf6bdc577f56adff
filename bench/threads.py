"""Times a command with one thread and with the default threads, while another program is busy on every core.

python bench/threads.py sessions train LOG -o MODEL --epochs 2
"""

import os
import subprocess
import sys

from harness import onward, print_header, print_row


def main() -> None:
    if len(sys.argv) < 2:
        raise SystemExit(__doc__)
    spin = "import os, sys\nos.sched_setaffinity(0, [int(sys.argv[1])])\nwhile True: pass"
    others = [subprocess.Popen([sys.executable, "-c", spin, str(core)]) for core in os.sched_getaffinity(0)]
    try:
        alone, together = onward(*sys.argv[1:], "--threads", 1, quiet=True), onward(*sys.argv[1:], quiet=True)
    finally:
        for other in others:
            other.kill()
            other.wait()
    print_header("Threads", "Seconds", "CPU seconds", "Against one thread")
    for name, run in [("One", alone), ("The default", together)]:
        ratio = run.cpu_seconds / alone.cpu_seconds
        print_row([name, f"{run.seconds:.2f}", f"{run.cpu_seconds:.2f}", f"{ratio:.2f}x"])


if __name__ == "__main__":
    main()
