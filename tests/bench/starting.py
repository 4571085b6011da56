"""Starting a command in a box."""
from timing import in_turns, row, start
from workbench import sh


def starting():
    start("The Linux source", "linux")
    sh("box new c --no-run")
    bwrap = "bwrap --unshare-all --ro-bind / / --dev /dev --proc /proc --tmpfs /tmp true"
    ours, theirs = in_turns(("box run c -- true", "sleep 0.1"), (bwrap, "sleep 0.1"), 15, 5)
    row("`box run -- true`", ours, "`bwrap --unshare-all`", theirs, 1.2)
    # This makes no namespace, mount or init, so a start cannot be faster.
    sh("box run c -d -- sleep infinity")
    ours, theirs = in_turns(("box run c -- true", "sleep 0.1"), (bwrap, "sleep 0.1"), 5, 5)
    row("the same in a live box", ours, "`bwrap --unshare-all`", theirs)
    sh("box destroy -f c")
