"""The commit check on a change of more files than it reads in full."""

import cProfile
import pstats

import pytest

from foreknow.base.deadline import NEVER
from foreknow.history.timeline import HistoryLimits
from foreknow.usecases.commit import check as use_case
from foreknow.usecases.commit.check_input import CheckScope
from foreknow.usecases.commit.check_options import CheckOptions
from foreknow.usecases.commit.lookups import MOST_FILES
from tests.support.check_reports import check, leftovers, replace
from tests.support.histories import codes
from tests.usecases.commit.test_leftovers_in_the_change import LANGUAGES, stale_lines

CROWD = [f"crowd/m{n}.py" for n in range(MOST_FILES + 20)]


@pytest.mark.parametrize("language", ["typescript", "go", "java", "a method"])
@pytest.mark.parametrize("removes", [False, True], ids=["edits", "renames"])
def test_a_leftover_is_named_in_a_crowd(project, language, removes):
    files, line = LANGUAGES[language]
    home, caller = list(files)[:2]
    project.commit(files | {path: f"def step_{n}():\n    return 1\n" for n, path in enumerate(CROWD)})
    replace(project, *(("step", "stage") if removes else ("return 1", "return 2")), *CROWD)
    outcome = check(project)
    assert (outcome.status, "capped" in codes(outcome)) == (0, True)
    outcome = check(replace(project, "oldName", "newName", home))
    assert (outcome.status, leftovers(outcome)) == (1, stale_lines(language, caller, line))


def test_a_list_that_is_cut_says_how_long_it_is(project):
    callers = {f"user{n}.py": "from core import start\nstart()\n" for n in range(12)}
    project.commit({"core.py": "def start(): ...\n"} | callers)
    outcome = replace(project, "start", "begin", "core.py").forgot()
    assert (outcome.status, "12 files" in outcome.err) == (1, True)
    assert "and 6 more" in outcome.err and "user9.py:1" in outcome.err


def test_the_work_for_each_further_new_file_is_small(project):
    """Calls are counted in place of time, which depends on the machine."""
    project.commit({"core.py": "def start(): ...\n"})

    def calls(size):
        project.stage({f"lib/m{n}.py": f"def step_{n}(): ...\n" for n in range(size)})
        with cProfile.Profile() as profile:
            use_case.check(
                CheckOptions(str(project.root), "ranked", HistoryLimits(), {}, 5, None, True),
                CheckScope(),
                False,
                NEVER,
            )
        return pstats.Stats(profile).total_calls

    _, few, many = calls(500), calls(500), calls(2500)  # the first fills the caches
    assert (many - few) / 2000 < 150
