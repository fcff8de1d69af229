"""Stands in for git.exe under Wine, where no Windows git can be installed: it runs the git of Linux.

Wine can start a Linux program, but can neither wait for it nor give it a pipe, so everything passes through files.
"""

import os
import sys
import time

DRIVE = "Z:"  # Wine's name for the root of Linux


def for_linux(word):
    head, drive, path = word.replace("z:\\", "Z:\\").replace("Z:/", "Z:\\").partition(f"{DRIVE}\\")
    return f"{head}/{path.replace(os.sep, '/')}" if drive else word


def quoted(word):
    return "'" + for_linux(word).replace("'", "'\\''") + "'"


def main():
    # sys.path[0] is this program.
    stem = os.path.join(os.path.dirname(sys.path[0]), os.urandom(8).hex())
    variables = [f"{name}={value}" for name, value in os.environ.items() if name.startswith(("GIT_", "LC_"))]
    variables += [f"HOME={os.environ['USERPROFILE']}", "PATH=/usr/local/bin:/usr/bin:/bin"]
    command = " ".join(map(quoted, ["/usr/bin/env", "-i", *variables, "git", *sys.argv[1:]]))
    at = quoted(stem)
    line = (
        f"cd {quoted(os.getcwd())} && {command} <{at}.in >{at}.out 2>{at}.err; echo $? >{at}.new; mv {at}.new {at}.end"
    )
    with open(f"{stem}.in", "wb") as feed, open(f"{stem}.sh", "w", encoding="utf-8", newline="") as script:
        feed.write(sys.stdin.buffer.read() if sys.stdin else b"")
        script.write(line)
    try:  # noqa: SIM105, since every import here slows each call
        os.spawnv(os.P_NOWAIT, rf"{DRIVE}\bin\sh", ["sh", for_linux(f"{stem}.sh")])
    except OSError:  # Wine has started it, but has no handle to return
        pass
    while not os.path.exists(f"{stem}.end"):
        time.sleep(0.002)
    with open(f"{stem}.out", "rb") as out, open(f"{stem}.err", "rb") as err, open(f"{stem}.end") as status:
        lines = out.read().split(b"\n")
        if {"rev-parse", "worktree"} & set(sys.argv):  # Git for Windows prints C:/folder
            lines = [b"Z:" * line.startswith(b"/") + line.replace(b"worktree /", b"worktree Z:/") for line in lines]
        sys.stdout.buffer.write(b"\n".join(lines))
        sys.stderr.buffer.write(err.read())
        return int(status.read())


if __name__ == "__main__":
    sys.exit(main())
