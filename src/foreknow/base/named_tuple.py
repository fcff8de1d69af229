"""`NamedTuple`, as in `typing`, but about ten times quicker to define.

The standard one compiles source code for each class, which for our ninety records is a tenth of a whole command. Most
of them are built only a few times, so here a class gets the standard, faster methods only once it is used a lot.
"""

from collections import namedtuple
from itertools import count
from typing import TYPE_CHECKING, Any

__all__ = ["NamedTuple"]

_USES_BEFORE_COMPILING = 50
_MOST_FIELDS = 32

if TYPE_CHECKING:
    from typing import NamedTuple  # noqa: TID251
else:
    # A field's getter knows only its position, so those of one wide standard class serve every record.
    _WIDE = namedtuple("_WIDE", [f"field{index}" for index in range(_MOST_FIELDS)])

    class _RecordType(type):
        def __new__(metaclass, name: str, bases: tuple[type, ...], body: dict[str, Any]) -> type:
            record = super().__new__(metaclass, name, bases, {**body, "__slots__": ()})
            if fields := tuple(record.__annotations__):
                record._fields = record.__match_args__ = fields
                record._field_defaults = {field: body[field] for field in fields if field in body}
                record._uses = count()
                for index, field in enumerate(fields):
                    setattr(record, field, getattr(_WIDE, f"field{index}"))
            return record

    class NamedTuple(tuple, metaclass=_RecordType):
        def __new__(cls, /, *values: Any, **named: Any) -> Any:
            given = dict(zip(cls._fields, values, strict=False)) | named
            row = cls._field_defaults | given
            fits = len(given) == len(values) + len(named) and row.keys() == set(cls._fields)
            if fits and next(cls._uses) < _USES_BEFORE_COMPILING:
                return tuple.__new__(cls, map(row.get, cls._fields))
            cls._compile()  # which also gives the usual error for wrong arguments
            return cls(*values, **named)

        @classmethod
        def _compile(cls) -> None:
            standard = namedtuple(cls.__name__, cls._fields, defaults=cls._field_defaults.values())
            for name in ("__new__", "_make", "_replace"):
                setattr(cls, name, vars(standard)[name])

        @classmethod
        def _make(cls, values: Any) -> Any:
            return cls(*values)

        def _replace(self, /, **changes: Any) -> Any:
            return type(self)(**self._asdict() | changes)

        def _asdict(self) -> dict[str, Any]:
            return dict(zip(self._fields, self, strict=True))

        def __getnewargs__(self) -> tuple[Any, ...]:
            return tuple(self)

        def __repr__(self) -> str:
            return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self._asdict().items())})"
