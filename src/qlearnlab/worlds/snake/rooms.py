"""Rooms: the connected regions of empty cells, between the walls and the snake's body.

A flood fill of the whole board at every step would be slow. A move only fills one cell and empties
another, so the rooms are kept from step to step, and flooded again only when they split or join.
"""

from typing import Any, NamedTuple

import numpy as np

from qlearnlab.base.compiler import jitable, jitable_apart, record_type
from qlearnlab.worlds.snake.rules import Board, turned

NO_ROOM, UNKNOWN = 0, 1  # Rooms are numbered from 2.
NOTES = record_type([("time", "i8"), ("last_number", "i8")])


class Rooms(NamedTuple):
    of: np.ndarray  # Each cell's room. The wall and the snake are in NO_ROOM.
    sizes: np.ndarray  # Each room's cells
    queue: np.ndarray  # For the flood fill
    notes: Any  # The board's time at the last survey, and the last number given to a room


def new_rooms(cells: int) -> Rooms:
    of, queue = np.zeros((2, cells + 1), np.uint32)
    return Rooms(of, np.zeros(4 * cells, np.int32), queue, np.zeros(1, NOTES)[0])


@jitable_apart
def survey(board: Board, rooms: Rooms) -> None:
    """Bring the rooms up to date."""
    now, notes = board.now, rooms.notes
    moves, notes.time = now.time - notes.time, now.time
    if moves > 1 or notes.last_number + 4 >= len(rooms.sizes):
        _start_afresh(board, rooms)
    elif moves == 1 and rooms.of[now.head] != NO_ROOM:  # Moving onto the tail changes no room.
        _fill(board, rooms, now.head)
        if now.hunger > 0:  # It did not eat, so its tail has moved on.
            _empty(board, rooms, board.segment(now.length))


@jitable
def borders(board: Board, rooms: Rooms, room: int, cell: int) -> bool:
    found = False
    for heading in range(4):
        found |= rooms.of[board.beside(cell, heading)] == room
    return found


@jitable
def _start_afresh(board: Board, rooms: Rooms) -> None:
    rooms.notes.last_number = UNKNOWN
    for cell in range(board.cells()):
        rooms.of[cell] = UNKNOWN if board.is_empty(cell) else NO_ROOM
    for cell in range(board.cells()):
        if rooms.of[cell] == UNKNOWN:
            _flood(board.neighbours, rooms, np.uint32(cell), _new_room(rooms))


@jitable
def _fill(board: Board, rooms: Rooms, cell: int) -> None:
    """Take a cell out of its room. All but one of the pieces that may be left get new numbers."""
    room, rooms.of[cell] = rooms.of[cell], NO_ROOM
    rooms.sizes[room] -= 1
    pieces = _openings(board, rooms, cell)
    for heading in range(4):
        side = board.beside(cell, heading)
        if pieces > 1 and rooms.of[side] == room:
            _flood(board.neighbours, rooms, side, _new_room(rooms))
            pieces -= 1


@jitable
def _empty(board: Board, rooms: Rooms, cell: int) -> None:
    """Give a cell to the largest room beside it, along with the other rooms that it joins."""
    room: Any = np.uint32(NO_ROOM)
    for heading in range(4):
        other = rooms.of[board.beside(cell, heading)]
        room = other if rooms.sizes[other] > rooms.sizes[room] else room
    if room == NO_ROOM:
        room = _new_room(rooms)
    rooms.of[cell] = room
    rooms.sizes[room] += 1
    for heading in range(4):
        side = board.beside(cell, heading)
        if (rooms.of[side] != room) & (rooms.of[side] != NO_ROOM):
            _flood(board.neighbours, rooms, side, room)


@jitable
def _openings(board: Board, rooms: Rooms, cell: int) -> int:
    """A cell's empty sides, counting as one those that an empty corner joins."""
    count = 0
    for heading in range(4):
        side, next_side = board.beside(cell, heading), board.beside(cell, turned(heading, 1))
        corner = board.beside(side, turned(heading, 1))
        joined = (rooms.of[corner] != NO_ROOM) & (rooms.of[next_side] != NO_ROOM)
        count += (rooms.of[side] != NO_ROOM) & (not joined)
    return count


@jitable_apart
def _flood(neighbours: np.ndarray, rooms: Rooms, start: Any, room: Any) -> None:
    """Move a cell into another room, with all that it can reach in its own."""
    old, rooms.of[start], rooms.queue[0] = rooms.of[start], room, start
    done, found = 0, 1
    while done < found:
        cell, done = rooms.queue[done], done + 1
        for heading in range(4):
            side = neighbours[4 * cell + heading]
            if rooms.of[side] == old:
                rooms.of[side], rooms.queue[found] = room, side
                found += 1
    rooms.sizes[old] -= found
    rooms.sizes[room] += found


@jitable
def _new_room(rooms: Rooms) -> Any:
    rooms.notes.last_number += 1
    rooms.sizes[rooms.notes.last_number] = 0
    return np.uint32(rooms.notes.last_number)
