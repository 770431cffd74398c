"""The offer to check stored labels that came from a vague column."""

import streamlit as st

from db.store import Store
from frmc_app.identity import current_author
from frmc_app.widgets.text import counted, plain
from frmc_app.workflows import doubted_labels


def offer_check(store: Store) -> None:
    # Looking takes a while in a large library, and no new file is ever among these.
    if st.session_state.get("labels-checked"):
        return
    upload_ids = doubted_labels.unchecked(store)
    st.session_state["labels-checked"] = not upload_ids
    if not upload_ids:
        return
    with (place := st.empty()).container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"The labels of {counted(len(upload_ids), 'file')} in the library come from a column such as *type* or "
            "*mode*, which may mean something else. Corrected and approved labels stay as they are.",
            width="stretch",
        )
        if not st.button("Check them against the drive"):
            return
    lost: list[str] = []
    for done, upload_id in enumerate(upload_ids):
        place.progress(done / len(upload_ids), "Checking the labels")
        lost += doubted_labels.check(store, upload_id, current_author())
    if lost:
        place.warning(
            f"The column did not fit the drive, and is no longer used, in {plain(', '.join(lost))}. "
            "If it does hold labels, take them again under **More → How it was read** in the library."
        )
    else:
        place.success("All of these labels fit the drive.")
