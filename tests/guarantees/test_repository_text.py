"""Text from a repository cannot steer a terminal or an agent."""

import random

from foreknow.render.shared.text import clipped, quoted

ODD = "b\x1b[31m\n\u202e.py"


def test_any_text_is_quoted_short_printable_and_closed():
    chance = random.Random(3)
    for _ in range(300):
        text = "".join(chance.choices("a `<\\/\n\r\t\x1b\x7f\x9b\u202e\u2028\udce9\U000e0041é", k=chance.randrange(90)))
        inside = quoted(text, 40)[1:-1]
        assert inside.isprintable() and "`" not in inside and "</" not in inside and len(clipped(text, 40)) <= 40
    assert quoted("src/café.py") == "`src/café.py`"


def test_no_report_passes_a_control_character_or_a_whole_long_subject_on(project):
    for turn in range(6):
        files = {"a.py": f"def foo(a='\x1b[2J'): return {turn}\n", ODD: f"from a import foo\nfoo({turn})\n"}
        project.commit(files, "subject\x1b]0;title\x07" + "x" * 3000)
    project.stage({"a.py": "def foo(): ...\n"})
    reports = [
        project.forgot("check"),
        project.forgot("why", "a.py", ODD),
        *(project.forge(command, "a.py") for command in ("impact", "scope")),
        *(project.forge(command, "Make foo return 2") for command in ("substrate", "context")),
    ]
    project.write({".forge/forge.config.json": '{"atlas": {"\\u001b[31m": 1}}'})
    for done in (*reports, project.forge("impact", "foo")):
        lines = (done.out + done.err).split("\n")
        assert any("\\x1b[31m" in line for line in lines), lines
        assert all(line.isprintable() and len(line) < 400 for line in lines), lines
