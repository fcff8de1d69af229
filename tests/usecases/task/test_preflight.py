import pytest

from bench.task.asks import VAGUE
from foreknow.domain.task import intent, names
from tests.support.shop import FILES, checked


@pytest.fixture
def shop(project):
    project.commit(FILES)
    return project


def questions(result):
    return [gap.question for gap in result.verdict.gaps]


def statuses(result):
    return {name.mention.text: name.status for name in result.grounding.names}


def targets(result):
    return [f"{path.removeprefix('src/shop/')}:{symbol}".rstrip(":") for path, symbol in result.targets]


def asked(shop, tasks):
    return [task for task in tasks if checked(shop, task).verdict.should_ask]


def test_a_vague_task_asks(shop):
    tasks = [
        "make the auth better",
        "clean things up",
        "fix the bug",
        "fix it",
        "sort out the config",
        "Could you take a look at the forms and improve them?",
        "improve error handling",
        "Can you make the logger more robust?",
        "add some tests",
        "the login page is broken",
        "refactor send_file in helpers.py",
        "fix verify_token",
        "make redirect faster",
        *VAGUE,
    ]
    assert asked(shop, tasks) == tasks
    assert all(1 <= len(questions(checked(shop, task))) <= 3 for task in tasks)


@pytest.mark.parametrize(
    ("task", "kind"),
    [
        ("verify_token should accept bytes", intent.EDIT),
        ("`redirect` is slow on long addresses", intent.EDIT),
        ("src/shop/logger.py does not close its file", intent.EDIT),
        ("Hi, verify_token can return None on an expired token", intent.EDIT),
        ("verify_token is called where?", intent.QUESTION),
        ("should verify_token accept bytes", intent.QUESTION),
    ],
)
def test_a_name_that_opens_the_task_is_its_subject(task, kind):
    assert intent.classify(names.parse_task(task)) == kind


@pytest.mark.parametrize(
    "task",
    [
        "Show a warning for an expired card",
        "Show the status when a job fails",
        "show the author's name next to each comment",
        "List pinned notes first",
        "Check that the address has a post code",
        "Check the signature before saving",
        "Count unread messages per folder",
        "Print a summary line when the import ends",
        "Open external links in a new tab",
        "Read the port from the environment",
        "Run migrations on startup",
    ],
)
def test_a_request_may_open_like_a_command(task):
    assert intent.classify(names.parse_task(task)) == intent.EDIT


@pytest.mark.parametrize(
    "task",
    [
        "show me what changed",
        "show the config",
        "show send_file in helpers.py",
        "list the files in src",
        "list all routes",
        "check whether the server is up",
        "Check that the tests pass",
        "check the build before committing",
        "count the lines in main.go",
        "run the tests when done",
        "run the app and open the login page",
        "push when ready",
        "find usages of send_file",
    ],
)
def test_a_command_to_the_agent_is_no_request(task):
    assert intent.classify(names.parse_task(task)) == intent.COMMAND


def test_replies_questions_and_small_clear_edits_get_no_ask(shop):
    tasks = [
        "yes",
        "continue",
        "looks good, ship it",
        "thanks, commit it",
        "run the tests",
        "Why does frobnicate() fail?",
        "Fix the typo in README.md",
        "Remove send_file",
        "fix the build",
        "it's still broken",
        "/compact",
        "Fix broken links in README.md",
        "bump the version",
        "Export a send_bytes helper from helpers.py",
        'Change "Sign up" to "Register"',
        "update the changelog",
        "Refactor send_file in helpers.py to use a lookup table",
        "Speed up verify_token by caching the result",
        "Die Weiterleitung soll den Status 303 liefern",
        "Fix den Bug im Logger",
        "corrige le bug dans la page",
        "исправь bug в logger",
        "继续",
        "リダイレクトのステータスを変更してください",
    ]
    assert asked(shop, tasks) == []


def test_a_plain_word_leads_to_its_definitions(shop):
    result = checked(shop, "Make redirect default to status 303 instead of 302")
    assert not result.verdict.should_ask
    assert targets(result) == ["app.py:App.redirect", "helpers.py:redirect"]


