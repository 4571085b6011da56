"""Starting a command in an idle box."""
from timing import in_turns, row, start
from workbench import sh


def starting():
    start("The Linux source", "linux")
    sh("box new c --no-run")
    bwrap = "bwrap --unshare-all --ro-bind / / --dev /dev --proc /proc --tmpfs /tmp true"
    ours, theirs = in_turns(("box run c -- true", "sleep 0.1"), (bwrap, "sleep 0.1"), 15, 5)
    row("`box run -- true`", ours, "`bwrap --unshare-all`", theirs, 1.2)
    sh("box destroy -f c")
