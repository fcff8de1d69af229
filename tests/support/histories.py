"""Quick ways to give a test repository a history."""

import os
import subprocess

from tests.support.projects import DAY

# A dozen commits make the classic model sure, and not the default one. With these, both name a partner and block.
LOW_BARS = ("--min-confidence", "0.1", "--fail-under", "0.1")


def touch(project, *names, days=1, message="change"):
    """Commits one more line in each file."""
    edit(project, *names)
    return project.commit(message=message, days=days)


def edit(project, *names):
    for name in names:
        path = project.root / name
        before = path.read_bytes() if path.exists() else b""
        project.write({name: before + _line(name, before)})
    return project


def record(project, commits):
    """Like `touch` for each list of names, a day apart, with one git process for them all."""
    texts, stream = {}, b""
    parent = project.git("rev-parse", "--verify", "--quiet", "HEAD", check=False)
    branch = project.git("symbolic-ref", "HEAD").encode()
    for names in commits:
        project.clock += DAY
        stream += b"commit %s\ncommitter test <test@example.com> %d +0000\ndata 6\nchange\n" % (branch, project.clock)
        stream += b"from %s\n" % parent.encode() if parent else b""
        parent = ""
        for name in names:
            if name not in texts:
                texts[name] = (project.root / name).read_bytes() if (project.root / name).exists() else b""
            texts[name] += _line(name, texts[name])
            quoted = b"".join(b"\\%03o" % byte for byte in os.fsencode(name))
            stream += b'M 100644 inline "%s"\ndata %d\n%s\n' % (quoted, len(texts[name]), texts[name])
    subprocess.run(["git", "fast-import", "--quiet"], cwd=project.root, input=stream, check=True)
    project.git("reset", "--quiet", "--hard")
    return project


def paired(project, first="src/auth.py", second="tests/test_auth.py"):
    """Six commits that change two files together, among six that change neither."""
    return record(project, [[first, second], ["README.md"]] * 6)


def named(outcome):
    return [entry["path"] for entry in outcome.json["missing"]]


def codes(outcome):
    return [entry["code"] for entry in outcome.json["degraded"]]


def counts(outcome):
    return [(entry["path"], entry["co_commits"], entry["total_commits"]) for entry in outcome.json["missing"]]


def classic(project, *args, **options):
    return project.forgot("check", "--json", "--model", "classic", *args, **options)


def _line(name, before):
    return b"# edit %d of %s\n" % (before.count(b"\n"), os.fsencode(name).hex().encode())
