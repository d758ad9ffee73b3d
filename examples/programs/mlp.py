"""Applies a residual network in JAX to its own output, again and again. XLA makes the CUDA graph,
and updates it whenever a buffer has moved."""

import jax

LAYERS = 16
WIDTH = 512
BATCH = 16

Layer = tuple[jax.Array, jax.Array]


def forward(layers: list[Layer], activations: jax.Array) -> jax.Array:
    for up, down in layers:
        hidden = jax.nn.gelu(jax.nn.standardize(activations) @ up)
        activations = activations + hidden @ down
    return activations


def main() -> None:
    weights = jax.random.normal(jax.random.key(0), (LAYERS, 2, WIDTH, WIDTH)) / WIDTH
    layers = [(pair[0], pair[1]) for pair in weights]
    activations = jax.random.normal(jax.random.key(1), (BATCH, WIDTH))
    compiled = jax.jit(forward)
    for _ in range(1000):
        activations = compiled(layers, activations).block_until_ready()


if __name__ == "__main__":
    main()
