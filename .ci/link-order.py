#!/usr/bin/env python3
"""Rewrites `src/bin/link-order.ld`, which lays the code that ordinary calls run side by side.

Linux maps an executable 64 KiB at a time, and a hook spends more time on that than on judging. The
code of one call is a seventh of the guard, but without an order it lies in nearly every such piece.
A stale order costs only time, so run this when the benchmark slows or the compiler changes.

It traces the benchmark's everyday cases, and needs Linux, valgrind and a toolchain from rustup.
"""

import os
import re
import shlex
import subprocess
import tempfile
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
HOOKS = ("guard", "validate")
BENCHMARK_PARTS = ("call", "guard", "masking", "saving")
# Any edit changes what is inlined. A build that inlines little names what may come to stand alone.
BUILDS: tuple[dict[str, str], ...] = (
    {},
    {"CARGO_PROFILE_RELEASE_LTO": "off", "CARGO_PROFILE_RELEASE_CODEGEN_UNITS": "1024"},
)

MAP_LINE = re.compile(r"^ *(\w+) +\w+ +(\w+) +\d+ +(.+):\((\.text.*)\)$", re.MULTILINE)
# The parts of a function's name that differ between builds.
VOLATILE = re.compile(
    r"""Cs[^\W_]{9,11}_         # a crate's hash
    | B[^\W_]{0,2}_             # an offset into the name
    | (?<=[MX])s[^\W_]{0,2}_    # the number of an impl
    | 13drop_in_place           # `drop_glue` in later compilers
    | \.llvm\.\d+ | \.\d+$""",
    re.VERBOSE,
)
# What follows tells few functions apart.
MAX_PATTERN = 200


class Pattern(NamedTuple):
    """What selects a piece of code in a linker script, in other builds too."""

    file: str
    section: str


class Section(NamedTuple):
    start: int
    size: int
    pattern: Pattern


def pattern(file: str, section: str) -> Pattern:
    # glibc has one section for each file, and picks among `memmove-*.o` by the processor.
    if member := re.search(r"/(lib\w+)[-.\d]*\.a\((\w+)", file):
        return Pattern(f"*{member[1]}*.a:{member[2]}[-.]*", ".text*")
    if section == ".text":
        return Pattern(f"*/{Path(file).name}", section)
    return Pattern("*", re.sub(r"\*+", "*", VOLATILE.sub("*", section)[:MAX_PATTERN] + "*"))


def sections(link_map: Path) -> list[Section]:
    return sorted(
        Section(int(start, 16), int(size, 16), pattern(file, section))
        for start, size, file, section in MAP_LINE.findall(link_map.read_text())
    )


def executed(trace: Path, layout: list[Section]) -> Iterator[Pattern]:
    with trace.open() as lines:
        blocks = {line for line in lines if line.startswith("SB ")}
    for address in (int(block[3:], 16) for block in blocks):
        section = layout[bisect(layout, address, key=lambda section: section.start) - 1]
        if address - section.start in range(section.size):
            yield section.pattern


def trace_benchmark(build: dict[str, str], scratch: Path) -> None:
    """Leaves a map for each hook in `scratch`, and a trace named for each process id."""
    environment = {**os.environ, **build, "HERMA_LINK_MAPS": str(scratch)}
    folder = subprocess.check_output([ROOT / "install.sh", "--build-only"], env=environment)
    for hook in HOOKS:
        # A traced block that went on into a callee would hide it.
        valgrind = ["valgrind", "--tool=lackey", "--vex-guest-chase=no"]
        valgrind += ["--trace-superblocks=yes", f"--log-file={scratch}/%p.{hook}"]
        command = shlex.join([*valgrind, f"{folder.decode().strip()}/{hook}"])
        (scratch / hook).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        (scratch / hook).chmod(0o755)
    benchmark = ["cargo", "run", "--example", "benchmark", "--", str(scratch), "--runs=1"]
    parts = [f"--only={part}" for part in BENCHMARK_PARTS]
    subprocess.run(benchmark + parts, cwd=ROOT, stdout=subprocess.DEVNULL, check=True)


def script(users: dict[Pattern, set[int]]) -> Iterator[str]:
    """The first process's code comes first, and code that the same processes run stays together."""

    def group(it: Pattern) -> tuple[int, int, list[int], str]:
        return min(users[it]), -len(users[it]), sorted(users[it]), it.file

    yield "/* Written by .ci/link-order.py, which says why. */\n"
    yield "SECTIONS { .text.common : {\n*(.iplt)\n"
    for (*_, file), patterns in groupby(sorted(sorted(users), key=group), key=group):
        yield "{}({})\n".format(file, "\n  ".join(it.section for it in patterns))
    yield "} } INSERT BEFORE .text;\n"


def processes(build: dict[str, str]) -> Iterator[set[Pattern]]:
    """The code that each process of the benchmark runs, in the order in which they start."""
    with tempfile.TemporaryDirectory() as scratch:
        trace_benchmark(build, Path(scratch))
        layouts = {f".{hook}": sections(Path(scratch, f"{hook}.map")) for hook in HOOKS}
        for trace in sorted(Path(scratch).glob("[0-9]*"), key=lambda trace: int(trace.stem)):
            yield set(executed(trace, layouts[trace.suffix]))


def main() -> None:
    users: dict[Pattern, set[int]] = defaultdict(set)
    for build in BUILDS:
        for number, process in enumerate(processes(build)):
            for code in process:
                users[code].add(number)
    (ROOT / "src/bin/link-order.ld").write_text("".join(script(users)))


if __name__ == "__main__":
    main()
