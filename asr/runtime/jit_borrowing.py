"""Calling compiled code with arrays that it only borrows, through Numba's extension API.

Numba counts references to an array's owner at each assignment and call. An array from
`numba.carray` has no owner, and the compiler drops its counting. A borrowed one is the same.
"""

from collections.abc import Callable
from types import FunctionType
from typing import Any

from numba import TypingError, types
from numba.extending import intrinsic

_borrower: Any = None  # Each copy of `_lend` has its own.


def lending_to(borrower: Any) -> Callable[..., Any]:
    """A function to compile, which calls `borrower`. Its caller keeps the arrays alive."""
    # Not a closure, for which Numba's cache would have a new key in each process.
    return FunctionType(_lend.__code__, {**globals(), "_borrower": borrower})


def _lend(*arguments: Any) -> Any:
    return _without_arrays(_borrower(*_borrowed(arguments)))


def _borrow(_typing: Any, kind: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        value = _disowned(context, builder, kind, values[0])
        context.nrt.incref(builder, kind, value)  # Other things, such as strings, keep their count.
        return value

    return kind(kind), generate


def _disowned(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, types.Array):
        owner = context.data_model_manager[kind].get_field_position("meminfo")
        return builder.insert_value(value, value.type.elements[owner](None), owner)
    for place, member in enumerate(kind if isinstance(kind, types.BaseTuple) else ()):
        item = _disowned(context, builder, member, builder.extract_value(value, place))
        value = builder.insert_value(value, item, place)
    return value


def _refuse_arrays(typing: Any, kind: Any) -> Any:
    """A borrowed array could outlive its memory if it were returned."""
    members = [kind]
    for member in members:
        if isinstance(member.type if isinstance(member, types.Optional) else member, types.Array):
            raise TypingError(f"a bare kernel cannot return {member}; make it a plain kernel")
        members += member if isinstance(member, types.BaseTuple) else ()
    return _borrow(typing, kind)


_borrowed, _without_arrays = intrinsic(_borrow), intrinsic(_refuse_arrays)
