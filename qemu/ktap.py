"""Judges TAP and KTAP output, in which a nested plan is indented and other lines are ignored."""

import re
from dataclasses import dataclass, field

PLAN = re.compile(r"( *)1\.\.(\d+)\s*(#.*)?")
RESULT = re.compile(r"( *)(ok|not ok) (\d+)\b.*")
SKIP = re.compile(r"#\s*SKIP", re.IGNORECASE)


@dataclass
class Level:
    """One plan and the results seen for it."""

    indent: int
    planned: int | None = None
    seen: int = 0


@dataclass
class Report:
    """Counts only the innermost results, so that a suite is not counted beside its cases."""

    passed: int = 0
    skipped: int = 0
    failures: list[str] = field(default_factory=list)


class Parser:
    def __init__(self) -> None:
        self.report = Report()
        self.levels = [Level(0)]
        self.failures_before_suite = 0

    def close(self) -> None:
        level = self.levels.pop()
        if level.planned is None:
            self.report.failures.append("no test plan was printed")
        elif level.seen != level.planned:
            self.report.failures.append(
                f"the plan has {level.planned} tests, but {level.seen} were reported")

    def enter(self, indent: int) -> bool:
        """Makes `indent` the current level, and says whether that ended a nested one."""
        ended = self.levels[-1].indent > indent
        while self.levels[-1].indent > indent:
            self.close()
        if self.levels[-1].indent < indent:
            self.levels.append(Level(indent))
            self.failures_before_suite = len(self.report.failures)
        return ended

    def plan(self, indent: int, count: int) -> None:
        self.enter(indent)
        if self.levels[-1].planned is not None:
            self.close()
            self.levels.append(Level(indent))
        self.levels[-1].planned = count

    def result(self, indent: int, ok: bool, number: int, line: str) -> None:
        is_suite = self.enter(indent)
        level = self.levels[-1]
        level.seen += 1
        if number != level.seen:
            self.report.failures.append(f"expected result {level.seen}, but got: {line}")
        elif not ok:
            if not is_suite or len(self.report.failures) == self.failures_before_suite:
                self.report.failures.append(line)
        elif SKIP.search(line):
            self.report.skipped += 1
        elif not is_suite:
            self.report.passed += 1


def judge(output: str) -> Report:
    parser = Parser()
    for line in output.splitlines():
        if match := PLAN.fullmatch(line):
            parser.plan(len(match[1]), int(match[2]))
        elif match := RESULT.fullmatch(line):
            parser.result(len(match[1]), match[2] == "ok", int(match[3]), line.strip())
        elif line.lstrip().startswith("Bail out!"):
            parser.report.failures.append(line.strip())
    while parser.levels:
        parser.close()
    return parser.report
