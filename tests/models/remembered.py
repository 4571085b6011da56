"""
remembered.py SEED STEPS: whatever happens to a box, its project or the user's settings, `box ls` and `box diff`
say the same with what they have remembered as with nothing. Each seed takes every kind of step before it repeats one.
"""
import glob
import json
import os
import random
import sys

from common import out, run

STATE = os.environ["BOX_HOME"]
# N stands for the step's number. A step may be refused, as an apply with nothing to land is.
IN_BOX = [
    "echo N >>one.txt",
    "echo N >>two.txt; git commit -qm N two.txt",
    "echo N >new-N.txt; git add new-N.txt",
    "echo N >loose-N.note",
    "git commit -q --amend -m Amended-N",
    "git reset -q HEAD~",
    "git stash -q",
    "rm -rf dir; mkdir dir",
    "git mv three.txt dir/moved-N.txt",
]
ON_HOST = [
    "echo N >host-N.txt; git add host-N.txt; git commit -qm Host-N",
    "box apply b",
    "box apply b; git reset -q --hard HEAD~",
    "box apply b --no-commit",
    "box apply b --branch side-N; git merge -q --no-edit side-N",
    "box undo b",
    "git reset -q --hard; git clean -fdq",
    "git checkout -qb other-N HEAD~",
    "box checkpoint b saved",
    "box restore b saved",
    "box sync b",
    "box revert b one.txt",
    "echo N >~/copied; box cp ~/copied b:one.txt",
    "box set b --hide dir",
    "mkdir -p ~/.config/box; grep -qs land ~/.config/box/config && rm ~/.config/box/config || printf '[box]\\nuntracked = land\\n' >~/.config/box/config",
    "mkdir -p ~/.config/git; rm ~/.config/git/ignore || echo '*.note' >~/.config/git/ignore",
    "git config --global core.excludesFile '~/rules'; echo 'loose-*' >~/rules",
    "echo >~/rules",
]


def memos():
    return glob.glob(f"{STATE}/tallies") + glob.glob(f"{STATE}/boxes/*/states/*/listing")


def forget():
    for file in memos():
        os.unlink(file)


def answers(before_each):
    before_each()
    listed = {box["name"]: box["unlanded"] for box in json.loads(out("box", "ls", "--json"))}
    before_each()
    return listed, out("box", "diff", "b", "--json")


def main(seed, count):
    rng = random.Random(seed)
    run("sh", "-ec", "mkdir dir; for f in one.txt two.txt three.txt dir/four.txt; do seq 9 >$f; done; git add -A; git commit -qm Files")
    run("box", "new", "b", "--", "sh", "-ec", "echo 0 >>two.txt; git commit -qam First; echo 0 >loose.note")
    run("box", "new", "other", "--from", "b", "--no-run")
    waiting, taken, kept, seen = [], [], set(), set()
    for number in range(count):
        waiting = waiting or rng.sample(IN_BOX + ON_HOST, len(IN_BOX + ON_HOST))
        step = waiting.pop()
        taken.append(step.replace("N", str(number)))
        run(*(["box", "run", "b", "--"] if step in IN_BOX else []), "sh", "-c", taken[-1], check=False)
        remembered, fresh = answers(lambda: None), answers(forget)
        assert remembered == fresh, f"seed {seed}, after {taken}:\n{remembered}\nand not\n{fresh}"
        # A diff notes what it has shown, after which the list has to be remembered anew.
        out("box", "ls")
        kept |= {os.path.basename(file) for file in memos()}
        seen.add(json.dumps(fresh[0]))
    assert kept == {"tallies", "listing"} and len(seen) > 3, f"too little was tried: {kept}, {seen}"


main(sys.argv[1], int(sys.argv[2]))