def test_a_plain_word_leads_to_a_name_with_a_capital(project):
    project.write({"a.go": "package a\nfunc Redirect(code int) {}\nfunc Status(code int) {}\n"})
    assert targets(checked(project, "Make redirect default to status 303")) == ["a.go:Redirect"]


def test_several_plain_words_lead_to_one_name(shop):
    result = checked(shop, "The line decoder drops a trailing carriage return")
    assert targets(result) == ["forms/base.py:LineDecoder"]
    assert result.targets_are_guessed


def test_a_vague_task_predicts_nothing_but_offers_its_lead(shop):
    result = checked(shop, "make the logger better")
    assert result.targets == []
    assert "src/shop/logger.py" in questions(result)[-1]


def test_a_part_that_no_file_speaks_of_asks_where_it_is(shop):
    assert questions(checked(shop, "Fix the rounding of totals in the payment gateway")) == [
        'Nothing in this repository speaks of "payment gateway": where is it, or should it be created?'
    ]
    fine = ["Fix the rounding of totals in the line decoder", "Add a payment gateway that retries declined cards"]
    assert asked(shop, fine) == []


def test_the_thing_to_add_is_not_missing(shop):
    result = checked(shop, "add SkipQueryString to LoggerConfig")
    assert not result.verdict.should_ask
    assert statuses(result) == {"SkipQueryString": "new", "LoggerConfig": "defined"}
    assert targets(result) == ["logger.py:LoggerConfig"]


@pytest.mark.parametrize(
    ("task", "symbols", "files"),
    [
        ("Rewrite frobnicate() in src/nope.py -> faster", ["frobnicate"], ["src/nope.py"]),
        ("Change frobnicate() in src/shop/app.py to return 3 for an empty list", ["frobnicate"], []),
        ("Add a `retries` field to MailerConfig, default 3", ["MailerConfig"], []),
        ("Make App.explode return 3", ["App.explode"], []),
        ("fix the thing in authManager so it works properly", ["authManager"], []),
    ],
)
def test_an_absent_target_asks(shop, task, symbols, files):
    answer = shop.forge("preflight", task, "--json")
    assert (answer.status, answer.json["okToProceed"]) == (0, False)
    assert answer.json["unresolved"] == {"symbols": symbols, "files": files}
    assert all(name in " ".join(answer.json["assumption"]["questions"]) for name in symbols + files)


def test_a_near_name_is_offered_and_never_swapped_in(shop):
    result = checked(shop, "Change verify_tokn in src/shop/auth/tokn.py to require length > 20")
    assert "did you mean `verify_token`" in questions(result)[0]
    assert "did you mean `src/shop/auth/token.py`" in questions(result)[1]
    assert result.targets == []


def test_a_slip_is_caught_wherever_it_stands(shop):
    assert (
        "did you mean `verify_token`" in questions(checked(shop, "Fix the crash on calling verify_tokem with None"))[0]
    )


def test_constants_aliases_libraries_and_media_types_are_not_missing(shop):
    shop.write({"local.toml": ""})
    tasks = [
        "Change MAX_RETRIES to 5",
        "Change HeaderValue to allow int",
        "Replace OrderedDict in send_file with a dict",
        "Make send_file accept a PathLike or an io.BytesIO",
        "Fix ZeroDivisionError in send_file for an empty file",
        "Make send_file return application/pdf for reports",
        "Fix application/ld+json and/or text/html detection in send_file",
        "Change max_age in send_file to 60",
        "Replace os.path.join with `pathlib.Path` in helpers.py",
        "Use `left_pad` from `stringtools.pad` in views.py",
        "Fix /api/users returning 500 on PostgreSQL",
        "Change the port in local.toml to 8080",
        "Remove the trailing spaces in src/shop/forms",
        "Create src/shop/mail.py with a send_mail() that retries 3 times",
    ]
    assert {task: found for task in tasks if "absent" in (found := statuses(checked(shop, task))).values()} == {}
    assert asked(shop, tasks) == []


def test_unrelated_namesakes_ask_which(shop):
    assert questions(checked(shop, "Change `validate` to reject empty strings")) == [
        "`validate` is in both src/shop/auth/token.py and src/shop/forms/base.py: which?"
    ]
    assert "which?" in questions(checked(shop, "Remove the blank lines in utils.py"))[0]


