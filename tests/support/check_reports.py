"""Runs the default commit check, and reads its JSON."""


def check(project, *args, **options):
    return project.forgot("check", "--json", *args, **options)


def entry(outcome, path):
    return next(one for one in outcome.json["missing"] if one["path"] == path)


def leftovers(outcome):
    return {
        (one["path"], fact["line"])
        for one in outcome.json["missing"]
        for fact in one["evidence"]
        if fact["kind"] == "leftover"
    }


def replace(project, old, new, *paths):
    return project.stage({path: (project.root / path).read_text().replace(old, new) for path in paths})
