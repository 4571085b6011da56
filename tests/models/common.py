"""What the seeded tests share. They run in the project of a bats test, with its HOME and BOX_HOME."""
import os
import stat
import subprocess


def run(*argv, check=True, stdin=b"", cwd=None):
    done = subprocess.run(argv, input=stdin, capture_output=True, cwd=cwd, timeout=120)
    assert not check or done.returncode == 0, f"{argv} gave {done.returncode}: {done.stderr.decode(errors='replace')}"
    return done


def out(*argv, **options):
    return run(*argv, **options).stdout.decode(errors="surrogateescape")


def in_box(name, script):
    return out("box", "run", name, "--", "sh", "-ec", script)


def files(root, skip=(b".git",), dirs=False):
    """path -> (kind, bytes) of all under root."""
    found = {}
    pending = [b""]
    root = os.fsencode(root)
    while pending:
        below = pending.pop()
        for name in os.listdir(os.path.join(root, below)):
            path = os.path.join(below, name)
            full = os.path.join(root, path)
            mode = os.lstat(full).st_mode
            if path in skip:
                continue
            if stat.S_ISDIR(mode):
                pending.append(path)
                if dirs:
                    found[path] = ("dir", b"")
            elif stat.S_ISLNK(mode):
                found[path] = ("link", os.readlink(full))
            else:
                with open(full, "rb") as file:
                    found[path] = ("exec" if mode & 0o100 else "file", file.read())
    return found


def assert_same(actual, expected, what):
    wrong = {key: (actual.get(key), expected.get(key)) for key in {*actual, *expected} if actual.get(key) != expected.get(key)}
    assert not wrong, f"{what}: (actual, expected) {wrong}"