@pytest.mark.parametrize(
    ("task", "expected"),
    [
        ("Change validate in token.py to reject empty strings", ["auth/token.py:validate"]),
        ("Change `validate` in src/shop/forms to reject empty strings", ["forms/base.py:validate"]),
        ("Change `validate` to reject empty forms", ["forms/base.py:validate"]),
        ("Change both `validate` to reject None", ["auth/token.py:validate", "forms/base.py:validate"]),
        ("Make shop.send_file return 304", ["helpers.py:send_file"]),
        ("Make app.close() return 1", ["app.py:App.close"]),
        ("Make `flush` in LineDecoder return 1", ["forms/base.py:LineDecoder.flush"]),
        ("Add a docstring to shop.auth.token", ["auth/token.py"]),
        ("Return early at helpers.py:8", ["helpers.py:send_file"]),
        ("Make send_file take a LoggerConfig", ["helpers.py:send_file"]),
        ('It crashes on start\n  File "/opt/site-packages/shop/views.py", line 3, in home', ["views.py:home"]),
    ],
)
def test_the_rest_of_the_task_settles_the_target(shop, task, expected):
    result = checked(shop, task)
    assert (targets(result), questions(result)) == (expected, [])


def test_a_library_call_is_not_matched_by_its_bare_name(shop):
    result = checked(shop, "Call requests.redirect() on status 303")
    assert statuses(result) == {"requests.redirect": "external"}
    assert result.targets_are_guessed


def test_a_path_may_be_typed_from_a_subfolder_or_in_full(shop):
    for typed in ("utils.py", "./utils.py", "../auth/utils.py", f"{shop.root}/src/shop/auth/utils.py"):
        assert targets(checked(shop, f"Remove the blank lines in {typed}", "src/shop/auth")) == ["auth/utils.py"]


def test_a_path_with_a_space_is_found_even_unquoted(shop):
    shop.write({"my docs/read me.md": ""})
    for typed in ("my docs/read me.md", "`my docs/read me.md`", '"my docs/read me.md"'):
        assert targets(checked(shop, f"Fix the typo in {typed}")) == ["my docs/read me.md"]


def test_a_long_report_may_name_its_author_s_own_code(shop):
    report = "my_view() fails when send_file is given a folder. " + "I expected a clear message about the folder. " * 9
    result = checked(shop, report)
    assert (targets(result), questions(result)) == (["helpers.py:send_file"], [])


def test_the_ask_threshold_is_a_setting(shop):
    shop.write({".forge/forge.config.json": '{"defaults": {"askThreshold": 0}}'})
    assert asked(shop, ["make the auth better", "Rewrite frobnicate()"]) == []
    shop.write({".forge/forge.config.json": '{"defaults": {"askThreshold": 0.9}}'})
    assert asked(shop, ["Fix the typo in README.md", "yes"]) == ["Fix the typo in README.md"]


def test_the_text_names_what_was_found(shop):
    out = shop.forge("preflight", "add SkipQueryString to LoggerConfig").out
    assert "proceed: yes" in out
    assert "  - SkipQueryString: new\n  - LoggerConfig: src/shop/logger.py" in out


@pytest.mark.parametrize(
    ("files", "task", "target"),
    [
        (
            {"a.py": "class Base:\n    def main(self): ...\nclass Mid(Base): ...\nclass Group(Mid): ...\n"},
            "Make Group.main return the exit code",
            "a.py:Base.main",
        ),
        (
            {"a.go": "package a\ntype Context struct{}\nfunc (c *Context) JSON() {}\n"},
            "Make c.JSON escape slashes",
            "a.go:Context.JSON",
        ),
        ({"a.php": "<?php\nnamespace Shop;\nclass Cart {}\n"}, "Make Shop\\Cart hold 5 items", "a.php:Cart"),
        ({"a.rb": "class Link\n  def ssl?\n  end\nend\n"}, "Make Link#ssl? return true for wss", "a.rb:Link.ssl?"),
    ],
)
def test_a_name_is_found_as_its_language_spells_it(project, files, task, target):
    project.commit(files)
    result = checked(project, task)
    assert (result.verdict.should_ask, list(statuses(result).values()), targets(result)) == (
        False,
        ["defined"],
        [target],
    )
