"""Recent results, kept in memory beside each open store.

An import or an erasure makes all of them unreachable.
"""

import threading
from collections.abc import Callable, Hashable
from typing import TypeVar
from weakref import WeakKeyDictionary

from cachetools import LRUCache

from core.store.database import Store

T = TypeVar("T")

KEPT_RESULTS = 400  # a few for each of some dozens of reviewers

_caches: WeakKeyDictionary[Store, LRUCache] = WeakKeyDictionary()
_lock = threading.Lock()


def cached(store: Store, key: Hashable, make: Callable[[], T]) -> T:
    """The result kept under this key, or else a new one from `make`."""
    key = (store.generation, key)
    with _lock:
        cache = _caches.setdefault(store, LRUCache(KEPT_RESULTS))
        result = cache.get(key)
    if result is None:
        result = make()
        with _lock:
            cache[key] = result
    return result
