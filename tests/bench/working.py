"""Working in a box: git and a build."""
import os

from timing import in_turns, measure, row, seconds, start
from workbench import sh


def git_status():
    start("The Linux source", "linux")
    status = seconds("git status", runs=20)
    sh("box new c --no-run")
    row("first `git status` in a box", measure("box run c -- git status", "box reset c; sleep 0.2", 5), "on the host", status, 1.5)
    sh("box destroy -f c")


def build():
    start("The Linux source", "linux")
    # The build is box's own, unoptimized, so that much of it is starting programs and opening files.
    sh("cp -r ~/source bench-build; box new c --no-run")
    build, clean = f"make -sC bench-build -j{os.cpu_count()} CFLAGS=-O0", "rm -rf bench-build/build"
    ours, theirs = in_turns((f"box run c -- {build}", f"box run c -- {clean}; sync"), (build, f"{clean}; sync"), 7, 1)
    row("a build in a box", ours, "on the host", theirs, 1.03)
    sh("rm -rf bench-build; box destroy -f c")
