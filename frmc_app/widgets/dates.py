"""The choice of dates, which means the same on every page."""

from typing import Any

import streamlit as st

from frmc_core.period import Period


def period_input(**options: Any) -> Period:
    """A first day alone means from that day on."""
    days: Any = st.date_input("Dates", [], "1970-01-01", "2199-12-31", format="YYYY-MM-DD", **options)
    return Period(*days)
