import pytest

from foreknow.graph.languages import registry
from foreknow.graph.parse.extract import extract

JAVA = 'class A {\n  void one() {\n    if (x) {\n      log("}");\n    }\n  }\n\n  void two() {\n    run();\n  }\n}\n'
SOURCES = {"java": JAVA, "kt": JAVA.replace("void", "fun"), "cs": JAVA.replace("A {", "A\n{")}
SLIPS = {
    "a block left open": ("    }\n", "\n"),
    "a method left open": ("  }\n\n", "\n\n"),
    "a class left open": ("  }\n}\n", "  }\n"),
    "a spare brace": ("    }\n", "    }}\n"),
    "a call left open": ('"}");', '"}";'),
    "a string left open": ('"}");', '"});'),
    "a member yet to be typed": ('log("}");', "log."),
}


@pytest.mark.parametrize("slip", SLIPS)
@pytest.mark.parametrize("suffix", SOURCES)
def test_a_class_keeps_its_members_and_their_lines(suffix, slip):
    syntax = registry.syntax_of(f"A.{suffix}")
    whole, edited = extract(syntax, SOURCES[suffix]), extract(syntax, SOURCES[suffix].replace(*SLIPS[slip]))
    assert (whole.broken, edited.broken) == (False, True)
    assert [entry[:3] for entry in edited.definitions] == [entry[:3] for entry in whole.definitions]
    assert ("A.two",) in [entry.owners for entry in edited.references if entry.chain[0] == "run"]
