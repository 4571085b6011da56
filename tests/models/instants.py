"""
instants.py SEED CHECKPOINTS: a writer changes two roots as fast as it can, while checkpoints and forks are made of
its box. Each must be a state that the writer has been through. It starts in a project, with another in ../second.

Every step is one system call or one store to a mapping, so the model knows every state that has existed.
"""
import hashlib
import json
import mmap
import os
import random
import subprocess
import sys
import time

ROOTS = ("w", "../second/w")
SIZE = 8
DIR = "dir"


def digest(path, value):
    return int.from_bytes(hashlib.sha1(f"{path} {value}".encode()).digest()[:8], "big")


class Model:
    """What each path is: DIR, "link TARGET" or "file BYTES". `sum` stands for all of them."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.paths, self.sum, self.steps = {}, 0, 0
        for root in ROOTS:
            self.put(root, DIR)
            for name in ("a-mapped", "z-mapped"):
                self.put(f"{root}/{name}", "file " + "0" * SIZE)
            for number in range(6):
                self.put(f"{root}/d{number}", DIR)
                for name in "fg":
                    self.put(f"{root}/d{number}/{name}", "file " + name * SIZE)

    def put(self, path, value):
        if path in self.paths:
            self.sum ^= digest(path, self.paths.pop(path))
        if value:
            self.paths[path] = value
            self.sum ^= digest(path, value)

    def step(self):
        """Changes the model, and returns the same change for the disk."""
        self.steps += 1
        path = self.random.choice(list(self.paths))
        value, luck = self.paths[path], self.random.random()
        text = f"{self.steps:0{SIZE}}"
        if path.endswith("mapped") or path in ROOTS and luck < 0.9:
            path = f"{self.random.choice(ROOTS)}/{self.random.choice('az')}-mapped"
            old, at, digit = self.paths[path], self.steps % SIZE, str(self.random.randrange(10))
            self.put(path, old[:5 + at] + digit + old[6 + at:])
            return "store", path, at, digit
        if value.startswith("file") and luck < 0.9:
            self.put(path, f"file {text}")
            return "write", path, text
        inside = [other for other in self.paths if other.startswith(path + "/")]
        if path not in ROOTS and luck > 0.97:
            new = f"{os.path.dirname(path)}/r{text}"
            for old in [path, *inside]:
                self.put(new + old[len(path):], self.paths[old])
                self.put(old, None)
            return "rename", path, new
        if value == DIR and len(self.paths) < 80 and path.count("/") < 6:
            kind = self.random.choice(["file ", "file ", DIR, f"link {text}"])
            self.put(f"{path}/n{text}", kind)
            return "make", f"{path}/n{text}", kind
        if path in ROOTS or inside:
            return ("nothing",)
        self.put(path, None)
        return "remove", path, value


def make(path, value):
    if value == DIR:
        os.mkdir(path)
    elif value.startswith("link"):
        os.symlink(value[5:], path)
    else:
        with open(path, "x") as file:
            file.write(value[5:])


def write(seed):
    """In the box. It reports its steps, and ends, once /tmp/enough is there."""
    model, maps = Model(seed), {}
    for path in model.paths:
        if path.endswith("mapped"):
            with open(path, "r+b") as file:
                maps[path] = mmap.mmap(file.fileno(), SIZE)

    def overwrite(path, text):
        with open(path, "r+b", buffering=0) as file:
            file.write(text.encode())

    acts = {"store": lambda path, at, digit: maps[path].__setitem__(at, ord(digit)), "write": overwrite, "rename": os.rename,
            "make": make, "remove": lambda path, value: (os.rmdir if value == DIR else os.unlink)(path), "nothing": lambda: None}
    while not os.path.exists("/tmp/enough"):
        for _ in range(50):
            act, *arguments = model.step()
            acts[act](*arguments)
        time.sleep(0.001)
    with open("steps", "w") as file:
        file.write(str(model.steps))


def read():
    found = {}
    for root in ROOTS:
        for parent, dirs, files in os.walk(root):
            found[parent] = DIR
            for path in (f"{parent}/{name}" for name in dirs + files):
                if os.path.islink(path):
                    found[path] = f"link {os.readlink(path)}"
                elif os.path.isfile(path):
                    with open(path) as file:
                        found[path] = f"file {file.read()}"
    print(json.dumps(found))


def box(*arguments, **options):
    return subprocess.run(["box", *arguments], check=True, text=True, stdout=subprocess.PIPE, **options).stdout


def check(seed, count):
    with open(__file__) as source:
        program = ["--", "python3", "-c", source.read()]
    model = Model(seed)
    for path, value in model.paths.items():
        make(path, value)
    box("new", "-q", "b", "--net", "off", "--with", "../second", "-d", *program, "write", str(seed))
    box("run", "b", "--", "sh", "-c", "until test \"$(cat w/?-mapped | tr -d '0')\"; do sleep 0.01; done")
    for number in range(count):
        box(*(("checkpoint", "-q", "b", f"c{number}") if number % 3 else ("new", "-q", f"c{number}", "--from", "b", "--no-run")))
    box("run", "b", "--", "touch", "/tmp/enough")
    box("wait", "b")
    existed = {model.sum: 0}
    for _ in range(int(box("run", "b", "--", "cat", "steps"))):
        model.step()
        existed[model.sum] = model.steps
    moments = []
    for number in range(count):
        found = json.loads(box(*(("new", "-q", "--from", f"b@c{number}") if number % 3 else ("run",)), f"c{number}", *program, "read"))
        total = 0
        for path, value in found.items():
            total ^= digest(path, value)
        if total not in existed:
            sys.exit(f"seed {seed}: c{number} is no state that the box has had: {found}")
        moments.append(existed[total])
    if moments != sorted(moments) or moments[0] == moments[-1]:
        sys.exit(f"seed {seed}: the checkpoints are of the steps {moments}")


if sys.argv[1] == "write":
    write(int(sys.argv[2]))
elif sys.argv[1] == "read":
    read()
else:
    check(int(sys.argv[1]), int(sys.argv[2]))
