"""Lists of ids, packed end to end so that numba and Arrow can share them."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


@dataclass(frozen=True)
class IdLists:
    """One list of ids a sentence: those of sentence i are `ids[offsets[i]:offsets[i + 1]]`."""

    offsets: NDArray[np.int64]
    ids: NDArray[np.int32]

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.offsets)

    def take(self, rows: NDArray[np.int64] | NDArray[np.int32]) -> "IdLists":
        return IdLists.from_arrow(self.to_arrow().take(rows))

    def to_arrow(self) -> pa.LargeListArray:
        return pa.LargeListArray.from_arrays(self.offsets, self.ids)

    @classmethod
    def from_arrow(cls, lists: pa.Array) -> "IdLists":
        offsets = lists.offsets.to_numpy().astype(np.int64)
        return cls(offsets - offsets[0], lists.flatten().to_numpy())
