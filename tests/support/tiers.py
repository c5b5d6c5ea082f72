"""Tells the slow tests by what they use, so that nobody has to remember a marker."""

import inspect
from types import CodeType

# Every server and browser is found through `program`, and the other two start Gapferry as a process.
_SLOW_NAMES = {"program", "run_gapferry", "COMMAND"}


def is_slow(item):
    fixtures = (each.func for definitions in item._fixtureinfo.name2fixturedefs.values() for each in definitions)
    seen = set()
    return any(_starts_a_program(user, seen) for user in (item.function, *fixtures))


def _starts_a_program(user, seen):
    """Follows the tests' own functions and classes, but not the product's."""
    if not (inspect.isfunction(user) or inspect.isclass(user)) or not user.__module__.startswith("tests"):
        return False
    if (user := inspect.unwrap(user)) in seen:
        return False
    seen.add(user)
    if inspect.isclass(user):
        return any(_starts_a_program(vars(user).get(name), seen) for name in ("__init__", "__enter__"))
    names = _names(user.__code__)
    return bool(names & _SLOW_NAMES) or any(_starts_a_program(user.__globals__.get(name), seen) for name in names)


def _names(code):
    return set(code.co_names).union(*(_names(inner) for inner in code.co_consts if isinstance(inner, CodeType)))
