"""Cross-validation by whole trajectory, and the final fit on everything, each in one call."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, replace

from frmc_core.cleaning import Thresholds
from frmc_core.models import Model
from frmc_core.training.examples import Example
from frmc_core.training.results import Evaluation, Progress
from frmc_core.training.run import OnProgress, Retrained, Run, between
from frmc_core.training.settings import TrainingSettings
from frmc_core.training.splits import Splits

__all__ = ["Evaluation", "Example", "Progress", "Retrained", "Run", "Splits", "cross_validate", "fit_all", "retrain"]


def cross_validate(
    examples: Sequence[Example],
    method: str,
    settings: TrainingSettings,
    *,
    fold_of: Sequence[int] | None = None,
    only: Collection[int] | None = None,
    on_progress: OnProgress | None = None,
) -> Evaluation:
    """Predict each example with a model that has never seen it, not even through the weights that it started from.

    Args:
        fold_of: each example's fold. By default `settings.folds` folds that keep places together, numbered from 1
            and on through the repeats.
        only: the folds to run; by default all.
        on_progress: called a few times a second, fold by fold. An exception from it cancels the run.
    """
    run = Run(examples, settings, Splits.of(examples, settings, fold_of))
    return run.evaluate(method, run.fit_folds(method, run.splits.pieces(only), on_progress))


def retrain(
    examples: Sequence[Example],
    method: str,
    settings: TrainingSettings,
    *,
    active: Model | None = None,
    thresholds: Thresholds | None = None,
    on_progress: OnProgress | None = None,
) -> Retrained:
    """Cross-validate, then fit on all examples: see `Run.finish`."""
    run = Run(examples, settings, Splits.of(examples, settings))
    pieces = run.splits.pieces()
    tested = len(pieces) / (len(pieces) + 1)
    fits = run.fit_folds(method, pieces, between(on_progress, 0, tested))
    return run.finish(method, fits, active=active, thresholds=thresholds, on_progress=between(on_progress, tested, 1))


def fit_all(
    examples: Sequence[Example],
    method: str,
    settings: TrainingSettings,
    *,
    base: Model | None = None,
    thresholds: Thresholds | None = None,
    credit: str = "",
    on_progress: OnProgress | None = None,
) -> Model:
    """Fit on all examples for the whole schedule, with no test.

    `base` is a network of the same method to fine-tune in the shipped one's place. `thresholds` and `credit` go on the
    card.
    """
    return credited(Run(examples, settings, Splits([]), base).fit_final(method, (), on_progress), credit, thresholds)


def credited(model: Model, credit: str, thresholds: Thresholds | None) -> Model:
    """The model with whose labels it learned from, and how they were cleaned, on its card."""
    credit = f"{model.card.credit} {credit}".strip()
    return replace(model, card=replace(model.card, credit=credit, cleaning=asdict(thresholds) if thresholds else {}))
