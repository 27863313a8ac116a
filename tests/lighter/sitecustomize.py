"""Makes the processes that the tests start collect garbage less often, which saves a quarter of their imports."""

import gc

gc.set_threshold(50_000)
