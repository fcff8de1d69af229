"""English word lists for parsing tasks. A word that is not listed counts as a detail of the task."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Verbs, by what they say of the name that follows.
CREATING = _words("add create introduce implement define write expose generate declare provide append insert")
MOVING = _words("rename move extract split copy replace merge swap migrate port convert")
TAKING = _words("remove delete drop move extract")
# Verbs that need only an object to define the outcome.
DEFINITE = _words(
    """remove delete drop rename move extract inline revert bump deprecate undeprecate document export sort format
    reformat pin unpin enable disable uncomment annotate replace upgrade downgrade translate"""
)
# Verbs that give a direction but no outcome.
OPEN_ENDED = _words(
    """refactor improve optimize optimise clean cleanup tidy polish enhance modernize modernise simplify streamline
    rework revamp overhaul redesign rewrite restructure reorganize reorganise harden tweak tune speed revisit
    strengthen refine beautify rethink tighten"""
)
_CHANGING = _words("fix change update make modify edit adjust patch correct repair extend alter let debug finish")
EDITING = _CHANGING | MOVING | OPEN_ENDED | DEFINITE - {"upgrade", "downgrade", "pin", "bump", "enable", "format"}
VERBS = CREATING | EDITING | DEFINITE

VAGUE = OPEN_ENDED | _words(
    """better nicer cleaner faster quicker simpler safer prettier smarter easier nice good great best properly
    correctly appropriately appropriate proper robust scalable maintainable readable reliable efficient elegant
    modern professional intuitive friendly secure stable performant idiomatic consistent flexible modular usable
    resilient testable production-ready user-friendly slow sluggish messy ugly weird clunky hacky janky confusing
    somehow whatever stuff improvements improvement improved improving optimizations optimization refactoring
    enhancements sort-out cruft love flaky complexity mess smell smells bloated awkward fragile brittle pop shine"""
)
# Objects of "fix" for which a tool defines the outcome.
CHECKED = _words("lint linter linting build ci test tests typo typos warning warnings formatting conflict conflicts")
# Kinds of bug, and idioms. Even after "the", these are not parts of a program.
INTANGIBLE = _words(
    """crash crashes hang hangs leak leaks deadlock race regression typo typos panic segfault overflow failure
    failures failing mistake spelling grammar wording indentation whitespace lines imports comments meantime background
    morning end manner fashion direction event absence presence middle same following"""
)
# Words that refer to earlier messages, which are not available.
FOLLOWING_UP = _words("still same again")
# Words so general that they could be in any task.
BROAD = _words(
    """thing things something anything everything code codebase project repo repository app application system
    program software bug bugs issue issues problem problems error errors broken wrong work works working right
    feature features functionality part parts area layer logic handling handle performance quality security
    structure architecture design experience overall general generally bit little lot lots few various edge case
    cases practices practice debt tech technical support user users page module modules file files function
    functions method methods class classes component components look looks feel feels seem seems need needs want
    wants use get go take deal help ready done new old existing current whole entire stop keep way ensure sure
    needed necessary possible missing remaining important usual changes up out off around kind rid reduce flow
    future quick small"""
)
GRAMMAR = _words(
    """a an the this that these those it its it's i i'd i'm we you our your my me us they them their is are was
    were be been being am do does did don't doesn't isn't not no has have had can could would should will shall may
    might must of in on at to for from by with without into onto as so and or but if then than when while where
    which what who how why there here some any all each every both more less most much very too also just only
    really please now again about over under inside within through like let's lets else other such etc"""
)
# Words that are common in all bug reports and change requests.
REPORTING = _words(
    """fix fixes fixed bug issue problem expected expect actual behavior behaviour reproduce steps describe
    description following example instead currently seems think believe thanks please works work working get gets
    got see using use used want wanted make makes however even still able something happens happen tried try trying
    don doesn isn didn won ve ll traceback recent last stdin self py"""
)
# Words that introduce a method, which explains an earlier vague word.
MEANS = _words("to by so using into instead via with until because when")
# The commonest small words of other languages in the Latin script, none of which is English.
FOREIGN = _words(
    """der das den dem ein eine einen und nicht mit von soll bitte ist im bei beim wenn auf zu le les une dans pour
    avec est pas sur du au ce qui que de la el los las una del en por para con se su y ao uma na em ou il di della
    che gli nel het een van niet voor och att som ett nie jest dla przy bir ve bu yang dan untuk ini"""
)

# Words between a verb or a preposition and the name that it governs.
DESCRIPTORS = _words(
    """the a an this that our my its existing old current unused deprecated private public function method class
    file module helper constant variable type struct interface enum trait component hook fixture test folder
    directory package field property attribute option parameter argument flag up"""
)
PLACES = _words("in inside within")
PREPOSITIONS = PLACES | _words("to of from into on onto at under for with by as via using like instead when if that so")

