"""lines.py SEED STEPS: however host and box take turns, no line is lost and none lands twice."""
import collections
import random
import re
import sys

from common import files, in_box, out, run

SHARED = ["one.txt", "two.txt", "dir/three.txt"]
# Each side writes under its own heading, far enough from the other's that merges are clean.
TEMPLATE = "[host]\n" + "".join(f"pad {n}\n" for n in range(8)) + "[box]\nend\n"


def marks(text):
    return collections.Counter(re.findall(r"(?m)^(?:host|box)-\d+$", text))


class Model:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.count = 0
        self.host = set()
        self.landed = set()
        self.pending = {}  # line -> its file
        self.landings = []
        self.box_files = list(SHARED)

    def line(self, side):
        self.count += 1
        return f"{side}-{self.count}"

    def host_edit(self):
        line = self.line("host")
        run("sed", "-i", f"/^.host.$/a {line}", self.rng.choice(SHARED))
        self.host.add(line)

    def host_stage(self):
        run("git", "add", self.rng.choice(SHARED))

    def host_commit(self):
        run("git", "commit", "-q", "--allow-empty", *self.rng.choice([[], ["-a"]]), "-m", "Host")

    def box_edit(self):
        line, path = self.line("box"), self.rng.choice(self.box_files)
        in_box("b", f"sed -i '/^.box.$/a {line}' {path}")
        self.pending[line] = path

    def box_add(self):
        line = self.line("box")
        in_box("b", f"printf '[box]\\n{line}\\n' >{line}.txt; git add {line}.txt")
        self.pending[line] = f"{line}.txt"
        self.box_files.append(f"{line}.txt")

    def box_commit(self):
        in_box("b", "git commit -q --allow-empty -am Box")

    def land(self, *paths):
        lines = {line: path for line, path in self.pending.items() if not paths or path in paths}
        run("box", "apply", "b", "--", *paths)
        if lines:
            self.landings.append(lines)
        self.landed |= set(lines)
        self.pending = {line: path for line, path in self.pending.items() if line not in lines}

    def apply(self):
        self.land()

    def apply_part(self):
        self.land(self.rng.choice(self.box_files))

    def undo(self):
        done = run("box", "undo", "b", check=False)
        if done.returncode == 0:
            lines = self.landings.pop()
            self.landed -= set(lines)
            self.pending.update(lines)
        else:
            expected = rb"has moved since|would lose later|has changed in the project" if self.landings else rb"nothing has landed"
            assert re.search(expected, done.stderr), done.stderr

    def reset(self):
        run("box", "reset", "b")
        self.pending, self.landings, self.box_files = {}, [], list(SHARED)

    def sync(self):
        run("box", "sync", "b")
        self.landings = []

    def check(self):
        disk = marks("".join(content.decode() for _, content in files(".").values()))
        assert disk == collections.Counter(self.host | self.landed), f"the project has {disk}"
        added = marks(re.sub(r"(?m)^\+", "", out("git", "log", "-p", "-U0", "--format=")))
        assert {line: n for line, n in added.items() if line[0] == "b"} == dict.fromkeys(self.landed, 1), f"history has {added}"
        assert "+host" not in out("git", "log", "-p", "--format=", "--grep=[Bb]ox"), "the box committed the user's lines"
        assert not re.search(r"(?m)^[+-]box", out("git", "diff", "--cached")), "the index lacks what landed"
        waiting = re.findall(r"(?m)^([+-])((?:host|box)-\d+)$", out("box", "diff", "b"))
        assert sorted(waiting) == sorted(("+", line) for line in self.pending), f"the box has {waiting}, not {self.pending}"


def main(seed, steps):
    run("mkdir", "dir")
    for path in SHARED:
        with open(path, "w") as file:
            file.write(TEMPLATE)
    run("git", "add", "-A")
    run("git", "commit", "-q", "-m", "Start")
    run("box", "new", "b", "--no-run", "--net", "off")
    model = Model(seed)
    weights = dict(host_edit=3, host_stage=1, host_commit=1, box_edit=5, box_add=1, box_commit=3, apply=3, apply_part=2, undo=3, reset=1, sync=1)
    trail = []
    for _ in range(steps):
        trail += model.rng.choices(list(weights), weights.values())
        try:
            getattr(model, trail[-1])()
            model.check()
        except AssertionError:
            print(f"seed {seed}, after {' '.join(trail)}")
            raise
    assert model.landed or "apply" in trail
    run("git", "fsck", "--strict")


main(sys.argv[1], int(sys.argv[2]))
