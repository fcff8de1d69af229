import json

import pytest

from foreknow.base.errors import ForeknowError, NewerFormat, UsageError
from foreknow.usecases.shared.project import open_project
from foreknow.usecases.ui.design import check_changed_design, design, take_fingerprint
from tests.support.projects import Project

THEME = """:root {
  --ink: #1f2933;
  --paper: #ffffff;
  --brand: #0b6bcb;
  --space-2: 8px;
  --space-3: 12px;
  --radius: 6px;
}
body { color: var(--ink); background: var(--paper); font-family: Lato, sans-serif; margin: 1rem }
.card { box-shadow: 0 1px 2px rgba(0, 0, 0, .2) }
"""
OWN = """.note {
  color: rgb(31 41 51);
  background: white;
  margin: 0 auto .5rem -12px;
  padding: calc(var(--space-2) * 5);
  border: 1px solid hsl(210 90% 42% / 50%);
  border-radius: .375rem;
  font: 14px "lato";
  box-shadow: #0003 0 1px 2px 0;
}
"""
STRAY = ".stray {\n  color: #0b6bcc;\n  padding: 8px;\n  margin: 13px;\n}\n"


@pytest.fixture
def minted(project):
    project.write({"theme.css": THEME})
    take_fingerprint(opened(project), ["theme.css"], mint=True)
    project.commit()
    return project


def opened(project):
    return open_project(str(project.root))


def faults(project, *files, **options):
    result = design(opened(project), files, **options)
    assert result.passed == (not result.violations)
    return [(one.check, one.path, one.line) for one in result.violations]


def test_a_fingerprint_is_shown_and_saved_only_when_asked(project):
    project.commit({"theme.css": THEME, "tests/old.css": STRAY, "node_modules/a/a.css": STRAY, "a.min.css": STRAY})
    shown = project.forge("uicheck", "fingerprint", "--json").json
    assert sorted(shown["palette"]) == ["#0b6bcb", "#1f2933", "#ffffff"]
    expected = {"paletteSize": 3, "hueBuckets": 1, "spacing": [8, 12, 16], "spacingBase": 4, "spacingOnScale": 1}
    expected |= {"fontFamilies": ["lato"], "radii": [6], "radiusLevels": 1, "shadowLevels": 1, "degraded": []}
    assert {key: shown[key] for key in expected} == expected
    assert not project.git("status", "--porcelain")
    assert project.forge("uicheck", "fingerprint", "theme.css", "--mint").status == 0
    assert project.git("status", "--porcelain", "-uall") == "?? .forge/fingerprint.json"


def test_the_projects_own_values_pass_in_any_spelling(minted):
    assert faults(minted.write({"note.css": OWN})) == []
    assert faults(minted, "theme.css", taste="brutalist") == []


def test_strays_fail_on_their_lines_with_the_nearest_token(minted):
    done = minted.write({"src/stray.css": OWN + STRAY}).forge("uicheck", "design", "./stray.css", "--json", cwd="src")
    assert (done.status, done.json["pass"], done.json["hasProjectFingerprint"]) == (1, False, True)
    assert [[one[key] for key in ("file", "line", "value", "nearest", "token")] for one in done.json["violations"]] == [
        ["src/stray.css", 12, "#0b6bcc", "#0b6bcb", "var(--brand)"],
        ["src/stray.css", 14, "13px", "12px", "var(--space-3)"],
    ]
    assert {"slop", "conform", "checks", "taste", "tauSlop", "tauConform", "degraded"} <= done.json.keys()
    text = minted.forge("uicheck", "design")
    assert text.status == 1
    assert (
        "src/stray.css:14: fingerprint: 13px is not in the project's spacing scale; nearest is var(--space-3)"
        in text.out
    )


def test_the_nearest_value_comes_before_a_token_that_is_further(minted):
    (one,) = design(opened(minted.write({"a.css": "a { gap: 14.5px }"}))).violations
    assert one.detail.endswith("nearest is 16px, or var(--space-3) (12px)")


