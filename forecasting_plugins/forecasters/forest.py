"""A fitted random forest as plain arrays, so that storing and using it need no scikit-learn."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from metaheur.errors import UsageError

_BLOCK = 512  # rows, which stay in the cache while every tree reads them


@dataclass(frozen=True)
class Forest:
    """The nodes of all trees, each before its children. A leaf is its own two children."""

    inputs: int
    roots: np.ndarray
    children: np.ndarray  # (nodes, 2): the second is taken if the input is above the value
    feature: np.ndarray
    value: np.ndarray  # a threshold, or a leaf's forecast

    def __post_init__(self) -> None:
        """Stored arrays may be damaged, and every walk must stay inside them and end."""
        numbers = self.roots, self.children, self.feature
        forms = [(array.dtype, array.shape) for array in (*numbers, self.value)]
        trees, nodes = max(self.roots.size, 1), max(self.value.size, 1)
        if forms != [("i4", (trees,)), ("i4", (nodes, 2)), ("i4", (nodes,)), ("f4", (nodes,))]:
            raise ValueError("a forest's arrays do not match")
        for array, stop in zip(numbers, (nodes, nodes, self.inputs), strict=True):
            if not 0 <= array.min() <= array.max() < stop:
                raise ValueError("a forest names a node or an input that it does not have")
        first, second = np.sign(self.children - np.arange(nodes)[:, None]).T
        if (first < 0).any() or (first != second).any():
            raise ValueError("a forest's trees have a loop")

    @classmethod
    def of(cls, fitted: Any) -> "Forest":
        """From a `RandomForestRegressor` with one output."""
        trees = [estimator.tree_ for estimator in fitted.estimators_]
        sizes = [tree.node_count for tree in trees]
        roots = np.cumsum([0, *sizes[:-1]])
        left, right, feature, threshold, mean = (
            np.concatenate([getattr(tree, name).ravel() for tree in trees])
            for name in ("children_left", "children_right", "feature", "threshold", "value")
        )
        is_leaf = left < 0
        children = np.array([left, right]) + roots.repeat(sizes)
        children = np.where(is_leaf, np.arange(len(left)), children).T
        # Inputs are float32, so a threshold that is rounded down divides them as before.
        below = threshold.astype(np.float32)
        below = np.where(below > threshold, np.nextafter(below, -np.inf), below)
        return cls(
            inputs=fitted.n_features_in_,
            roots=roots.astype(np.int32),
            children=children.astype(np.int32, order="C"),
            feature=np.where(is_leaf, 0, feature).astype(np.int32),
            value=np.where(is_leaf, mean, below).astype(np.float32),
        )

    def predict(self, X: np.ndarray) -> np.ndarray:
        """The mean of the trees, for rows without gaps."""
        if X.shape[1] != self.inputs:
            raise UsageError(f"the forest reads {self.inputs} inputs, not {X.shape[1]}")
        from metaheur.kernels.compiler import compile_function  # numba is slow to import

        total, scratch = np.zeros(len(X)), np.empty((2, _BLOCK), np.uint32)
        X = np.ascontiguousarray(X, np.float32)
        trees = self.roots, self.children, self.feature, self.value
        compile_function(_add_leaves)(*trees, X, total, *scratch)
        return total / len(self.roots)


def _add_leaves(
    roots: np.ndarray,
    children: np.ndarray,
    feature: np.ndarray,
    value: np.ndarray,
    X: np.ndarray,
    total: np.ndarray,
    nodes: np.ndarray,
    rows: np.ndarray,
) -> None:
    """Rows go down a tree side by side, so that the processor need not wait for any one."""
    for first in range(0, len(X), _BLOCK):
        for root in roots:
            walking = min(_BLOCK, len(X) - first)
            for i in range(walking):
                nodes[i], rows[i] = root, first + i
            while walking:
                count, walking = walking, 0
                for i in range(count):
                    node, row = nodes[i], rows[i]
                    side = np.uint8(X[row, np.uint32(feature[node])] > value[node])
                    child = np.uint32(children[node, side])
                    if child == node:
                        total[row] += value[node]
                    else:
                        nodes[walking], rows[walking] = child, row
                        walking += 1
