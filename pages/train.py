"""Train: one click to retrain or to compare methods, and the choice of which model predicts."""

import streamlit as st

from frmc_app.home import current_store
from frmc_app.widgets import doubted_labels, forms, frame, quality, versions
from frmc_app.widgets import training as widgets
from frmc_app.workflows import library, scoring, training

store = current_store()
shelf = scoring.shelf(store)

st.title("Train", anchor=False)
if not (shelf.versions or shelf.uploaded) and library.is_empty(store):
    frame.stop_as_empty(
        store,
        "Retraining makes a new model for your machines and fields, from the labels that you approved, corrected or "
        "uploaded.",
    )

doubted_labels.offer_check(store)
points, ratings = forms.linked_tabs("Field and road", "Quality")
if ratings.open:
    with ratings:
        quality.retraining(store)
else:
    work, models = points.columns([6, 5], gap="large")
    with work:
        status = training.status(store)
        if status is not None and status.open:
            widgets.live_progress(store, status.job_id)
        else:
            widgets.launcher(store)
            if status is not None:
                versions.show_outcome(status, shelf)
    with models:
        versions.version_list(store, shelf)
