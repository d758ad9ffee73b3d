"""Finds an eigenvector with JAX's while_loop. XLA makes the CUDA graphs."""

import jax
import jax.numpy as jnp

SIZE = 512
MOST_TRIPS = 50

State = tuple[jax.Array, jax.Array, jax.Array]


def solve(matrix: jax.Array) -> jax.Array:
    def is_moving(state: State) -> jax.Array:
        _, change, trips = state
        return (change > 1e-9) & (trips < MOST_TRIPS)

    def improve(state: State) -> State:
        vector, _, trips = state
        better = vector
        for _ in range(4):
            better = matrix @ better
            better = better / jnp.linalg.norm(better)
        return better, jnp.abs(better - vector).max(), trips + 1

    return jax.lax.while_loop(is_moving, improve, (jnp.ones(SIZE), jnp.ones(()), jnp.int32(0)))[0]


def main() -> None:
    half = jax.random.normal(jax.random.key(0), (SIZE, SIZE))
    matrix = half @ half.T
    compiled = jax.jit(solve)
    for _ in range(100):
        compiled(matrix).block_until_ready()


if __name__ == "__main__":
    main()
