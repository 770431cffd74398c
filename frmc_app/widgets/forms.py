"""Tabs that a link can open."""

from collections.abc import Sequence

import streamlit as st

from frmc_app.web.streamlit_internals import Tab


def linked_tabs(*labels: str) -> Sequence[Tab]:
    """Tabs whose open one is in the address bar, so that links and reloads find it. Draw only that one."""
    key, asked = f"tabs-{labels[0]}", st.query_params.get("view")
    # Streamlit's own binding to the address bar loses the tab that a link from another page asks for.
    st.session_state[key] = asked if asked in labels else labels[0]
    return st.tabs(labels, key=key, on_change=lambda: st.query_params.update(view=st.session_state[key]))
