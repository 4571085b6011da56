"""
crash.py MODE COMMAND...: makes each writing system call of a box command fail in turn (see tools/fault.c).
With $STRIDE, or without BOX_TEST_ALL, that is a sample of the calls: see stride.
After the next command, everything must be as it was before, or as the whole command leaves it.
That includes each repository in $ROOTS, a list like $PATH.
"""
import glob
import os
import re
import shutil
import sqlite3
import sys

from common import assert_same, files, in_box, out, run

HOME, PROJECT, BOX_HOME = os.environ["HOME"], os.getcwd(), os.environ["BOX_HOME"]
ROOTS = [PROJECT, *filter(None, os.environ.get("ROOTS", "").split(":"))]
SAVED = HOME + ".saved"
MINE = b"the user's own edit\n"


def repository_state():
    state = files(".", dirs=True)
    git_dir = out("git", "rev-parse", "--absolute-git-dir").strip()
    state["commits"] = out("git", "log", "--format=%s %T")
    state["index"] = out("git", "ls-files", "--stage")
    state["litter"] = glob.glob(f"{git_dir}/index?*") + glob.glob(f"{git_dir}/**/*.lock", recursive=True)
    return state


def project_state():
    state = repository_state()
    for root in ROOTS[1:]:
        os.chdir(root)
        state[root] = repository_state()
    os.chdir(PROJECT)
    return state


def boxes_state():
    """The database's account of the boxes, and what one of each kind of state really holds."""
    database = sqlite3.connect(f"{BOX_HOME}/box.db", timeout=60)
    state = {"integrity": database.execute("PRAGMA integrity_check").fetchall()}
    rows = database.execute("SELECT name, label, box.id, state.id FROM box JOIN state ON box = box.id").fetchall()
    for name, label, box_id, state_id in rows:
        upper = f"{BOX_HOME}/boxes/{box_id}/states/{state_id}/project/upper"
        state[name, label] = (
            sorted((os.path.relpath(top, upper), sorted(names)) for top, _, names in os.walk(upper) if "/.git" not in top),
            database.execute("SELECT path, mode, landed_path.id FROM landed_path JOIN root ON root = root.id WHERE state = ? ORDER BY 1, 2, 3", (state_id,)).fetchall(),
        )
    database.close()
    for name, label, _, _ in rows:
        if label is None:
            state[name] = in_box(name, "grep -r --exclude-dir=.git '' . | sort; git log --format=%s")
    return state


def restore():
    os.chdir("/")
    run("chmod", "-R", "u+rwX", HOME)
    shutil.rmtree(HOME)
    run("cp", "-a", SAVED, HOME)
    os.chdir(PROJECT)


def attempt(mode, number, command):
    done = run("fault", mode, str(number), os.path.dirname(HOME), "box", *command, check=False)
    return done, int(re.search(rb"calls: (\d+)", done.stderr).group(1))


def check(mode, number, command, before, after):
    restore()
    done, _ = attempt(mode, number, command)
    edits = number % 4 == 0 and command[0] in ("apply", "undo")
    if edits:
        with open("a.txt", "ab") as file:
            file.write(MINE)
    run("box", "gc")
    now = {**project_state(), **boxes_state()}
    ends = [dict(after), dict(before)]
    if edits:
        assert now.pop(b"a.txt")[1] in [end.pop(b"a.txt")[1] + MINE for end in ends], "the user's edit is gone"
    where = f"{mode} at call {number}: {done.stderr.decode()}"
    if done.returncode == 0:
        assert_same(now, ends[0], where)
    elif now != ends[0]:
        assert_same(now, ends[1], where)
    if mode != "kill":
        assert done.returncode == 0 or done.stderr.startswith(b"box: "), where
    if command[0] in ("apply", "undo"):
        for root in ROOTS:
            run("git", "-C", root, "fsck", "--strict", "--no-dangling")
    assert len(glob.glob(f"{BOX_HOME}/boxes/*/states/*")) == sum(isinstance(key, tuple) for key in now), where
    return now == ends[0]


def stride(mode, command):
    if "STRIDE" in os.environ:
        return int(os.environ["STRIDE"])
    # A disk that stays full differs from one failed call only in the clearing up, so a sample will always do.
    if os.environ.get("BOX_TEST_ALL"):
        return 5 if mode == "full" else 1
    # Only these two write to the user's project. Most writes of the others are pages of one transaction.
    return 11 if command[0] in ("apply", "undo") and mode != "full" else 23


def main(mode, command):
    run("box", "gc")
    # Without the overlay's own work directories, which not even their owner may read.
    run("chmod", "-R", "u+rwX", BOX_HOME)
    run("cp", "-a", HOME, SAVED)
    before = {**project_state(), **boxes_state()}
    restore()
    done, total = attempt(mode, 0, command)
    assert done.returncode == 0, done.stderr
    after = {**project_state(), **boxes_state()}
    outcomes = set()
    for number in sorted({*range(1, total, stride(mode, command)), total}):
        outcomes.add(check(mode, number, command, before, after))
    print(f"{total} calls")
    assert before == after or outcomes == {False, True}, "the faults should fall on both sides of the commit point"


main(sys.argv[1], sys.argv[2:])
