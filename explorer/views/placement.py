"""Where a network's nodes go: near their neighbours, spread over the picture, and never on each other."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
FULLEST = 0.5  # The share of the picture that the nodes' boxes may cover.
GAP, LONGEST_EDGE = 14, 110  # pixels
LABEL_ASPECT = 1.3  # Labels are wide, so a part is best given a rectangle of about this shape.
BEND = 0.8  # Distances grow more slowly than paths, so that a long chain curves.


def place(
    hops: Floats, boxes: Floats, size: tuple[float, float], start: Floats | None = None
) -> tuple[Floats, Floats]:
    """The centres of `boxes` (a width and a height each), and the size of a picture that holds them apart.

    `hops` are the lengths of the shortest paths. The picture is `size`, or a larger one of that shape if need be.
    With `start`, nodes stay near those places in the unit square, and nodes that have none (NaN) join them.
    """
    room = np.array(size, dtype=float)
    if not len(boxes):
        return boxes, room
    room *= max(1, np.sqrt(boxes.prod(axis=1).sum() / FULLEST / room.prod()), *(boxes.max(axis=0) / room))
    joined = None if start is None else _joined(hops == 1, start)
    parts = _parts(hops)
    while True:
        centres = _tiled(parts, hops, boxes, room) if joined is None else joined * room
        if _separate(centres, boxes, room):
            return centres, room
        room *= 1.08


def _parts(hops: Floats) -> list[NDArray[np.intp]]:
    """The nodes of each connected part, largest first."""
    firsts = np.isfinite(hops).argmax(axis=1)
    return sorted((np.flatnonzero(firsts == first) for first in np.unique(firsts)), key=len, reverse=True)


def _tiled(parts: list[NDArray[np.intp]], hops: Floats, boxes: Floats, room: Floats) -> Floats:
    """Give each part a rectangle of its own, in proportion to its labels, and lay it out in that."""
    centres = np.zeros_like(boxes)
    waiting = [(parts, np.zeros(2), room)]
    while waiting:
        parts, corner, size = waiting.pop()
        if len(parts) == 1:
            [own] = parts
            widest = np.sqrt(len(own) * size / size[::-1]) * LONGEST_EDGE
            used = np.clip(size - boxes[own] - GAP, 0, widest)
            shape = _spread(_stress(hops[np.ix_(own, own)] ** BEND, size[0] / size[1] / LABEL_ASPECT))
            centres[own] = corner + size / 2 + (shape - 0.5) * used
            continue
        areas = np.cumsum([(boxes[own] + GAP).prod(axis=1).sum() for own in parts])
        cut = int(np.abs(areas[:-1] - areas[-1] / 2).argmin())
        along = np.array([1, 0] if size[0] > LABEL_ASPECT * size[1] else [0, 1])
        first = size * along * areas[cut] / areas[-1]
        waiting += [
            (parts[: cut + 1], corner, size * (1 - along) + first),
            (parts[cut + 1 :], corner + first, size - first),
        ]
    return centres


def _joined(links: NDArray[np.bool_], start: Floats) -> Floats:
    """Put each new node in the emptiest spot on a ring around one of its neighbours."""
    points, turns = start.copy(), np.linspace(0, 2 * np.pi, 24, endpoint=False)
    ring = 0.17 * np.column_stack([np.cos(turns), np.sin(turns)])
    for node in np.flatnonzero(np.isnan(start[:, 0])):
        placed = ~np.isnan(points[:, 0])
        anchors = points[placed & links[node]]
        spots = np.clip((anchors[0] if len(anchors) else 0.5) + ring, 0.05, 0.95)
        gaps = np.linalg.norm(spots[:, None] - points[placed], axis=2).min(axis=1, initial=1)
        points[node] = spots[gaps.argmax()]
    return points


def _stress(distances: Floats, aspect: float) -> Floats:
    """Points whose distances follow the given ones (stress majorisation, from classical scaling)."""
    count = len(distances)
    if count < 3:
        return np.array([[0.0, 0.0], [1.0, 1.0]])[:count]
    centring = np.eye(count) - 1 / count
    jitter = np.random.default_rng(0)
    inner = -centring @ distances**2 @ centring / 2
    # Projecting fixed vectors avoids eigenvectors, whose signs and order differ between machines.
    points = np.linalg.matrix_power(inner / np.abs(inner).sum(axis=1).max(), 8) @ jitter.normal(
        size=(count, 2)
    )
    points = np.linalg.qr(points)[0] * np.sqrt(count) + jitter.normal(scale=0.05, size=(count, 2))
    weights = 1 / np.maximum(distances, 1) ** 2 - np.eye(count)
    solve = np.linalg.inv(np.diag(weights.sum(axis=1)) - weights + 1 / count)
    for _ in range(80):
        across, down = points[:, 0, None] - points[:, 0], points[:, 1, None] - points[:, 1]
        pull = weights * distances / np.maximum(np.hypot(across, down), 1e-9)
        points = solve @ (pull.sum(axis=1)[:, None] * points - pull @ points)
    (wide, skew), (_, tall) = np.cov(points.T)
    angle = np.arctan2(2 * skew, wide - tall) / 2 + (np.pi / 2 if aspect < 1 else 0)
    return points @ np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


def _spread(points: Floats) -> Floats:
    """The points in the unit square, with crowded stretches of each axis widened."""
    extent = np.ptp(points, axis=0)
    scaled = (points - points.min(axis=0)) / np.maximum(extent, 1e-9)
    ranks = points.argsort(axis=0, kind="stable").argsort(axis=0) / max(len(points) - 1, 1)
    return np.where(extent > 1e-9, 0.6 * scaled + 0.4 * ranks, 0.5)


def _separate(centres: Floats, boxes: Floats, room: Floats) -> bool:
    """Push overlapping boxes apart, in place and inside the picture. False if some still overlap."""
    reach = (boxes[:, None] + boxes[None]) / 2
    order = np.sign(np.subtract.outer(np.arange(len(boxes)), np.arange(len(boxes))))
    for _ in range(120):
        np.clip(centres, boxes / 2, room - boxes / 2, out=centres)
        across, down = centres[:, 0, None] - centres[:, 0], centres[:, 1, None] - centres[:, 1]
        first, second = np.nonzero(
            (np.abs(across) < reach[..., 0]) & (np.abs(down) < reach[..., 1]) & (order != 0)
        )
        if not len(first):
            return True
        apart = centres[first] - centres[second] + 1e-6 * order[first, second, None]
        depth = reach[first, second] - np.abs(apart)
        shallower = depth.argmin(axis=1)[:, None] == [0, 1]
        np.add.at(centres, first, np.sign(apart) * np.where(shallower, depth * 0.6 + 0.5, 0.5))
    return False
