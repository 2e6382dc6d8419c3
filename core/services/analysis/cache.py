"""Recent results, kept in memory beside each open store.

An import or an erasure makes those unreachable that it may have changed.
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


def cached(store: Store, key: Hashable, make: Callable[[], T], user_id: str | None = None) -> T:
    """The result kept under this key, or else a new one from `make`.

    One that rests on a single user's data names her, and outlasts imports of other users.
    """
    key = (store.generation if user_id is None else store.generation_of(user_id), key)
    with _lock:
        cache = _caches.setdefault(store, LRUCache(KEPT_RESULTS))
        result = cache.get(key)
    if result is None:
        result = make()
        with _lock:
            cache[key] = result
    return result
