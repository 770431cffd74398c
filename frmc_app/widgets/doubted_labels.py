"""The offer to check stored labels that came from a vague column, on every page whose results they can spoil."""

from functools import partial

import streamlit as st

from db.store import Store
from frmc_app.access import Role, may
from frmc_app.identity import current_author
from frmc_app.widgets import frame
from frmc_app.widgets.text import plain
from frmc_app.workflows import doubted_labels
from frmc_app.workflows.batch import guarded
from frmc_core.errors import FrmcError


def offer_check(store: Store) -> None:
    # These pages redraw themselves while they catch up with a check, so its result is kept until it is dismissed.
    lost: list[str] = st.session_state.setdefault("labels-lost", [])
    if lost:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(
                f"The column did not fit the drive, and is no longer used, in {plain(', '.join(lost))}. Retrain if a "
                "model learned from it. If it does hold labels, take them again under **More → How it was read** in "
                "the library."
            )
            st.button("Dismiss", key="dismiss-labels-lost", on_click=lost.clear)
    # No new file is ever among these, so a session that has found none need not look again.
    if st.session_state.get("labels-checked"):
        return
    upload_ids = doubted_labels.unchecked(store)
    st.session_state["labels-checked"] = not upload_ids
    if not upload_ids:
        return
    with (place := st.empty()).container(horizontal=True, vertical_alignment="center"):
        asks = "" if may(Role.REVIEWER) else " Ask a reviewer to check them."
        st.warning(plain(doubted_labels.warning(len(upload_ids))) + asks, icon=":material/warning:")
        if asks or not st.button("Check them against the drive", help="Corrected and approved labels stay."):
            return
    failures = []
    for done, upload_id in enumerate(upload_ids):
        place.progress(done / len(upload_ids), "Checking the labels")
        result = guarded("A stored file", partial(doubted_labels.check, store, upload_id, current_author()))
        if isinstance(result, FrmcError):
            failures.append(plain(result))
        else:
            lost += result
    if not failures:
        frame.done("The labels were checked." if lost else "All of these labels fit the drive.")
    place.error("  \n".join(["These files could not be checked:", *failures]))
