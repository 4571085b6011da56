"""patches.py SEED: after random changes in a box, `box diff | git apply` and `box apply` both give the box's files."""
import os
import pickle
import random
import shutil
import sys

from common import assert_same, files, run

NAMES = [b"a", b"b.txt", b"c", b"with space", b"two\nlines", b"-dash", b"bad\xff\xfe", b"caf\xc3\xa9", b'q"uote\\', b"tab\there", b":colon", b"st*r"]


def text(rng):
    end = rng.choice([b"\n", b"\n", b"\r\n"])
    lines = [b"line %d" % rng.randrange(1000) for _ in range(rng.choice([0, 1, 3, 12]))]
    return end.join(lines) + (end if lines and rng.random() < 0.7 else b"")


def remove(path):
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path)
    elif os.path.lexists(path):
        os.unlink(path)


def fresh_path(rng):
    """A free path, perhaps where a file or a directory has just been."""
    path = b"."
    for _ in range(rng.choice([0, 0, 1, 1, 2])):
        path += b"/" + rng.choice(NAMES)
        if os.path.islink(path) or not os.path.isdir(path):
            remove(path)
            os.mkdir(path)
    path += b"/" + rng.choice(NAMES)
    remove(path)
    return path


def write(path, content):
    with open(path, "wb") as file:
        file.write(content)


def mutate(rng):
    there = files(".", skip=(b".git", b".gitignore"), dirs=True)
    path = rng.choice(sorted(there)) if there else None
    kind, content = there.get(path, (None, b""))
    action = rng.choice(["edit", "edit", "add", "add", "delete", "rename", "chmod", "symlink", "swap", "remake"])
    if action == "edit" and kind in ("file", "exec"):
        lines = content.splitlines(keepends=True)
        at = rng.randint(0, len(lines))
        write(path, b"".join(lines[:at]) + text(rng) + b"".join(lines[at + rng.randint(0, 1):]))
    elif action == "delete" and kind:
        remove(path)
    elif action == "rename" and kind:
        os.rename(path, b"moving")
        os.rename(b"moving", fresh_path(rng))
    elif action == "chmod" and kind in ("file", "exec"):
        os.chmod(path, 0o644 if kind == "exec" else 0o755)
    elif action == "symlink":
        os.symlink(b"target %d" % rng.randrange(5), fresh_path(rng))
    elif action == "swap" and kind == "dir":
        remove(path)
        write(path, text(rng))
    elif action in ("swap", "remake") and kind:
        remove(path)
        os.mkdir(path)
        write(path + b"/" + rng.choice(NAMES), text(rng))
    else:
        write(fresh_path(rng), text(rng))


def work(seed):
    rng = random.Random(seed)
    for _ in range(rng.randint(1, 3)):
        for _ in range(rng.randint(2, 10)):
            mutate(rng)
        run("git", "add", "-A")
        if rng.random() < 0.6:
            run("git", "commit", "-q", "--allow-empty", "-m", "Work")
    sys.stdout.buffer.write(pickle.dumps(files(".")))


def main(seed):
    rng = random.Random(seed)
    for _ in range(25):
        mutate(rng)
    run("git", "add", "-A")
    run("git", "commit", "-q", "-m", "Start")
    run("box", "new", f"b{seed}", "--no-run", "--net", "off")
    # Several rounds in one box, so that later ones start from a baseline that has moved.
    for turn in range(3):
        expected = pickle.loads(run("box", "run", f"b{seed}", "--", sys.executable, "-B", __file__, f"{seed}.{turn}", "inside").stdout)
        patch = run("box", "diff", f"b{seed}").stdout
        copy = os.path.expanduser(f"~/copy{seed}.{turn}")
        shutil.copytree(".", copy, symlinks=True)
        # Git does not know of empty directories, and puts no file where one holds another.
        run("find", copy, "-path", f"{copy}/.git*", "-o", "-type", "d", "-empty", "-delete")
        run("git", "apply", "--allow-empty", stdin=patch, cwd=copy)
        assert_same(files(copy), expected, f"seed {seed}, turn {turn}: git apply")
        run("box", "apply", f"b{seed}")
        assert_same(files("."), expected, f"seed {seed}, turn {turn}: box apply")
        assert run("git", "status", "--porcelain").stdout == b"", f"seed {seed}: not all was committed"
        assert run("box", "diff", f"b{seed}").stdout == b"", f"seed {seed}: something is left to land"
    run("git", "fsck", "--strict")


if len(sys.argv) > 2:
    work(sys.argv[1])
else:
    main(sys.argv[1])
