"""One suspected label error on the Label check page, before and after its verdict."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, Self
from uuid import uuid4

import streamlit as st

from db.store import Store, StoreError
from frmc_app.access import Denied, Role, may
from frmc_app.identity import current_author
from frmc_app.widgets.sketch import SKETCH_PX, suspect_sketch
from frmc_app.widgets.text import counted, plain
from frmc_app.workflows import suspects
from frmc_app.workflows.suspects import Suspect
from frmc_core.errors import FrmcError
from frmc_core.trajectory import LABEL_NAMES

Verdict = Literal["open", "accepted", "kept"]

_BUTTON_PX = 110
_VERDICT_PX = 235


@dataclass
class SuspectCard:
    """A suspect as this tab was shown it.

    Attributes:
        listed_as: its verdict when the list was made.
        refusal: why the last click changed nothing.
        token: in the keys of its buttons, and new after each click, so that a click counts once and for what it saw.
    """

    suspect: Suspect
    sketch: str
    listed_as: Verdict
    verdict: Verdict
    refusal: str = ""
    token: str = field(default_factory=lambda: uuid4().hex)

    @classmethod
    def of(cls, store: Store, suspect: Suspect, kept: bool) -> Self:
        verdict: Verdict = "kept" if kept else "open"
        return cls(suspect, suspect_sketch(store, suspect), verdict, verdict)


def show_card(store: Store, card: SuspectCard) -> None:
    suspect, stretch = card.suspect, card.suspect.stretch
    proposed, present = LABEL_NAMES[stretch.label], LABEL_NAMES[1 - stretch.label]

    def button(label: str, verdict: Verdict, **looks: Any) -> None:
        click = partial(_decide, store, card, card.token, verdict)
        st.button(label, key=f"{verdict}-{card.token}", on_click=click, **(looks or {"width": _BUTTON_PX}))

    key = f"suspect-{suspect.trajectory_id}-{stretch.start}"
    with st.container(border=True, horizontal=True, vertical_alignment="center", key=key):
        st.image(card.sketch, width=SKETCH_PX[0])
        with st.container(gap="xsmall"):
            st.write(f"{counted(suspect.points, 'point')} labelled {present}, likely **{proposed}**")
            st.caption(f"{plain(suspect.name)} · {suspect.when}")
            # Away from the verdict's buttons, where a second click would land.
            if card.verdict != card.listed_as and not card.refusal:
                button("Undo", card.listed_as, type="tertiary", icon=":material/undo:")
        place = {"trajectory": str(suspect.trajectory_id), "at": str(stretch.start)}
        st.page_link("pages/review.py", label="Look", icon=":material/map:", query_params=place)
        if not may(Role.REVIEWER):
            return
        with st.container(horizontal=True, horizontal_alignment="right", width=_VERDICT_PX):
            if card.refusal:
                st.warning(plain(card.refusal))
            elif card.verdict != card.listed_as:
                outcomes = {"accepted": f"Now {proposed}", "kept": f"Stays {present}", "open": "Listed again"}
                st.badge(outcomes[card.verdict], icon=":material/check:", color="green")
            elif card.verdict == "kept":
                button("List again", "open")
            else:
                button(f"Make {proposed}", "accepted")
                button(f"Keep {present}", "kept")


def _decide(store: Store, card: SuspectCard, token: str, verdict: Verdict) -> None:
    if token != card.token:
        return
    step: Callable[[Store, Suspect, str], Suspect] = partial(suspects.decide, accept=verdict == "accepted")
    if verdict == "open":
        step = suspects.take_back if card.verdict == "accepted" else suspects.bring_back
    try:
        card.suspect, card.verdict = step(store, card.suspect, current_author()), verdict
    except (StoreError, Denied) as error:
        st.session_state["message"] = str(error)
    except FrmcError as error:
        card.refusal = str(error)
    card.token = uuid4().hex
