"""
A temporary home with the Linux source in it as a git repository, for tests/linux/run and tests/bench/run.

The source is Debian's linux-source package, or a clone of $BOX_LINUX if that names a repository of it.
Started by root, everything runs as $BOX_TEST_USER, or else as "daemon".
"""
import atexit
import glob
import os
import pwd
import shutil
import subprocess
import sys
import tempfile

TOP = os.path.abspath(os.path.join(os.path.dirname(__file__), "..", ".."))


def sh(script, check=True):
    done = subprocess.run(["bash", "-euo", "pipefail", "-c", script], stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if check and done.returncode:
        sys.exit(f"failed with status {done.returncode}: {script}\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout.strip() if check else done


def enter(with_linux=True):
    """Makes the home, with a copy of the built programs and their source, and becomes its user."""
    root = os.geteuid() == 0
    home = tempfile.mkdtemp(prefix="box-linux.", dir="/var/lib" if root else f"{TOP}/build")
    sh(f"cd '{TOP}'; mkdir {home}/prefix {home}/source; cp -r build/bin build/libexec {home}/prefix; cp -r Makefile src include tests {home}/source")
    sh(f"[[ ! -d '{TOP}/build/share' ]] || cp -r '{TOP}/build/share' {home}/prefix")
    sh(f"[[ ! -d '{TOP}/build/before/own' ]] || cp -r '{TOP}/build/before/own' {home}/before; rm -rf {home}/before/obj")
    if root:
        user = pwd.getpwnam(os.environ.get("BOX_TEST_USER", "daemon"))
        sh(f"chown -R {user.pw_uid}:{user.pw_gid} {home}")
        child = os.fork()
        if child:
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            shutil.rmtree(home)
            sys.exit(status)
        os.setgroups([])
        os.setgid(user.pw_gid)
        os.setuid(user.pw_uid)
    else:
        atexit.register(sh, f"cd /; chmod -R u+rwX {home}; rm -rf {home}")
    linux = os.environ.get("BOX_LINUX")
    os.environ.clear()
    os.environ.update(HOME=home, BOX_HOME=f"{home}/state", LANG="C.UTF-8", PATH=f"{home}/prefix/bin:/usr/bin:/bin:/usr/sbin:/sbin")
    os.chdir(home)
    sh("git config --global user.name Tester; git config --global user.email tester@example.com; git config --global gc.auto 0")
    if not with_linux:
        return home
    if linux:
        sh(f"git config --global safe.directory '*'; git clone -q --no-hardlinks '{linux}' linux")
    else:
        archives = glob.glob("/usr/src/linux-source-*.tar.*")
        if not archives:
            sys.exit("The Linux source is missing: install Debian's linux-source package, or set BOX_LINUX.")
        sh(f"mkdir linux; tar -xf {archives[0]} -C linux --strip-components=1")
        commit_all("linux")
    # Debian's copy ends by ignoring everything, which the real repository does not.
    sh("cd linux; sed -i '/^\\/\\*$/d' .gitignore; git commit -qa --amend --no-edit")
    settle("linux")
    return home


def commit_all(directory):
    sh(f"cd {directory}; git init -q -b main; git add -Af; git commit -qm Source; git gc -q")


def settle(directory):
    """Until git's index is no longer racy and nothing is left to write."""
    sh(f"cd {directory}; sleep 1; git update-index -q --really-refresh; git status -s; sync")


def disk(path):
    return int(sh(f"du -s --block-size=1 {path} 2>/dev/null || true").split()[0])
