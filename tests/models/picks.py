"""
picks.py SEED ROUNDS: random work lands by `box apply -p` with random answers, and then the rest, and must give the
tree of one apply. Undo has to work after each. In between the box may go on, sync, be forked or revert hunks.

picks.py SEED ROUNDS git: the same answers to `git add -p` must show the same hunks, and choose the same.
"""
import difflib
import os
import random
import re
import shutil
import subprocess
import sys

from common import assert_same, files, in_box, out, run

rng = random.Random(sys.argv[1])
HOME = os.environ["HOME"]
DRAFT = f"{HOME}/draft"
# Later gits go round at the ends of a file, and offer other keys there.
MOVES_ALIKE = out("git", "version") < "git version 2.52"
serial = iter(range(10**6))


def line():
    """Some repeat, so that a hunk has more than one place."""
    return rng.choice([b"}", b"", b"\treturn;"]) if rng.random() < .2 else b"line %d" % next(serial)


def text(name):
    end = b"\r\n" if name.endswith(".crlf") else b"\n"
    return end.join(line() for _ in range(rng.randint(8, 40))) + (end if rng.random() < .75 else b"")


def edited(name, data):
    end = b"\r\n" if name.endswith(".crlf") else b"\n"
    lines = data.split(end)
    for _ in range(rng.randint(1, 5)):
        at = rng.choice([0, len(lines) - 1, *rng.choices(range(len(lines)), k=6)])
        lines[at:at + rng.randint(0, 2)] = [line() for _ in range(rng.randint(0, 2))]
        lines = lines or [b""]
    return end.join(lines)


def write(path, data):
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "wb") as file:
        file.write(data)


def new_name():
    return f"{rng.choice(['', 'src/', 'new dir/'])}f{next(serial)}{rng.choice(['', '.crlf', '.rot'])}"


def change(tree, plain):
    """Changes the files in DRAFT, and gives the commands that do the same in a box."""
    script = []
    for name in rng.sample(sorted(tree), min(len(tree), rng.randint(2, 4))):
        kind = rng.choice(["edit"] * 6 + ["mode", "delete"] + ([] if plain else ["rename", "add", "link"]))
        source = f"{DRAFT}/{next(serial)}"
        if kind in ("add", "rename", "link"):
            old, name = name, new_name() if kind != "rename" else f"moved{next(serial)}{os.path.splitext(name)[1]}"
            script.append(f"mkdir -p \"$(dirname '{name}')\"")
        if kind == "link":
            script.append(f"ln -s nowhere '{name}'")
            continue
        if kind == "delete":
            del tree[name]
            script.append(f"rm '{name}'")
            continue
        if kind == "rename":
            script.append(f"mv '{old}' '{name}'")
            tree[name] = tree.pop(old)
        tree[name] = text(name) if kind == "add" else edited(name, tree[name])
        write(source, tree[name])
        script.append(f"cat {source} >'{name}'" + (f"; chmod +x '{name}'" if kind == "mode" else ""))
    return "\n".join(script) + "\n"


def work(box, tree):
    script = ""
    for _ in range(rng.randint(1, 3)):
        script += change(tree, False) + "git add -A\n"
        if rng.random() < .6:
            script += f"git commit -q --allow-empty -m 'Step {next(serial)}'\n"
    in_box(box, script)


def state():
    return files("."), out("git", "rev-parse", "HEAD"), out("git", "ls-files", "-s")


def box_files(box):
    copy = f"{DRAFT}/copy{next(serial)}"
    os.mkdir(copy)
    run("tar", "-xC", copy, stdin=run("box", "run", box, "--", "tar", "-c", "--exclude=./.git", ".").stdout)
    return files(copy)


def answers(keys):
    return "".join(f"{key}\n" for key in rng.choices(keys, k=rng.randint(3, 40))).encode()


def apply_and_undo(box, *options, stdin=b""):
    """Lands, takes that back and lands again, with the same answers and the same result."""
    before, patch = state(), out("box", "diff", box, "--name-status")
    said = run("box", "apply", box, "-y", *options, stdin=stdin).stderr
    after = files(".")
    if b"box undo" in said:
        run("box", "undo", box)
        assert state() == before, "undo has not put the project back"
        assert out("box", "diff", box, "--name-status") == patch, "undo has not given the work back"
        run("box", "apply", box, "-y", *options, stdin=stdin)
    assert_same(files("."), after, "the second time")
    assert out("git", "status", "--porcelain") == "", out("git", "status")


