"""A field for a number, which is taken exactly as it was typed or not at all.

`st.number_input` drops a decimal comma, cuts 2.7 to 2, and goes on with the old value when the new one is out of range.
"""

import re
from typing import Literal, TypeVar

import streamlit as st

Number = TypeVar("Number", int, float)

# A comma in a whole number may mean either decimals or thousands, so none is taken.
_WHOLE = re.compile(r"[-+]?[0-9]{1,18}")
_DECIMAL = re.compile(r"[-+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+]?[0-9]+)?")


def number_in(typed: str, kind: type[Number]) -> Number | None:
    """The number that was typed, with a decimal point or comma; None for anything else."""
    typed = typed.strip()
    return kind(typed.replace(",", ".")) if (_WHOLE if kind is int else _DECIMAL).fullmatch(typed) else None


def number_field(
    label: str,
    value: Number,
    low: Number,
    high: Number,
    *,
    key: str | None = None,
    help: str | None = None,
    width: int | Literal["stretch"] = "stretch",
) -> Number | None:
    """The number in the field, whole if `value` is. None, with the cause below the field, for anything else."""
    whole = isinstance(value, int)
    with st.container(width=width, gap="xxsmall"):
        number = number_in(st.text_input(label, f"{value:.12g}", key=key, help=help), type(value))
        if number is not None and low <= number <= high:
            return number
        st.markdown(f":red[:small[Type a {'whole ' * whole}number from {low:.12g} to {high:.12g}.]]")
    return None
