"""The label editor: its Streamlit components, its routes, and in ``frontend`` the source of its scripts."""

from frmc_app.widgets.editor.component import courier, label_editor, tile_check, warn_of_waiting_edits
from frmc_app.widgets.editor.routes import ROUTES

__all__ = ["ROUTES", "courier", "label_editor", "tile_check", "warn_of_waiting_edits"]
