"""The libraries that map classes to database tables, and where a project keeps its migrations and its schema."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

from foreknow.base import paths
from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.findings import zones

SCHEMA_DUMPS = ("schema.rb", "structure.sql")
SCHEMA_FILES = (*SCHEMA_DUMPS, "schema.sql", "schema.prisma")


class Mapper(NamedTuple):
    """One library that maps classes to tables."""

    suffixes: tuple[str, ...]
    mark: str  # a file of models has this text
    column: str  # a line that declares a column matches this
    fix: str


DJANGO = Mapper(
    (".py",),
    "django",
    r"\w+(?::[^=]+)? = (?!forms\.|serializers\.)[\w.]*(?:Field|ForeignKey)\("
    r"|(?:unique_together|indexes|constraints|ordering|db_table) =",
    "python manage.py makemigrations {app}",
)
# Any class may be an entity, which only the snapshot of the model tells.
ENTITY = Mapper(
    (".cs",),
    "get; set;",
    r"public (?!virtual|static|I?(?:List|Collection|DbSet)<).*\{ get; set; \}",
    "dotnet ef migrations add",
)
MAPPERS = (
    DJANGO,
    Mapper((".py",), "Column(", r"\w+(?::[^=]+)? = [\w.]*Column\(", "alembic revision --autogenerate"),
    Mapper(
        (".py",),
        "mapped_column(",
        r"\w+: .*Mapped\[(?!.*relationship).*(?:mapped_column\(|\]$)",
        "alembic revision --autogenerate",
    ),
    Mapper((".py",), "table=True", r"\w+: (?!.*Relationship)", "alembic revision --autogenerate"),
    Mapper(
        (".prisma",),
        "model ",
        r"model |@@(?:index|unique|id)|\w+ +(?:String|Int|BigInt|Boolean|DateTime|Float|Decimal|Json|Bytes)\b|[A-Z_]+$",
        "npx prisma migrate dev",
    ),
    Mapper((".ts", ".js"), "drizzle-orm", r"""\w+: \w+\((?:["']|\))""", "npx drizzle-kit generate"),
    Mapper((".ts",), "typeorm", r"@\w*Column\(", "npx typeorm migration:generate"),
    Mapper((".ts", ".js"), "DataTypes.", r"\w+: (?:\{.*)?DataTypes\.", "npx sequelize-cli migration:generate"),
    Mapper((".php",), "ORM\\", r"#\[ORM\\(?:Join)?Column", "php bin/console doctrine:migrations:diff"),
    Mapper(
        (".java", ".kt"),
        "@Entity",
        r"@(?:Join)?Column\b|private (?!static|final|transient)[\w.]+ \w+;",
        "Add a migration there.",
    ),
    Mapper((".cs",), "DbSet<", r"public .*DbSet<", "dotnet ef migrations add"),
    ENTITY,
    Mapper((".ex",), "Ecto.Schema", r"(?:field|belongs_to)[ (]:(?!.*virtual)", "mix ecto.gen.migration"),
    Mapper((".go",), 'gorm:"', r'\w+ .*gorm:"(?!-)', "Add a migration there."),
)
# Folders that lead to migrations, and are no module of their own.
_ON_THE_WAY = zones.MIGRATION_FOLDERS | {"alembic", "database", "db", "main", "prisma", "resources", "src", "versions"}


def mapper_of(path: str, text: str) -> Mapper | None:
    """The library whose models a file may hold."""
    return next((mapper for mapper in MAPPERS if path.endswith(mapper.suffixes) and mapper.mark in text), None)


def declares_a_column(mapper: Mapper, lines: Iterable[str]) -> bool:
    return any(re.match(mapper.column, line.strip()[:300]) for line in lines)


def migrations_folder(files: Collection[str], model: str, mapper: Mapper | None) -> str:
    """The folder of migrations nearest to a model, with a `/` at its end; empty if the project keeps none."""
    if mapper is DJANGO:
        homes = (paths.join(folder, "migrations") for folder in paths.ancestors(model)[:2])
        return next((f"{home}/" for home in homes if f"{home}/__init__.py" in files), "")
    suffixes = (*(mapper.suffixes if mapper else [f".{paths.suffix(model)}"]), ".sql", ".xml")
    steps = [path for path in files if path.endswith(suffixes) and zones.is_migration(path)]
    folders = Counter(folder_of_step(path) for path in steps if "test" not in path.lower() or "test" in model.lower())
    return max(sorted(folders), key=lambda folder: (_nearness(folder, model), folders[folder]), default="")


def _nearness(folder: str, model: str) -> int:
    """The leading folders that both paths have, less those that put the migrations in a plug-in or another module."""
    shared = paths.shared_depth(folder, model)
    return shared - sum(name not in _ON_THE_WAY for name in folder.lower().split("/")[shared:-1])


def folder_of_step(path: str) -> str:
    """The folder, with a `/` at its end, in which the next migration after this one belongs."""
    return re.sub(r"(?:/\d[^/]*|/meta)?/[^/]*$", "/", path)
