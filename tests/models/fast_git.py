"""
fast_git.py SEED ROUNDS [HOOK]: two boxes of one project take the same random steps, one with --fast-git on and one
with it off, and git must say and do the same in both. HOOK replaces the hook of the first, to show that a wrong one is caught.

The seed's last number chooses the shape of the project. No two contents have one size, as git in a box tells files of one
second apart by their sizes alone.
"""
import difflib
import os
import random
import shlex
import sys

from common import out, run

DIRS = ["a", "a/b", "a/b/c", "d", "d/e", "sp ace", "lib", "new", "new/deep", "a/new", "loose", "loose/in", "ignored", "ignored/kept"]
NAMES = ["one", "two", "b", "e", "x.log", "a-b"]
TRACKED = [f"{place}/{name}" for place in [".", *DIRS[:7], "ignored/kept"] for name in NAMES[:2]] + ["a-b", "d/b"]

# In a step, FILE, OTHER, DIR and PLACE stand for random paths, TEXT for a new content, and LOOK for a question to git.
EDITS = [
    "echo TEXT >FILE",
    "echo TEXT >FILE; touch -d 2001-01-01 FILE",
    "mkdir -p DIR; echo TEXT >DIR/one",
    "mkdir -p DIR; echo TEXT >DIR/two; touch -d 2002-02-02 DIR/two DIR; git add DIR/two",
    "echo TEXT >/tmp/new; touch -r DIR /tmp/then; mv /tmp/new DIR/e; touch -r /tmp/then DIR",
    "rm FILE",
    "rm -rf DIR",
    "rm -rf DIR; mkdir DIR",
    "rm -rf DIR; echo TEXT >DIR",
    "rm -rf FILE; mkdir FILE; echo TEXT >FILE/one",
    "rm -rf FILE; ln -s TEXT FILE",
    "mv -T DIR /tmp/away && ln -s /tmp/away DIR; LOOK; rm DIR; mv -T /tmp/away DIR; rm -rf /tmp/away",
    "mv -T FILE OTHER",
    "mv -T DIR PLACE",
    "mv -T DIR swap && { mv -T PLACE DIR; mv -T swap PLACE; }",
    "ln -f FILE OTHER; LOOK; echo TEXT >OTHER",
    "chmod +x FILE",
    "chmod 0 DIR; git status --porcelain; chmod 755 DIR",
    "cp -p FILE /tmp/old && { echo TEXT >FILE; LOOK; cp -p /tmp/old FILE; }",
    "echo TEXT >DIR/brief; touch -d 2003-03-03 DIR/brief; git add DIR/brief; LOOK; rm DIR/brief",
    "echo TEXT >brief; touch -d 2003-03-03 brief; git add brief; LOOK; rm brief",
    "mkdir -p brief-dir/in; echo TEXT >brief-dir/in/one; touch -d 2003-03-03 brief-dir/in/one; git add brief-dir; LOOK; rm -r brief-dir",
    "echo TEXT >DIR/brief; git status --porcelain; rm DIR/brief",
    "printf '%s\\n' one '#TEXT' >DIR/.gitignore",
    "printf '%s\\n' '*' '#TEXT' >DIR/.gitignore",
    "printf '%s\\n' '*.log' '#TEXT' >.gitignore",
    "printf '%s\\n' ignored loose/in '#TEXT' >.gitignore",
    "echo two >\"$(git rev-parse --git-path info/exclude)\"",
    "git init -q nest; LOOK; rm nest/.git/HEAD; LOOK; rm -rf nest/.git",
    "echo TEXT >module/one",
    "git -C module checkout -q .",
    "git add -A",
    "git add -A; git commit -qm TEXT",
    "git commit -qam TEXT",
    "git add FILE",
    "git add -N FILE",
    "git -c core.fsmonitor= add FILE",
    "git rm -rq --cached DIR",
    "git mv DIR PLACE",
    "git mv FILE OTHER",
    "git stash -q",
    "git stash -qu; git diff stash@{0}~ stash@{0}",
    "git stash pop -q --index >/dev/null",
    "git clean -fd",
    "git clean -fdx DIR",
    "git checkout -q -- DIR",
    "git checkout -q HEAD~ -- .",
    "git reset -q",
    "git reset -q HEAD~",
    "git reset -q --hard",
    "git read-tree HEAD",
    "git update-index --assume-unchanged FILE; echo TEXT >FILE; LOOK; git update-index --no-assume-unchanged FILE",
    "git update-index --assume-unchanged FILE; echo TEXT >FILE; LOOK; git add -u; git commit -qm TEXT FILE; git update-index --no-assume-unchanged FILE",
    "git update-index --chmod=+x FILE; git -c core.fileMode=false status --porcelain",
    "git update-index --index-version 4",
    "cp -p \"$index\" /tmp/index; git add -A; LOOK; cp -p /tmp/index \"$index\"",
    "cp -p \"$index\" /tmp/index; GIT_INDEX_FILE=/tmp/index git add -A; GIT_INDEX_FILE=/tmp/index git write-tree",
    "mkdir /tmp/tree; echo TEXT >/tmp/tree/two; git --work-tree=/tmp/tree status --porcelain; rm -r /tmp/tree",
    "unshare -rm sh -c 'mount -t tmpfs none \"$1\" && echo TEXT >\"$1/e\" && git add -A && git status --porcelain' sh DIR",
]
LOOKS = [
    "git status --porcelain=2",
    "git status --porcelain=2",
    "git status --porcelain=2",
    "git --no-optional-locks status --porcelain",
    "git status --porcelain -uall",
    "git -C a status --porcelain .",
    "git diff",
    "git diff HEAD",
    "git add -An",
    "git clean -nd",
    "true",
]
# Each is taken for both boxes, as BOX.
ON_BOX = [
    "box checkpoint BOX saved",
    "box restore BOX saved",
    "box new BOX-fork --from BOX --no-run && box destroy -f BOX && box new BOX --from BOX-fork --no-run && box destroy -f BOX-fork",
    "box sync BOX",
    "box reset BOX",
    "box revert BOX a",
    "echo TEXT >~/copied; box cp ~/copied BOX:FILE",
    "box set BOX --hide d/e",
    "box set BOX --unset hide",
    "box set BOX --show lib/.env",
    "box set BOX --ro \"$PWD/sp ace\"",
    "box set BOX --unset ro",
    "box set BOX --fast-git off; box run BOX -- git -c core.fsmonitor= add lib; [ BOX = slow ] || box set BOX --fast-git on",
]
ON_HOST = [
    "echo TEXT >'sp ace/one'; echo TEXT >'sp ace/e'",
    "echo TEXT >lib/two; git commit -qm TEXT lib/two",
    "rm -rf d/e; echo TEXT >a/b/c/e",
]
SHAPES = [
    "",
    "git config core.untrackedCache true; printf '#!/bin/sh\\nprintf \"mine\\\\\\\\0\"' >~/hook; chmod +x ~/hook; git update-index --index-version 4",
    "git worktree add -q ../linked; cd ../linked",
    "git config status.showUntrackedFiles all; echo '* text=auto' >.gitattributes",
    "export GIT_DEFAULT_HASH=sha256; rm -rf .git; git init -q",
]
ALL_FILES = "find . -name .git -prune -o -type d -printf '%p\\n' -o -printf '%p %m %s\\n' | sort; git ls-files -s"


