"""The projects that are cut from the Linux source, and the edit that is made in them."""
import os

from timing import start
from workbench import commit_all, settle, sh


def edit(count):
    return f"git ls-files -z '*.c' | sed -zn 1,{count}p | xargs -0 sed -i '1i// edited'"


def make_tenth():
    if not os.path.exists(os.path.expanduser("~/tenth")):
        sh("mkdir ~/tenth; cd ~/linux; git ls-files | awk 'NR % 10 == 0' | tar -cT - | tar -xC ~/tenth")
        commit_all("~/tenth")
        settle("~/tenth")


def start_small():
    if not os.path.exists(os.path.expanduser("~/small")):
        sh("mkdir ~/small; cd ~/linux; git ls-files | awk 'NR % 15 == 0 && ++taken <= 5000' | tar -cT - | tar -xC ~/small")
        commit_all("~/small")
        settle("~/small")
    start("A project of 5,000 files", "small")
