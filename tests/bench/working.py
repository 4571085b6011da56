"""Working in a box: git and a build."""
import glob
import math
import os
import shlex
import statistics
import subprocess
import time

from timing import measure, missed, row, show, start
from workbench import commit_all, settle, sh

BUILD_TARGET = 1.03
BUILD_ROUNDS = 36
# Student's t for a two-sided 95% interval, with BUILD_ROUNDS - 1 degrees of freedom.
BUILD_T = 2.030


def timed(command, prepare):
    sh(prepare)
    begin = time.perf_counter()
    subprocess.run(shlex.split(command), check=True, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    return time.perf_counter() - begin


def in_pairs(ours, theirs, rounds):
    """The two sides' times. They take turns at going first, so that neither gains by the machine's drift."""
    times = {ours: [], theirs: []}
    for number in range(rounds):
        for side in (ours, theirs) if number % 2 else (theirs, ours):
            times[side].append(timed(*side))
    return times[ours], times[theirs]


def status_row(work, prepare, prepare_host, rounds, target):
    ours = ("box run c -- git status", f"{prepare}; sleep 0.2")
    sh(ours[1])
    memory = measure(ours[0], runs=1)[1]
    in_box, on_host = in_pairs(ours, ("git status", f"{prepare_host}; sleep 0.2"), rounds)
    row(work, (statistics.median(in_box), memory), "on the host", statistics.median(on_host), target)


def git_status():
    start("The Linux source", "linux")
    sources = sh("git ls-files '*.c'").split()
    edited = " ".join(sources[:: len(sources) // 10][:10])
    # Each box gets a snapshot that no box has had, so it finds nothing prepared.
    renew = "box destroy -f c; date +%N >notes.txt; box new c --no-run; sync"
    sh("box gc; box new c --no-run")
    status_row("the very first `git status` in a box", renew, "true", 5, 1.5)
    # The files are all over the tree, and are edited anew before each run.
    edit = f"sed -i '1i// edited' {edited}"
    status_row("`git status` in an idle box, after 10 edits", f"box run c -- {edit}", edit, 15, 0.5)
    assert sh("box run c -- git status --porcelain") == sh("git status --porcelain")
    sh(f"box destroy -f c; rm notes.txt; git checkout -q -- {edited}")
    settle(".")


def ratio_interval(ours, theirs):
    """The geometric mean of the pairs' ratios, and its 95% confidence interval."""
    logs = [math.log(one / other) for one, other in zip(ours, theirs)]
    mean, margin = statistics.mean(logs), BUILD_T * statistics.stdev(logs) / math.sqrt(len(logs))
    return [math.exp(value) for value in (mean, mean - margin, mean + margin)]


class Shell:
    """Runs one step at a time, and adds up how long they take, with its own start and end."""

    def __init__(self, *argv):
        self.argv, self.process, self.time = argv, None, 0

    def take(self, step):
        """None is the end."""
        begin = time.perf_counter()
        self.process = self.process or subprocess.Popen(self.argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        if step:
            print(f"{step}; echo $?", file=self.process.stdin, flush=True)
            assert self.process.stdout.readline() == "0\n", f"failed: {step}"
        else:
            self.process.communicate()
        self.time += time.perf_counter() - begin


def build_both(steps, number):
    """A machine's speed drifts by more than the target within one build, so the two take turns at each step."""
    sh("rm -rf build; box run c -- rm -rf build; sync; sleep 0.1")
    shells = [Shell("box", "run", "c", "--", "sh"), Shell("sh")]
    for turn, step in enumerate([*steps, None], number):
        for shell in shells if turn % 2 else reversed(shells):
            shell.take(step)
    return [shell.time for shell in shells]


def build():
    """One of box's own programs, unoptimized, so that much of the work is starting programs and opening files."""
    sh("cp -r ~/source ~/compiled")
    commit_all("~/compiled")
    start("A C project", "compiled")
    sources, jobs = sorted(glob.glob("src/util/*.c") + glob.glob("src/monitor/*.c")), os.cpu_count()
    make = f"make -s -j{jobs} CFLAGS=-O0 'LIBRARY={' '.join(sources)}'"
    objects = [f"build/obj/{source[:-1]}o" for source in sources]
    steps = [f"{make} {' '.join(objects[at:at + 2 * jobs])}" for at in range(0, len(objects), 2 * jobs)]
    steps.append(f"{make} build/libexec/box/box-fsmonitor")
    steps = [f"{step} >/dev/null" for step in steps]
    sh("box new c --no-run")
    ours, theirs = zip(*[build_both(steps, number) for number in range(BUILD_ROUNDS + 1)][1:])
    ratio, low, high = ratio_interval(ours, theirs)
    missed.extend(["a build in a box"] if high > BUILD_TARGET else [])
    times = f"{show(statistics.geometric_mean(ours))} | on the host: {show(statistics.geometric_mean(theirs))}"
    print(f"| a build in a box | {times} | {ratio:.3f} ({low:.3f} to {high:.3f}) | {BUILD_TARGET} | |{' MISSED' if high > BUILD_TARGET else ''}")
    print(f"\nThe interval is the 95% one of {BUILD_ROUNDS} pairs of builds. The row holds if all of it is within the target.", flush=True)
    sh("box destroy -f c")
