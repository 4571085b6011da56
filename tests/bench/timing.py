"""How a command is timed, and how a row is printed and judged."""
import json
import os
import statistics
import subprocess

from workbench import disk, sh

MOST_MEMORY = 100e6
missed = []


def seconds(command, prepare="true", runs=10, warmup=1):
    """The median, by hyperfine, with no shell around the command."""
    report = os.path.expanduser("~/hyperfine.json")
    options = ["-N", f"--runs={runs}", f"--warmup={warmup}", f"--export-json={report}"]
    if prepare != "true":
        options.append(f"--prepare=bash -ec \"{prepare}\"")
    subprocess.run(["hyperfine", *options, command], check=True, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    with open(report) as file:
        return json.load(file)["results"][0]["median"]


def measure(command, prepare="true", runs=10):
    """Seconds and peak memory; the run that gives the memory is also the warm-up."""
    sh(prepare)
    kilobytes = int(sh(f"/usr/bin/time -f %M -o ~/memory {command} >/dev/null; cat ~/memory"))
    return seconds(command, prepare, runs, 0), kilobytes * 1024


def in_turns(ours, theirs, rounds, runs):
    """For close races, in which a machine's drift would decide. Each side is a command and what prepares it."""
    memory = measure(*ours, 1)[1]
    times = [(seconds(*ours, runs, 0), seconds(*theirs, runs, 0)) for _ in range(rounds)]
    return (statistics.median(time for time, _ in times), memory), statistics.median(time for _, time in times)


def show(time):
    return f"{time:.2f} s" if time >= 1 else f"{time * 1000:.1f} ms"


def row(work, ours, peer, theirs, target=None):
    time, memory = ours
    ratio = time / theirs
    holds = (target is None or ratio <= target) and memory <= MOST_MEMORY
    if not holds:
        missed.append(work)
    print(f"| {work} | {show(time)} | {peer}: {show(theirs)} | {ratio:.3g} | {target or ''} | {memory / 1e6:.0f} MB |{'' if holds else ' MISSED'}", flush=True)


def start(title, directory):
    os.chdir(os.path.expanduser(f"~/{directory}"))
    print(f"\n{title}: {sh('git ls-files | wc -l')} tracked files, {disk('.') / 1e6:.0f} MB\n")
    print("| work | box | peer | ratio | target | peak memory |\n| --- | --- | --- | --- | --- | --- |")
