"""Both HashTrie cores, as pytest parameters."""

import pytest

from shared.hashtrie import COMPILED, HashTrie
from shared.hashtrie._mapping import PureHashTrie

needs_compiled = pytest.mark.skipif(not COMPILED, reason="needs the compiled core: install gcc, then Gapferry")
CORES = [pytest.param(HashTrie, id="compiled", marks=needs_compiled), pytest.param(PureHashTrie, id="pure")]
both_cores = pytest.mark.parametrize("core", CORES)