POLITE = _words("please ok okay thanks thank great nice cool perfect now then next also and so well alright hi hey")
ANSWERS = _words("yes yeah yep yup y no nope n sure continue proceed lgtm agreed approved exactly nevermind")
REPLIES = ANSWERS | _words(
    """go correct right stop wait cancel undo retry again resume skip done never sounds looks option both neither
    either first second third last former latter carry keep"""
)
COMMANDS = _words(
    """run rerun commit push pull rebase squash stash checkout install deploy publish show list print explain
    describe summarize summarise tell read open find search grep look check review inspect compare count lint start
    restart try git npm pnpm yarn pip pytest cargo ls cat cd diff status plan investigate test"""
)
# Commands that may as well say what the program should do. One of DOING needs one of OCCASIONS for that.
SHOWING = _words("show list print count check")
DOING = _words("run rerun open read search find compare start restart try push pull commit publish install")
OCCASIONS = _words(
    """when whenever unless instead automatically lazily periodically startup page screen dialog modal sidebar toolbar
    navbar menu tab footer dashboard tooltip saving submitting sending loading environment case-insensitively"""
)
ORDER = _words("first last only alphabetically too per")
ADDRESSING = _words("me us out if whether what how where why which who for through again it")
SPEAKERS = _words("you your you're you've yourself i i'm i've my we we've our")
# What a command to the agent is about.
WORKSPACE = _words(
    """diff diffs status test tests suite file files change changes branch branches commit commits pr logs output code
    codebase repo repository usages uses callers references definition definitions implementation todo todos build
    lint linter formatter ci coverage dependencies functions methods classes lines readme docs script app plan summary
    contents everything"""
)
ASKING = _words("what what's why how where which who when is are does did do can could should would will was has")

# Files at the root of a project, which people name with no suffix and in any case.
WELL_KNOWN_FILES = _words("readme changelog makefile dockerfile gemfile rakefile justfile gitignore codeowners")
ABOUT_PROSE = _words("doc docs documentation document changelog readme guide notes typo typos spelling wording")
ABOUT_TESTS = _words("test tests testing spec specs coverage fixture fixtures flaky")
ABOUT_SETUP = _words("ci bump release dependency dependencies deps workflow build chore upgrade pin lint")
NOT_THE_PRODUCT = ABOUT_PROSE | ABOUT_TESTS | _words("comment comments docstring docstrings")

# Words that tell the kind of an edit.
BREAKING = _words("rename remove delete drop move inline signature")
RESIGNING = _words("add remove delete drop rename change make require swap reorder take accept give pass")
PARAMETERS = _words("parameter parameters param params argument arguments arg args signature")
FAULTS = _words(
    """fix fixes bug bugs crash crashes fails failing broken wrong wrongly incorrect incorrectly regression hangs leak
    leaks panics doesn't isn't"""
)
FIELDS = _words("field fields column columns attribute attributes property properties")
# What the case of an enum may be called.
CASES = _words("action event kind level mode permission reason role state status type")
# What a name may be called. Of these, SHARED_KEYS mean the same thing in every file.
SHARED_KEYS = FIELDS | _words("setting settings option options flag flags key keys env environment endpoint route")
NAMED_THINGS = SHARED_KEYS | _words(
    """classes var config configuration table model event command case value
    status state kind role mode variant member macro alias legacy obsolete cli api dependency library gem crate"""
)
FEATURES = _words("integration provider backend plugin feature support adapter driver notifier service theme channel")
# Kinds of plug-in too, but only beside a proper name: "the Twilio agent", and not "the user agent".
PLUG_INS = _words(
    """agent auth authentication command connector engine extension gateway login protocol rule source sso strategy
    transport webhook"""
)
LOCALES = _words("locale translation language lang i18n")
ENDS_AN_OBJECT = PREPOSITIONS | _words("because since which where across throughout called named after before then")

MEDIA_TYPES = _words("application audio font image message model multipart text video")
# Names of products that are spelt like code.
PRODUCTS = _words(
    """javascript typescript coffeescript github gitlab bitbucket postgresql mysql mongodb sqlite mariadb dynamodb
    graphql openapi oauth oauth2 websocket websockets webassembly powershell macos ios ipados freebsd openbsd iphone
    ipad youtube linkedin paypal openai openssl pypi cpython pypy numpy scipy pytorch tensorflow jquery grpc ipv4
    ipv6 x86_64 node.js vue.js next.js nuxt.js react.js express.js three.js d3.js chart.js asp.net socket.io"""
)
FILE_SUFFIXES = _words(
    """py pyi js jsx mjs cjs ts tsx mts cts vue svelte go rs java kt kts cs c h cc cpp cxx hh hpp rb rake php swift
    scala sh bash ps1 bat sql proto html htm css scss less md mdx rst txt adoc json jsonc yaml yml toml ini cfg conf
    xml gradle csproj lock mod csv tsv svg png jpg ipynb tf cmake"""
)
APPROVAL = POLITE | _words(
    """that that's this it it's is was looks sounds seems works worked working good fine better much very all job work
    done excellent awesome brilliant lovely you to me a lot yes yeah yep sure lgtm ship"""
)
