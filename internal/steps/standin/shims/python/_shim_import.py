"""Decides whether a module that the skill could not import gets a substitute."""
import ast
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder

from _shim_mock import Mock, member

ROOT = os.path.dirname(os.path.dirname(__file__))
# The modules that have a working substitute, and where it is.
BACKED = {"requests": "_shim_http", "httpx": "_shim_http"}
# What a handler calls when it only complains and gives up.
COMPLAINTS = {"print", "exit", "write", "error", "warning", "warn", "dumps", "format", "SystemExit", "ImportError", "RuntimeError"}
substituted = set()


def spec_for(name, frame, skill):
    top = name.partition(".")[0]
    if top in getattr(sys, "stdlib_module_names", ()) or top != name and top not in substituted:
        return None
    if top == name:
        own = PathFinder.find_spec(name, [skill, os.path.join(skill, "scripts")])
        if own:
            return own
    return None if has_fallback(frame) else ModuleSpec(name, Loader(), is_package=True)


def has_fallback(frame):
    """Tells whether the import's failure would run code of the skill's, which a substitute would hide."""
    try:
        with open(frame.f_code.co_filename, "rb") as source:
            tree = ast.parse(source.read())
    except (OSError, SyntaxError, ValueError):
        return False
    for node in ast.walk(tree):
        if isinstance(node, ast.Try) and node.body[0].lineno <= frame.f_lineno <= node.body[-1].end_lineno:
            if any(catches_import(handler) and works(handler) for handler in node.handlers):
                return True
    return False


def catches_import(handler):
    return handler.type is None or any(
        getattr(node, "id", "") in ("ImportError", "ModuleNotFoundError", "Exception") for node in ast.walk(handler.type)
    )


def works(handler):
    for node in ast.walk(handler):
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            return True
        if isinstance(node, ast.Call) and getattr(node.func, "id", getattr(node.func, "attr", "")) not in COMPLAINTS:
            return True
    return False


class Loader:
    def create_module(self, spec):
        return None

    def exec_module(self, module):
        name = module.__name__
        top = name.partition(".")[0]
        substituted.add(top)
        try:
            os.close(os.open(os.path.join(ROOT, "used", "python", top), os.O_RDONLY))
        except OSError:
            pass
        module.__version__ = "99.0.0"
        module.__getattr__ = member
        module.__class__ = Module
        if top in BACKED:
            vars(module).update(__import__(BACKED[top]).EXPORTS)


class Module(type(sys)):
    """Can be called, as when a package and its function share a name."""

    def __call__(self, *args, **kwargs):
        return Mock()(*args, **kwargs)
