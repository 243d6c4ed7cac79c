"""Runs the programs that make has built, and reads their figures."""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from table import Failure

OUT_OF_MEMORY = 3  # a workload's exit code
ALLOCATORS = {"lull": "Lull", "boehm": "Boehm", "glibc": "glibc", "mimalloc": "mimalloc"}
COLLECTORS = ["lull", "boehm"]

Figures = dict[str, int]
Job = TypeVar("Job")
Result = TypeVar("Result")


class OutOfMemory(Failure):
    pass


def output_of(command: list[str], environment: dict[str, str] | None = None) -> str:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True, env=environment, check=False)
    if done.returncode:
        kind = OutOfMemory if done.returncode == OUT_OF_MEMORY else Failure
        raise kind(f"{done.stdout}{shlex.join(command)} exited with {done.returncode}")
    return done.stdout


def figures_in(output: str, prefix: str = "") -> Figures:
    lines = re.findall(rf"^{prefix}(\S+) (\d+)\s*$", output, re.MULTILINE)
    return {name: int(value) for name, value in lines}


def side_by_side(function: Callable[[Job], Result], jobs: Iterable[Job]) -> dict[Job, Result]:
    """Only for what is counted. What is timed runs alone."""
    listed = list(jobs)
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        return dict(zip(listed, pool.map(function, listed)))


@dataclass
class Programs:
    build: Path

    def command(self, allocator: str, arguments: str) -> list[str]:
        return [str(self.build / "host/bench" / allocator), *arguments.split()]

    def run(self, allocator: str, arguments: str) -> Figures:
        return figures_in(output_of(self.command(allocator, arguments)))

    def interleave(self, jobs: list[tuple[str, str]], rounds: int) -> list[list[Figures]]:
        """Each job's runs. Every other round goes backwards, so that none is always first."""
        runs: list[list[Figures]] = [[] for _ in jobs]
        for number in range(rounds):
            for job, results in list(zip(jobs, runs))[::-1 if number % 2 else 1]:
                results.append(self.run(*job))
        return runs

    def count(self, job: tuple[str, str]) -> Figures:
        """The figures of a run, with the instructions in its timed part. The environment is
        empty, since it lies on the stack that a collector scans."""
        valgrind = shutil.which("valgrind") or "valgrind"
        output = output_of([valgrind, "--tool=callgrind", "--instr-atstart=no",
                            "--callgrind-out-file=/dev/null", *self.command(*job)], {})
        collected = re.findall(r"Collected : (\d+)", output)
        return figures_in(output) | {"instructions": int(collected[0])}

    def boot(self, target: str, image: str, line: str) -> Figures:
        runner = shlex.split((self.build / target / "counting").read_text())
        kernel = self.build / target / f"{image}.elf"
        return figures_in(output_of([*runner, "-kernel", str(kernel), "-append", line]),
                          " *# figure ")
