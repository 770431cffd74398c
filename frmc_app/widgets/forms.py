"""Controls made from the fields of a settings dataclass, and tabs that a link can open."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from itertools import repeat
from typing import TYPE_CHECKING, Any, TypeVar

import streamlit as st

from frmc_app.web.streamlit_internals import Container, Tab

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Settings = TypeVar("Settings", bound="DataclassInstance")


def controls(
    initial: Settings, *, key: str, sliders: bool = False, places: Iterator[Container] | None = None
) -> Settings:
    """One control for each field, each in the next of `places`. Returns the settings as they now stand."""
    values: dict[str, Any] = {}
    for each, place in zip(fields(initial), places or repeat(st.container()), strict=False):
        about, value = each.metadata, getattr(initial, each.name)
        common: dict[str, Any] = {"label": about["label"], "help": about["help"], "key": f"{key}-{each.name}"}
        if "choices" in about:
            values[each.name] = place.selectbox(options=about["choices"], index=about["choices"].index(value), **common)
        elif "min" in about:
            kind = int if isinstance(each.default, int) else float
            low, high, value, step = map(kind, (about["min"], about["max"], value, about["step"]))
            control: Any = place.slider if sliders else place.number_input
            values[each.name] = control(
                min_value=low,
                max_value=high,
                value=value,
                step=step,
                format="%g" if kind is float else None,
                **common,
            )
        else:
            values[each.name] = place.toggle(value=value, **common)
    return replace(initial, **values)


def linked_tabs(*labels: str) -> Sequence[Tab]:
    """Tabs whose open one is in the address bar, so that links and reloads find it. Draw only that one."""
    key, asked = f"tabs-{labels[0]}", st.query_params.get("view")
    # Streamlit's own binding to the address bar loses the tab that a link from another page asks for.
    st.session_state[key] = asked if asked in labels else labels[0]
    return st.tabs(labels, key=key, on_change=lambda: st.query_params.update(view=st.session_state[key]))
