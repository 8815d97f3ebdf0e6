"""Logistic regression over choices. In each, some options are right, and an option weighs the sum of its clues."""

from collections import defaultdict
from itertools import count

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array

from bedrock_sim.improviser.words import Clues

MIN_APPS = 3  # a clue that fewer apps show gets no weight, so that none is there for one app's sake
NOTHING = 0  # the row of the option that has no clues, and so weighs 0
Numbers = NDArray[np.float64]
Weights = dict[str, dict[str, float]]


class Choices:
    """`penalty` holds all weights near 0, and a clue that weighs less than `min_weight` is dropped."""

    def __init__(self, penalty: float, min_weight: float) -> None:
        self.penalty, self.min_weight = penalty, min_weight
        self.numbers: dict[str, int] = defaultdict(count().__next__)  # of subjects and facts
        self.rows: list[NDArray[np.int64]] = [np.zeros(0, np.int64)]
        self.row_apps = [0]
        self.options: list[tuple[int, bool]] = []  # each with its row, and whether it is right
        self.choices: list[tuple[int, int, float]] = []  # each with its number of options, its app and its importance
        self.matrix: csr_array | None = None

    def row(self, clues: Clues, app: int) -> int:
        subjects, facts = ([self.numbers[name] for name in names] for names in clues)
        self.rows.append(np.add.outer(np.array(subjects) << 32, facts).ravel())
        self.row_apps.append(app)
        return len(self.rows) - 1

    def add(self, options: list[tuple[int, bool]], app: int, importance: float) -> None:
        self.options += options
        self.choices.append((len(options), app, importance))

    def add_yes_or_no(self, clues: Clues, is_right: bool, app: int, importance: float) -> None:
        self.add([(self.row(clues, app), is_right), (NOTHING, not is_right)], app, importance)

    def build(self) -> csr_array:
        """A row for each option, and a column for each clue that enough apps show."""
        keys, columns = np.unique(np.concatenate(self.rows), return_inverse=True)
        starts = np.cumsum([0, *map(len, self.rows)])
        matrix = csr_array((np.ones(len(columns), np.float32), columns, starts))
        by_app = csr_array((np.ones(len(self.rows), np.float32), (self.row_apps, range(len(self.rows))))) @ matrix
        is_common = np.bincount(by_app.indices, minlength=len(keys)) >= MIN_APPS
        self.keys = keys[is_common]
        return matrix[:, is_common]

    def solve(self, matrix: csr_array, importances: Numbers, start: Numbers) -> Numbers:
        rows, is_right = np.array(self.options).T
        owners = np.repeat(range(len(self.choices)), [size for size, _, _ in self.choices])
        scale = 1 / np.sqrt(self.penalty + 0.01 * matrix.sum(axis=0))  # a common clue takes smaller steps

        def loss(scaled: Numbers) -> tuple[float, Numbers]:
            weights = scaled * scale
            odds = np.exp((matrix @ weights.astype(np.float32))[rows].astype(float).clip(-200, 200))
            every, right = np.bincount(owners, odds), np.bincount(owners, odds * is_right)
            gaps = importances[owners] * odds * (1 / every[owners] - is_right / right[owners])
            slopes = np.bincount(rows, gaps, len(self.rows)).astype(np.float32) @ matrix + self.penalty * weights
            return importances @ np.log(every / right) + self.penalty * weights @ weights / 2, slopes * scale

        best = minimize(loss, start / scale, jac=True, method="L-BFGS-B", options={"maxiter": 60})
        return np.asarray(best.x * scale)

    def fit(self, without: range = range(0)) -> Weights:
        """Light clues are dropped, and the rest is fitted again. The apps in `without` are not used."""
        if self.matrix is None:
            self.matrix = self.build()
        importances = np.array([importance * (app not in without) for _, app, importance in self.choices], float)
        weights = self.solve(self.matrix, importances, np.zeros(len(self.keys)))
        is_heavy = abs(weights) >= self.min_weight
        weights = self.solve(self.matrix[:, is_heavy], importances, weights[is_heavy])
        names, found = list(self.numbers), defaultdict[str, dict[str, float]](dict)
        for key, weight in zip(self.keys[is_heavy].tolist(), weights.tolist(), strict=True):
            found[names[key >> 32]][names[key % 2**32]] = round(weight, 2)
        return found
