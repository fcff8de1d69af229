import json
import shutil
from pathlib import Path

import pytest

from bench.edges.oracles import c


@pytest.mark.skipif(not shutil.which("gcc"), reason="needs gcc")
def test_the_oracle_keeps_a_guarded_header_and_drops_an_inactive_one(project):
    command = {"directory": str(project.root), "file": "main.c", "command": "cc -Iinc -o main.o -c main.c"}
    project.write(
        {
            "inc/guarded.h": "#ifndef G\n#define G\n#endif\n",
            "inc/deep.h": "",
            "inc/never.h": "",
            "first.h": "#include <guarded.h>\n#include <deep.h>\n",
            "main.c": '#include "first.h"\n#include <guarded.h>\n#ifdef NEVER\n#include <never.h>\n#endif\n',
            "compile_commands.json": json.dumps([command]),
        }
    )
    assert c.expected_edges(Path(project.root))[1] == {("main.c", "first.h"), ("main.c", "inc/guarded.h")}