def test_a_stray_is_not_hidden_by_a_new_variable(minted):
    minted.write({"a.css": "a {\n --x: 13px;\n margin: var(--x);\n box-shadow: 0 9px 9px var(--unset) }"})
    minted.write({"b.css": "a { box-shadow: 0 1px 2px var(--unset); margin: -1px }"})
    assert faults(minted) == [("fingerprint", "a.css", 2), ("fingerprint", "a.css", 4)]


def test_by_default_only_new_values_on_changed_lines_count(minted):
    first = minted.git("rev-parse", "HEAD")
    minted.commit({"old.css": STRAY, "gone.css": "a { margin: 3px }"})
    assert design(opened(minted)).files == []
    minted.write({"old.css": STRAY + "b { gap: 15px }\n", "new.css": "a { margin: 13px }", "gone.css": None})
    assert faults(minted) == [("fingerprint", "old.css", 6)]
    assert [line for _, _, line in faults(minted, "old.css")] == [2, 4, 6]
    assert len(faults(minted, base=first)) == 4


def test_a_class_is_answered_with_a_class(project):
    project.write({"a.tsx": '<a className="px-3 bg-teal-700 rounded-t-md" />'})
    take_fingerprint(opened(project), [], mint=True)
    project.commit()
    project.write({"b.vue": '<a class="hover:mt-[13px] text-teal-600 rounded-[5px] m-3" />'})
    assert {one.token for one in design(opened(project)).violations} == {"mt-3", "text-teal-700", "rounded-md"}


def test_a_tailwind_theme_names_its_tokens(project):
    project.write({"tailwind.config.js": "module.exports = { theme: { colors: { brand: { 500: '#0b6bcb' } } } }"})
    take_fingerprint(opened(project), [], mint=True)
    project.commit()
    project.write({"a.css": "a { color: #0b6bdd }", "b.jsx": '<a className="bg-blue-600 text-brand-500" />'})
    strays = [one.token for one in design(opened(project)).violations if one.check == "fingerprint"]
    assert strays == ["theme(colors.brand.500)", "bg-brand-500"]


def test_verify_deep_blocks_on_a_stray(minted):
    found = minted.write({"a.css": STRAY}).forge("verify", "--deep", "--json").json
    assert found["block"]
    assert [(one["file"], one["line"]) for one in found["findings"] if one["lens"] == "design"] == [
        ("a.css", 2),
        ("a.css", 4),
    ]


def test_contrast_is_blamed_on_the_line_that_changed_and_a_minted_pair_is_let_be(project):
    old = "a {\n  color: #777;\n  background: #000;\n}\nb { color: #aaa; background: #fff }\n"
    take_fingerprint(opened(project.write({"a.css": old})), [], mint=True)
    project.commit()
    project.write({"a.css": old.replace("#000", "#fff") + "i { color: #aaa; background: #fff }\n"})
    (one,) = design(opened(project)).violations
    assert (one.check, one.line, one.nearest) == ("contrast", 3, "#767676")


@pytest.mark.parametrize(
    ("check", "line", "most"),
    [("radii", "border-radius: {}px", 3), ("shadows", "box-shadow: 0 {}px red", 3), ("colors", "color: #00{}", 8)],
)
def test_too_many_of_a_kind(project, check, line, most):
    rules = [f"a {{ {line.format(n + 1)} }}\n" for n in range(most + 1)]
    assert faults(project.write({"a.css": "".join(rules[:most])})) == []
    assert faults(project, taste="minimalist")[0][0] == check
    assert faults(project.write({"a.css": "".join(rules)})) == [(check, "a.css", most + 1)]
    assert faults(project, taste="playful") == []


