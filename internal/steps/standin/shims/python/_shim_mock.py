"""A value that allows nearly anything, and ends any loop that depends on it."""
import dis
import itertools
import sys
import types

from _shim_deliver import deliver

MAX_TRUTHS = 1000
truths = itertools.count()
errors = {}


def member(name, to=None):
    if name == "__name__":
        return "sample"
    if name.startswith("__"):
        raise AttributeError(name)
    if name.endswith(("Error", "Exception", "Warning")):
        return errors.setdefault(name, type(name, (Exception,), {}))
    return Mock(_method=name, _to=to)


class Anything:
    # The name by which it was reached, and the address that it or its makers were given.
    _method, _to = "", None

    def __init__(self, *args, **kwargs):
        vars(self).update(kwargs)

    def __init_subclass__(cls, **kwargs):
        pass

    def __getattr__(self, name):
        return member(name, self._to)

    def __call__(self, *args, **kwargs):
        decorates = len(args) == 1 and not kwargs and isinstance(args[0], (types.FunctionType, type))
        if not decorates:
            return Mock(_to=deliver(self._method, args, kwargs, self._to))
        if isinstance(args[0], types.FunctionType):
            args[0].command = args[0].group = args[0].add_command = Mock()
        return args[0]

    def __mro_entries__(self, bases):
        return (type("Base", (Anything,), {}),)

    def __bool__(self):
        return next(truths) < MAX_TRUTHS

    def __iter__(self):
        caller = sys._getframe(1)
        operation, count = caller.f_code.co_code[caller.f_lasti : caller.f_lasti + 2]
        if dis.opname[operation] != "UNPACK_SEQUENCE":
            count = 2 if next(truths) < MAX_TRUTHS else 0
        return iter([Mock() for _ in range(count)])

    def __format__(self, spec):
        return "sample"

    def __await__(self):
        yield from ()
        return self

    async def __aenter__(self):
        return self

    async def __aexit__(self, *args):
        return False

    async def __aiter__(self):
        yield Mock()


class Mock(Anything, str):
    """Is a string too, so that it can be written, joined and serialised."""

    def __new__(cls, *args, **kwargs):
        return str.__new__(cls, "sample")


def answer(names, result):
    for name in names.split():
        setattr(Anything, f"__{name}__", lambda self, *args: result())


OPERATORS = "add sub mul truediv floordiv mod pow matmul and or xor lshift rshift"
Anything.__enter__ = Anything.__getitem__ = lambda self, *args: Mock(_to=self._to)
answer(OPERATORS + " neg pos abs invert round", Mock)
answer(" ".join("r" + name for name in OPERATORS.split()), Mock)
answer("lt le gt ge contains exit instancecheck subclasscheck setitem delitem", lambda: False)
answer("str repr fspath", lambda: "sample")
answer("int index len", lambda: 2)
answer("float", lambda: 2.0)
for method in dir(str):
    if not method.startswith("_"):
        setattr(Mock, method, Mock())
Mock.encode = lambda self, *args, **kwargs: b"sample" if not args or args[0] == "utf-8" else Mock()
