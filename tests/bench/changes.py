"""Showing and landing a change."""
import os

from projects import edit, start_small
from timing import measure, row, seconds, start
from workbench import commit_all, settle, sh


def way_back(head):
    """A script that leaves the project with only the objects that it has now, so that each run has to write its own."""
    packs = " ".join(f"! -name {name}" for name in os.listdir(".git/objects/pack"))
    return f"git reset -q --hard {head}; git reflog expire --expire=now --all; git prune; find .git/objects/pack -type f {packs} -delete; sleep 1; git status -s; sync"


def review_and_land(count, runs, targets):
    """The peers work on the project itself, which is put back after."""
    sh(f"box new e -- sh -c \"{edit(count)}\"; box diff e >~/patch")
    ours = measure("box diff e", runs=runs)
    sh("git apply ~/patch")
    row(f"`box diff`, {count} files", ours, "`git diff`", seconds("git diff", runs=runs), targets[0])
    head = sh("git rev-parse HEAD")
    fresh = way_back(head)
    theirs = seconds("sh -c 'git apply --index ~/patch && git commit -qm Peer'", fresh, runs, 0)
    sh(fresh)
    row(f"`box apply`, {count} files", measure("box apply e", f"box undo e || true; {fresh}", runs), "`git apply --index`, `git commit`", theirs, targets[1])
    sh(f"box destroy -f e; {fresh}")


def diff_rows(work, theirs, runs, target):
    """The box is called e. A first look also notes what it has shown, and has nothing remembered."""
    unseen = "box run e -- true; sqlite3 -cmd '.timeout 9000' ~/state/box.db 'DELETE FROM reviewed; DELETE FROM blob'; sleep 0.1"
    row(f"`box diff`, {work}, the first time", measure("box diff e", unseen, runs), "`git diff`", theirs)
    row(f"`box diff`, {work}", measure("box diff e", runs=runs), "`git diff`", theirs, target)


def committed_rows(work, script, runs, targets):
    """The script commits, in a box and then in the project, which is put back after."""
    head = sh("git rev-parse HEAD")
    fresh = way_back(head)
    sh(f"box new e -- bash -c \"{script}\"; {script}; git format-patch --stdout {head} >~/mails")
    settle(".")
    theirs = seconds(f"git diff {head}", runs=runs)
    # While the project has the same commits, the box has nothing to show.
    sh(fresh)
    diff_rows(work, theirs, runs, targets[0])
    theirs = seconds(f"git am -q --keep-cr --whitespace=nowarn {os.path.expanduser('~/mails')}", fresh, runs, 0)
    row(f"`box apply`, {work}", measure("box apply e", f"box undo e || true; {fresh}", runs), "`git am`", theirs, targets[1])
    sh(f"box destroy -f e; box gc; {fresh}")


def small_change():
    start_small()
    committed_rows("10 committed files", f"{edit(10)}; git commit -qam Edit", 10, (2, 1.2))


def many_commits():
    start_small()
    script = "git ls-files '*.c' | sed -n 1,200p | xargs -I FILE sh -c 'echo // edited >>FILE; git commit -qm Edit FILE'"
    committed_rows("200 commits", script, 3, (None, 1))


def large_change():
    start("The Linux source", "linux")
    committed_rows("10,000 committed files", f"{edit(10000)}; git commit -qam Edit", 2, (1, 1.2))


def wide_directory():
    sh("mkdir -p ~/wide/all; cd ~/linux; git ls-files '*.c' | awk 'NR % 5 == 0 && ++taken <= 4000' | cat -n | while read -r n file; do cp $file ~/wide/all/$n.c; done")
    commit_all("~/wide")
    start("A project with one directory", "wide")
    sh(f"box new e -- sh -c \"{edit(4000)}\"; {edit(4000)}")
    settle(".")
    diff_rows("4,000 files in one directory", seconds("git diff", runs=5), 5, 1.5)
    sh("box destroy -f e; box gc")