class Steps:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.size = 10
        self.waiting = {}

    def text(self):
        self.size += 2
        return "x" * self.size

    def file(self):
        if self.rng.random() < 0.6:
            return self.rng.choice(TRACKED)
        return f"{self.rng.choice(['.', *DIRS])}/{self.rng.choice(NAMES)}"

    def take(self, kinds):
        """Every kind comes before one is repeated."""
        waiting = self.waiting.setdefault(kinds[0], [])
        waiting += [] if waiting else self.rng.sample(kinds, len(kinds))
        step = waiting.pop().replace("LOOK", self.rng.choice(LOOKS[:4]))
        for word, value in (("FILE", self.file()), ("OTHER", self.file()), ("DIR", self.rng.choice(DIRS)), ("PLACE", self.rng.choice(DIRS))):
            step = step.replace("INDEX_FILE", "\0").replace(word, shlex.quote(value)).replace("\0", "INDEX_FILE")
        return step.replace("TEXT", self.text())


def make_project(steps, shape):
    """With a submodule, and with work of the user's that is in no commit."""
    def write(paths):
        return "".join(f"mkdir -p \"$(dirname '{path}')\"; echo {steps.text()} >'{path}'; touch -d 2000-01-01 '{path}'\n" for path in paths)

    script = f"""{shape}
        git init -q module; {write(["module/one"])} git -C module add one; git -C module commit -qm One
        {write(TRACKED)} echo ignored >>.gitignore; touch -d 2000-01-01 .gitignore
        git add -Af 2>/dev/null; git commit -qm Files
        [ ! -x ~/hook ] || {{ git config core.fsmonitor ~/hook; git status; git status; }} >/dev/null
        {write(["d/one", "loose/one", "loose/in/two", "ignored/one", "a/b/x.log", "lib/.env"])} rm a/two
        pwd"""
    os.chdir(out("sh", "-ec", script).strip())


