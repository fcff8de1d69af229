import subprocess

import pytest

from foreknow.domain.verify import transcripts
from tests.domain.verify.runners.driver import RunnerTests, ThroughMakeTests, counts_in, failure_names
from tests.support.suites import Sample

_LISTS = """cmake_minimum_required(VERSION 3.14)
project(calc C)
option(CALC_BUILD_TESTS "Build the tests" OFF)
add_library(calc SHARED src/add.c src/sub.c)
target_include_directories(calc PUBLIC src)
if(CALC_BUILD_TESTS)
  enable_testing()
  file(GLOB tests tests/*_test.c)
  foreach(test ${tests})
    get_filename_component(name ${test} NAME_WE)
    add_executable(${name} ${test})
    target_link_libraries(${name} calc)
    add_test(NAME "calc.${name}" COMMAND ${name})
  endforeach()
endif()
"""
_SOURCE = '#include <unistd.h>\n#include "{0}.h"\n\nint {0}(int a, int b) {{\n    return {1};\n}}\n'
_TEST = '#include <assert.h>\n#include "{0}.h"\n\nint main(void) {{\n    assert({0}(3, 2) == {1});\n}}\n'
SAMPLE = Sample(
    ("cmake", "ctest", "cc"),
    {f"src/{name}.c": _SOURCE.format(name, body) for name, body in (("add", "a + b"), ("sub", "a - b"))}
    | {f"src/{name}.h": f"int {name}(int a, int b);\n" for name in ("add", "sub")}
    | {"CMakeLists.txt": _LISTS, ".gitignore": "/build\n"},
    {f"tests/{name}_test.c": _TEST.format(name, result) for name, result in (("add", 5), ("sub", 1))},
    "calc.add_test",
    "sleep(600)",
)


@pytest.mark.slow
class TestCTest(RunnerTests, ThroughMakeTests):
    sample = SAMPLE
    recipe = "cmake -B build -DCALC_BUILD_TESTS=ON && cmake --build build && cd build && ctest --output-on-failure"

    def test_only_the_affected_programs_are_built_and_git_sees_none(self, project, forge):
        project.write(SAMPLE.with_add("b + a"))
        assert forge("verify", "--affected")["status"] == "PASS"
        assert [path.name for path in (project.root / "cmake-build-forge").glob("*_test")] == ["add_test"]
        assert project.git("status", "--porcelain") == "M src/add.c"

    def test_the_developer_s_own_build_folder_is_used(self, project, forge):
        options = ["-DCALC_BUILD_TESTS=ON", "-DCMAKE_C_FLAGS=-DOFFSET=1"]
        subprocess.run(["cmake", "-B", "build/debug", *options], cwd=project.root, check=True, capture_output=True)
        project.write(SAMPLE.with_add("a + b + OFFSET - 1"))
        assert forge("verify")["status"] == "PASS"
        project.write(SAMPLE.with_add("a + b + OFFSET"))
        assert forge("verify", "--baseline")["baseline"]["new"] == [SAMPLE.failing]
        assert not (project.root / "cmake-build-forge").exists()

    def test_a_skipped_test_does_not_spoil_a_pass(self, project, forge):
        skip = 'add_test(later sh -c "exit 77")\nset_tests_properties(later PROPERTIES SKIP_RETURN_CODE 77)\n'
        project.commit({"CMakeLists.txt": _LISTS + skip})
        tests = forge("verify")["tests"]
        assert (tests["status"], tests["counts"]) == ("PASS", {"passed": 2, "failed": 0, "skipped": 1}), tests

    def test_a_missing_package_is_no_failure(self, project, forge):
        project.commit({"CMakeLists.txt": _LISTS + "find_package(Absent REQUIRED)\n"})
        assert "could not run" in forge("verify")["tests"]["reason"]


def test_a_failure_is_named_from_its_output():
    output = "50% tests passed, 1 tests failed out of 2\n\nThe following tests FAILED:\n\t  2 - adds (Failed)\n"
    assert (counts_in(output)[0], failure_names(output)) == (1, ["adds"])


def test_its_totals_are_read():
    output = "100% tests passed, 0 tests failed out of 2\n\nThese did not run:\n\t  1 - a (Skipped)"
    assert counts_in(output) == (1, 1, 0)


def test_each_failed_case_of_a_googletest_program_is_named_and_its_totals_are_not_added():
    output = """1/1 Test #1: math .............***Failed    0.00 sec
[ RUN      ] Math.Adds
/src/test/math_test.cc:7: Failure
Expected equality of these values:
[  FAILED  ] Math.Adds (0 ms)
[ RUN      ] Math.Subtracts
[       OK ] Math.Subtracts (0 ms)
[  PASSED  ] 1 test.
[  FAILED  ] 1 test, listed below:

0% tests passed, 1 tests failed out of 1

The following tests FAILED:
\t  1 - math (Failed)
"""
    results = transcripts.read_any(output)
    failure = ("math: Math.Adds", "/src/test/math_test.cc", 7, "Expected equality of these values:")
    assert (results.passed, results.failed, results.unnamed) == (0, (failure,), 0)
