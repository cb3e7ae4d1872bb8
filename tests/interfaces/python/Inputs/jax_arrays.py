"""JAX's arrays come by DLPack, and are never written to."""

import jax.numpy as jnp
import numpy as np
from checks import identity, raises, same

for name, dtype in ("f32", jnp.float32), ("bf16", jnp.bfloat16), ("i1", bool), ("ui8", jnp.uint8):
    x = jnp.asarray(np.arange(6).reshape(2, 3).astype(dtype))
    same(identity(f"tensor<2x3x{name}>")(x), np.asarray(x))
    with raises(ValueError, "read-only"):
        identity(f"memref<2x3x{name}>")(x)
