"""Which examples each fold of a cross-validation holds out."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from frmc_core.errors import FrmcError
from frmc_core.identity.places import recordings
from frmc_core.training.examples import Example, require_both_classes
from frmc_core.training.folds import assign_folds, leaders
from frmc_core.training.settings import TrainingSettings


@dataclass(frozen=True)
class Splits:
    """Each example's fold in each repeat, and what the user should know about them. No method has a say in them.

    Attributes:
        unscored: the examples that train, and are predicted with their fold, but count in no score.
    """

    fold_of: list[list[int]]
    notes: list[str] = field(default_factory=list)
    unscored: list[int] = field(default_factory=list)

    @classmethod
    def of(cls, examples: Sequence[Example], settings: TrainingSettings, fold_of: Sequence[int] | None = None) -> Self:
        """The given folds, or else folds that keep places together, numbered from 1 and on through the repeats."""
        require_both_classes(examples)
        if fold_of is not None:
            return cls([[int(fold) for fold in fold_of]] * settings.repeats)
        whole = [number for number, each in enumerate(examples) if each.mostly_labelled]
        rest = [number for number, each in enumerate(examples) if not each.mostly_labelled]
        if not rest:
            return cls._dealt(examples, settings)
        trajectories = [each.labelled_trajectory for each in examples]
        few = f"Of the {len(examples):,} trajectories, {len(rest):,} had labels on less than half of the points."
        if not whole or len(set(recordings([trajectories[number] for number in whole]))) < 2:
            splits = cls._dealt(examples, settings)
            caution = (
                "With fewer than two others, those labels are scored too. Corrections lie where a prediction was "
                "wrong, so the scores say little of whole days. Approve two trajectories for a fair test."
            )
            return cls(splits.fold_of, [*splits.notes, f"{few} {caution}"])
        splits, leader = cls._dealt([examples[number] for number in whole], settings), leaders(trajectories, whole)
        note = f"{few} Those labels train but are not scored, as corrections lie where a prediction was wrong."
        return cls([[own[at] for at in leader] for own in splits.fold_of], [*splits.notes, note], rest)

    @classmethod
    def _dealt(cls, examples: Sequence[Example], settings: TrainingSettings) -> Self:
        trajectories, shares = [each.labelled_trajectory for each in examples], [each.field_share for each in examples]
        splits = []
        for repeat in range(settings.repeats):
            folds = assign_folds(trajectories, shares, folds=settings.folds, seed=settings.seed + repeat)
            if folds.count < 2:
                raise FrmcError(folds.note)
            splits.append([1 + fold + repeat * folds.count for fold in folds.fold])
        return cls(splits, [folds.note] if folds.note else [])

    @property
    def folds(self) -> list[tuple[int, int]]:
        """The repeat, from 1, and the number of every fold. A fold's place in this list is its piece."""
        return [(repeat, fold) for repeat, fold_of in enumerate(self.fold_of, 1) for fold in sorted(set(fold_of))]

    def pieces(self, only: Collection[int] | None = None) -> list[int]:
        """The pieces of the folds with these numbers; by default all."""
        numbers = sorted({fold for _, fold in self.folds})
        if unknown := sorted(set(only or ()) - set(numbers)):
            raise FrmcError(f"No trajectory is in fold {unknown[0]}. Choose from: {', '.join(map(str, numbers))}.")
        return [piece for piece, (_, fold) in enumerate(self.folds) if not only or fold in only]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(**data)
