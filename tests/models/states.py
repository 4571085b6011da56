"""states.py SEED STEPS: through checkpoints, restores, forks and resets, each box has just the files that it should."""
import os
import random
import re
import sys

from common import assert_same, files, in_box, run

PATHS = ["a.txt", "new.txt", "src/main.c", "src/more.c", "deep/er/file"]


def seen_in(name):
    listing = in_box(name, "find . -path ./.git -prune -o -type f -exec sh -c 'for f; do printf \"%s\\0\" \"$f\"; cat $f; printf \"\\0\"; done' - {} +")
    fields = listing.split("\0")
    return {path[2:]: content for path, content in zip(fields[:-1:2], fields[1::2])}


class Model:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.boxes = {}  # name -> files
        self.saved = {}  # name -> label -> files
        self.count = 0

    def fresh(self, prefix):
        self.count += 1
        return f"{prefix}{self.count}"

    def project(self):
        return {path.decode(): content.decode() for path, (_, content) in files(".").items()}

    def keep(self, name, done):
        self.saved[name][re.search(r"restore \S+ (\S+)$", done.stderr.decode()).group(1)] = dict(self.boxes[name])

    def new(self, _):
        name = self.fresh("b")
        run("box", "new", name, "--no-run", "--net", "off")
        self.boxes[name], self.saved[name] = self.project(), {}

    def host_edit(self, _):
        path = self.rng.choice(PATHS)
        if os.path.exists(path) and self.rng.random() < 0.4:
            os.unlink(path)
        else:
            run("sh", "-c", f"mkdir -p $(dirname {path}); echo {self.fresh('host')} >{path}")

    def edit(self, name):
        path, content = self.rng.choice(PATHS), self.fresh("text")
        in_box(name, f"mkdir -p $(dirname {path}); echo {content} >{path}; touch -d 2020-01-01 {path}")
        self.boxes[name][path] = content + "\n"

    def remove(self, name):
        path = self.rng.choice(PATHS + ["src", "deep"])
        in_box(name, f"rm -rf {path}" + (f"; mkdir {path}" if path in ("src", "deep") else ""))
        self.boxes[name] = {p: c for p, c in self.boxes[name].items() if p != path and not p.startswith(path + "/")}

    def checkpoint(self, name):
        self.keep(name, run("box", "checkpoint", name))

    def restore(self, name):
        if self.saved[name]:
            label = self.rng.choice(sorted(self.saved[name]))
            self.keep(name, run("box", "restore", name, label))
            self.boxes[name] = dict(self.saved[name][label])

    def fork(self, name):
        label, fork = self.rng.choice([None, *sorted(self.saved[name])]), self.fresh("f")
        run("box", "new", fork, "--no-run", "--from", f"{name}@{label}" if label else name)
        self.boxes[fork], self.saved[fork] = dict(self.saved[name][label] if label else self.boxes[name]), {}

    def reset(self, name):
        self.keep(name, run("box", "reset", name))
        self.boxes[name] = self.project()
        for label in [label for label in self.saved[name] if label.startswith("reset-")][:-3]:
            del self.saved[name][label]

    def destroy(self, name):
        run("box", "destroy", "-f", name)
        del self.boxes[name], self.saved[name]

    def gc(self, _):
        run("box", "gc")


def main(seed, steps):
    model = Model(seed)
    weights = dict(new=1, host_edit=3, edit=5, remove=3, checkpoint=3, restore=3, fork=2, reset=2, destroy=2, gc=2)
    trail = []
    for _ in range(steps):
        action = model.rng.choices(list(weights), weights.values())[0] if model.boxes else "new"
        name = model.rng.choice(sorted(model.boxes) or [None])
        trail.append(f"{action}({name})")
        getattr(model, action)(name)
        for name, expected in model.boxes.items():
            assert_same(seen_in(name), expected, f"seed {seed}: {name} after {' '.join(trail)}")
    for name in list(model.boxes):
        model.destroy(name)
    run("box", "gc")
    left = [name for name in os.listdir(os.environ["BOX_HOME"]) if not name.startswith("box.db") and name != "agents"]
    assert not left, left


main(sys.argv[1], int(sys.argv[2]))