def start(plain):
    tree = {name: text(name) for name in (new_name() for _ in range(6))}
    for name, data in tree.items():
        write(f"./{name}", data)
    if not plain:
        write("./.gitattributes", b"*.crlf eol=crlf\n*.rot filter=rot\n")
        for way in "clean", "smudge":
            run("git", "config", f"filter.rot.{way}", "tr a-z n-za-m")
    run("git", "add", "-A")
    run("git", "commit", "-qm", "Files")
    return tree


def one_round(box):
    tree = start(False)
    run("box", "new", "-q", box, "--net", "off", "--", "true")
    work(box, tree)
    for _ in range(rng.randint(1, 3)):
        twist = rng.choice(["none", "work", "sync", "fork", "revert"])
        print(box, twist, flush=True)
        if twist == "fork":
            run("box", "new", "-q", f"{box}f", "--from", box, "--", "true")
        apply_and_undo(box, "-p", stdin=answers("yyyynnnsssad"))
        if twist == "fork":
            box += "f"
        elif twist == "work":
            work(box, tree)
        elif twist == "sync":
            wanted = box_files(box)
            run("box", "sync", box)
            assert_same(box_files(box), wanted, "after the sync")
        elif twist == "revert":
            run("box", "revert", box, "-p", stdin=answers("ynnnss"))
            now = box_files(box)
            tree = {name: now[name.encode()][1] for name in tree if name.encode() in now}
    wanted = box_files(box)
    if out("box", "diff", box):
        assert run("box", "destroy", box, check=False).returncode, "destroy has dropped what was not chosen"
    apply_and_undo(box)
    assert_same(files("."), wanted, "in the end")
    assert out("box", "diff", box) == ""


def hunks(output):
    """What a dialogue has shown, with the keys on offer, and without its words."""
    found, hunk = [], []
    for row in output.replace("]? ", "]?\n").split("\n"):
        if prompt := re.fullmatch(r"(\(\d+/\d+\)) .* \[(y,n.*)\]\?", row):
            found += [*hunk, (prompt[1], sorted(set(prompt[2].split(",")) - set("pP" if MOVES_ALIKE else "pPjJkK")))]
            hunk = []
        elif row.startswith("Split into"):
            found.append(row)
        elif row.startswith(("@@", "diff ")):
            # Unlike git, box prints the hunks that "a" takes. No question follows those.
            hunk = [re.sub(r"^(@@ -\d+)(?:,1)?( \+)|(?<=\d),1(?= @@)", lambda m: (m[1] or "") + (m[2] or ""), row)] * (row[0] == "@")
        elif row.startswith(("+", "-", " ", "\\")) and not row.startswith(("--- ", "+++ ")):
            hunk.append(row.removesuffix("\r"))
    return found


def answer_git(clone):
    """Answers with keys that are on offer. Gives those, and all that git has printed."""
    git = subprocess.Popen(["git", "add", "-p"], cwd=clone, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
    keys = shown = b""
    while more := git.stdout.read(65536):
        shown += more
        if prompt := re.search(rb"\[(y,n[^\n]*)\]\? \Z", shown):
            choices = [*"yyynnnssss", *(["a", "d", "j", "J", "k", "K", "g1", "/line"] if MOVES_ALIKE else [])]
            key = rng.choice([key for key in choices if key[0] in prompt[1].decode()]).encode() + b"\n"
            keys += key
            git.stdin.write(key)
    assert git.wait() == 0
    return keys, shown.decode()


def against_git(box):
    tree = start(True)
    run("box", "new", "-q", box, "--net", "off", "--", "true")
    script = change(tree, True)
    in_box(box, script)
    clone = f"{HOME}/clone-{box}"
    run("git", "clone", "-q", ".", clone)
    run("sh", "-ec", script, cwd=clone)
    keys, shown = answer_git(clone)
    ours, theirs = hunks(out("box", "apply", box, "-p", stdin=keys)), hunks(shown)
    assert ours == theirs, "\n".join([repr(keys), *difflib.unified_diff([*map(str, theirs)], [*map(str, ours)], "git", "box")])
    assert out("git", "rev-parse", "HEAD^{tree}") == out("git", "write-tree", cwd=clone), keys
    shutil.rmtree(clone)


for number in range(int(sys.argv[2])):
    (against_git if sys.argv[3:] else one_round)(f"s{sys.argv[1]}-{number}")
