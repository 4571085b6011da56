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
BUILD_ROUNDS = 30
# Student's t for a two-sided 95% interval, with BUILD_ROUNDS - 1 degrees of freedom.
BUILD_T = 2.045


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
    sh("box new c --no-run")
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


def build():
    """One of box's own programs, unoptimized, so that much of the work is starting programs and opening files."""
    sh("cp -r ~/source ~/compiled")
    commit_all("~/compiled")
    start("A C project", "compiled")
    sources = " ".join(sorted(glob.glob("src/util/*.c") + glob.glob("src/monitor/*.c")))
    make, clean = f"make -s -j{os.cpu_count()} CFLAGS=-O0 'LIBRARY={sources}' build/libexec/box/box-fsmonitor", "rm -rf build"
    sh(f"box new c -- {make}; {make}")
    ours, theirs = in_pairs((f"box run c -- {make}", f"box run c -- {clean}; sync; sleep 0.1"), (make, f"{clean}; sync; sleep 0.1"), BUILD_ROUNDS)
    ratio, low, high = ratio_interval(ours, theirs)
    missed.extend(["a build in a box"] if high > BUILD_TARGET else [])
    times = f"{show(statistics.geometric_mean(ours))} | on the host: {show(statistics.geometric_mean(theirs))}"
    print(f"| a build in a box | {times} | {ratio:.3f} ({low:.3f} to {high:.3f}) | {BUILD_TARGET} | |{' MISSED' if high > BUILD_TARGET else ''}")
    print(f"\nThe interval is the 95% one of {BUILD_ROUNDS} pairs. The row holds if all of it is within the target.", flush=True)
    sh("box destroy -f c")
