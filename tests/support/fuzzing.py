"""Seeded damage to well-formed input. A failure names its seed and round, so it can be run again."""

import copy

ODD_VALUES = (None, True, 0, -1, 1e308, 10**30, 0.5, "", " ", "x" * 5000, "\0", "\ud800", "{", "../..", [], [[]], {})
ODD_BYTES = (b"\0", b"\r", b"\n", b"\r\n", b'"', b"\\", b"[", b"{", b"}", b"*", b"/*", b"\xff", b"\xef\xbb\xbf", b"-1")


def mangled(chooser, data, fragments=ODD_BYTES):
    """The bytes with a few stretches cut, repeated or replaced."""
    for _ in range(chooser.randint(1, 3)):
        start = chooser.randint(0, len(data))
        end = min(len(data), start + chooser.choice((0, 0, 1, 3, 20, len(data))))
        middle = chooser.choice((b"", data[start:end] * 2, chooser.choice(fragments), chooser.choice(fragments) * 300))
        data = data[:start] + middle + data[end:]
    return data


def twisted(chooser, value):
    """The JSON value with one of its parts dropped, or replaced by a value of another kind."""
    whole = [copy.deepcopy(value)]
    holder, key = chooser.choice(list(_places(whole)))
    if holder is not whole and chooser.random() < 0.15:
        del holder[key]
    else:
        holder[key] = chooser.choice(ODD_VALUES)
    return whole[0]


def _places(holder):
    for key in holder if isinstance(holder, dict) else range(len(holder)):
        yield holder, key
        if isinstance(holder[key], dict | list):
            yield from _places(holder[key])
