"""Controls made from the fields of a settings dataclass."""

from collections.abc import Iterator
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any, TypeVar

import streamlit as st

from frmc_app.web.streamlit_internals import Container
from frmc_app.widgets.numbers import number_field

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Settings = TypeVar("Settings", bound="DataclassInstance")


def sliders(initial: Settings, *, key: str) -> Settings:
    """A slider for each field. Returns the settings as they now stand."""
    values: dict[str, Any] = {}
    for each in fields(initial):
        about, kind = each.metadata, int if isinstance(each.default, int) else float
        low, high, value, step = map(kind, (about["min"], about["max"], getattr(initial, each.name), about["step"]))
        values[each.name] = st.slider(
            about["label"], low, high, value, step, format="%g", help=about["help"], key=f"{key}-{each.name}"
        )
    return replace(initial, **values)


def controls(initial: Settings, *, key: str, places: Iterator[Container]) -> Settings | None:
    """One control for each field, each in the next of `places`. None while a typed number is not allowed."""
    values: dict[str, Any] = {}
    for each, place in zip(fields(initial), places, strict=False):
        about, value = each.metadata, getattr(initial, each.name)
        common: dict[str, Any] = {"label": about["label"], "help": about["help"], "key": f"{key}-{each.name}"}
        with place:
            if "choices" in about:
                choices = about["choices"]
                values[each.name] = st.selectbox(options=choices, index=choices.index(value), **common)
            elif "min" in about:
                values[each.name] = number_field(value=value, low=about["min"], high=about["max"], **common)
            else:
                values[each.name] = st.toggle(value=value, **common)
    return None if None in values.values() else replace(initial, **values)