def main(seed, rounds, hook=None):
    steps = Steps(seed)
    shape = int(seed.split("-")[-1]) % len(SHAPES)
    os.environ.update(GIT_AUTHOR_DATE="2020-01-01T00:00Z", GIT_COMMITTER_DATE="2020-01-01T00:00Z")
    make_project(steps, SHAPES[shape])
    run("box", "new", "fast", "--no-run", "--net", "off", "--fast-git", "on", *(["--env", f"GIT_CONFIG_PARAMETERS='core.fsmonitor={hook}'"] if hook else []))
    # The user's own hook, in the shape that has one, calls every file unchanged.
    run("box", "new", "slow", "--no-run", "--net", "off", "--fast-git", "off", *(["--env", "GIT_CONFIG_PARAMETERS='core.fsmonitor='"] if shape == 1 else []))
    taken, trusted = [], {"fast": 0, "slow": 0}
    for _ in range(rounds):
        lines = [steps.take(kinds) for _ in range(6) for kinds in (LOOKS, EDITS)] + [LOOKS[0], ALL_FILES]
        script = "exec 2>&1; index=$(git rev-parse --git-path index)\n" + "".join(f"echo {shlex.quote('$ ' + line)}; {line}\n" for line in lines)
        said = {}
        for box in trusted:
            said[box], _, count = out("box", "run", box, "--", "sh", "-c", f"{script}echo; git ls-files -f | grep -c ^h; true").rstrip().rpartition("\n")
            trusted[box] += int(count) > 0
        taken += lines[:-1]
        difference = difflib.unified_diff(said["slow"].splitlines(), said["fast"].splitlines(), "off", "on", n=12, lineterm="")
        assert said["fast"] == said["slow"], "\n".join([f"seed {seed}: git's answers differ after", *taken[-40:], *list(difference)[:60]])
        if steps.rng.random() < 0.3:
            taken.append(steps.take(ON_HOST))
            run("sh", "-c", taken[-1], check=False)
        if steps.rng.random() < 0.6:
            taken.append(steps.take(ON_BOX))
            done = [run("sh", "-c", taken[-1].replace("BOX", box), check=False) for box in trusted]
            assert done[0].returncode == done[1].returncode, f"seed {seed}: {done}"
    assert trusted["fast"] > rounds / 2, f"git took the hook's word in too few rounds: {trusted}"
    assert not trusted["slow"], f"the hook was not off: {trusted}"


main(sys.argv[1], int(sys.argv[2]), *sys.argv[3:])
