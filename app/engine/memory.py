"""A cache whose size is bounded by the weight of what it holds, since users decide how large a text or a graph is."""

from collections import OrderedDict
from threading import Lock
from typing import Generic, TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


class Memory(Generic[Key, Value]):
    """Forgets what has gone unused the longest."""

    def __init__(self, capacity: int, most: int = 256) -> None:
        self.capacity, self.most, self.weight = capacity, most, 0
        self.held: OrderedDict[Key, tuple[Value, int]] = OrderedDict()
        self.lock = Lock()

    def get(self, key: Key) -> Value | None:
        with self.lock:
            found = self.held.get(key)
            if found is None:
                return None
            self.held.move_to_end(key)
            return found[0]

    def take(self, key: Key) -> Value | None:
        """Get it and forget it, so that nobody else has it meanwhile."""
        with self.lock:
            value, weight = self.held.pop(key, (None, 0))
            self.weight -= weight
            return value

    def keep(self, key: Key, value: Value, weight: int) -> Value:
        with self.lock:
            if weight <= self.capacity and key not in self.held:
                self.held[key] = value, weight
                self.weight += weight
                while self.weight > self.capacity or len(self.held) > self.most:
                    self.weight -= self.held.popitem(last=False)[1][1]
            return value