def test_without_a_fingerprint_spacing_must_keep_to_one_scale(project):
    assert faults(project.write({"a.css": "a { margin: 5px 10px 15px 1px }"})) == []
    assert faults(project.write({"a.css": "a { margin: 4px 8px 16px;\n gap: 13px }"})) == [("spacing", "a.css", 2)]


def test_a_generic_look_fails_unless_it_is_the_projects_own(project):
    project.write({"a.html": '<a class="font-sans bg-indigo-600 to-purple-600 text-white rounded-xl shadow-lg">Go</a>'})
    assert faults(project) == [("generic", "a.html", 1)]
    take_fingerprint(opened(project), [], mint=True)
    assert faults(project) == []


def test_what_cannot_be_read_is_never_a_pass(minted):
    minted.write({"a.css": "a {\n  color: blurple;\n}", "b.css": b"\x89PNG\0\0\1", "c.py": ""})
    done = minted.forge("uicheck", "design", "--json")
    assert (done.status, done.json["pass"], done.json["degraded"][0]["code"]) == (2, False, "unparsed")
    done = minted.forge("uicheck", "fingerprint", "a.css", "b.css", "c.py", "--mint")
    assert done.status == 2
    for message in ("a.css:2: `blurple` is not a colour", "b.css: a binary file", "c.py: not an interface file"):
        assert message in done.err
    assert not minted.git("status", "--porcelain", ".forge")


def test_an_old_fault_is_a_note_and_a_deleted_bracket_is_not(minted):
    old = "a { color: blurple }\nb {\n  gap: 8px;\n}\n"
    minted.commit({"a.css": old})
    result = design(opened(minted.write({"a.css": old + "i { gap: 8px }\n"})))
    assert result.passed
    assert "blurple" in result.degraded[0].detail
    result = design(opened(minted.write({"a.css": old.removesuffix("}\n")})))
    assert list(map(str, result.problems)) == ["a.css:2:3: `{` is never closed"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_files_as_people_save_them(minted, encoding):
    def saved(text):
        return text.replace("\n", "\r\n").encode(encoding)

    own = (minted.root / ".forge/fingerprint.json").read_text()
    minted.write({"-é 'a'.CSS": saved("/* café */" + STRAY), ".forge/fingerprint.json": saved(own)})
    assert faults(minted) == [("fingerprint", "-é 'a'.CSS", 2), ("fingerprint", "-é 'a'.CSS", 4)]


def test_a_newer_fingerprint_is_left_alone_and_a_damaged_one_is_named(minted):
    file = minted.root / ".forge/fingerprint.json"
    sound = json.loads(file.read_text())
    file.write_text('{"version": 2}')
    for attempt in (lambda: design(opened(minted)), lambda: take_fingerprint(opened(minted), [], mint=True)):
        with pytest.raises(NewerFormat, match="version 2"):
            attempt()
    assert file.read_text() == '{"version": 2}'
    for damaged in ("<<<<<<< HEAD", "[]", '{"version": 1}', json.dumps(sound | {"color": {"red": []}})):
        file.write_text(damaged)
        with pytest.raises(ForeknowError, match=r"cannot read \.forge/fingerprint\.json"):
            design(opened(minted))
    take_fingerprint(opened(minted), [], mint=True)
    assert json.loads(file.read_text()) == sound


def test_without_git_the_files_are_named(tmp_path):
    folder = Project(tmp_path).write({"theme.css": THEME})
    take_fingerprint(opened(folder), [], mint=True)
    assert len(faults(folder.write({"a.css": STRAY}), ".")) == 2
    with pytest.raises(UsageError, match="name the files"):
        design(opened(folder))


def test_the_lens_needs_a_fingerprint_and_a_changed_interface_file(minted):
    assert check_changed_design(opened(minted.write({"a.py": "x = 1", "b.ts": "const a = { margin: 13 }"}))) is None
    assert not check_changed_design(opened(minted.write({"a.css": STRAY}))).passed
    assert check_changed_design(opened(minted.write({".forge/fingerprint.json": None}))) is None
