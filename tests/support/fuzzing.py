"""Seeded damage to well-formed input. A failure names its seed and round, so it can be run again."""

import copy

ODD_VALUES = (None, True, 0, -1, 1e308, 10**30, 0.5, "", " ", "x" * 5000, "\0", "\ud800", "{", "../..", [], [[]], {})
ODD_BYTES = (b"\0", b"\r", b"\n", b"\r\n", b'"', b"\\", b"[", b"{", b"}", b"*", b"/*", b"\xff", b"\xef\xbb\xbf", b"-1")


def mangled(rng, data, fragments=ODD_BYTES):
    """The bytes with a few stretches cut, repeated or replaced."""
    for _ in range(rng.randint(1, 3)):
        start = rng.randint(0, len(data))
        end = min(len(data), start + rng.choice((0, 0, 1, 3, 20, len(data))))
        middle = rng.choice((b"", data[start:end] * 2, rng.choice(fragments), rng.choice(fragments) * 300))
        data = data[:start] + middle + data[end:]
    return data


def twisted(rng, value):
    """The JSON value with one of its parts dropped, or replaced by a value of another kind."""
    root = [copy.deepcopy(value)]
    container, key = rng.choice(list(_slots(root)))
    if container is not root and rng.random() < 0.15:
        del container[key]
    else:
        container[key] = rng.choice(ODD_VALUES)
    return root[0]


def _slots(container):
    for key in container if isinstance(container, dict) else range(len(container)):
        yield container, key
        if isinstance(container[key], dict | list):
            yield from _slots(container[key])
