"""start_workloads.py NAME FILE: starts one workload, and writes its own times to FILE.

It uses the GPU if its framework has one. Otherwise it works on the CPU and starts the driver by
itself, which a test driver can stand in for.
"""
import ctypes
import gc
import importlib
import json
import sys
import time
from typing import Any

BEGAN = time.monotonic()
collecting = importing = 0.0
import_depth = 0


def time_collection(phase: str, _info: Any) -> None:
    global collecting
    collecting += time.monotonic() * (1 if phase == "stop" else -1)


def time_imports() -> None:
    """Wraps the function that each first import of a module goes through."""
    machinery = importlib.import_module("importlib._bootstrap")
    find_and_load = getattr(machinery, "_find_and_load")

    def timed(*arguments: Any) -> Any:
        global importing, import_depth
        began = time.monotonic() - collecting
        import_depth += 1
        try:
            return find_and_load(*arguments)
        finally:
            import_depth -= 1
            importing += time.monotonic() - collecting - began if import_depth == 0 else 0
    setattr(machinery, "_find_and_load", timed)


def transformers_model() -> None:
    import torch
    from transformers import LlamaConfig, LlamaForCausalLM
    device = "cuda" if torch.cuda.is_available() else "cpu"
    config = LlamaConfig(hidden_size=1024, intermediate_size=2048, num_hidden_layers=8)
    LlamaForCausalLM(config).to(device)(torch.ones(1, 8, dtype=torch.long, device=device))


def compiled_model() -> None:
    import torch
    device = "cuda" if torch.cuda.is_available() else "cpu"
    layers = torch.nn.Sequential(torch.nn.Linear(64, 64), torch.nn.GELU(), torch.nn.LayerNorm(64))
    torch.compile(layers.to(device))(torch.ones(8, 64, device=device))


def jax_model() -> None:
    import jax

    def layers(values: Any) -> Any:
        for shift in range(200):
            values = jax.nn.softmax(values @ values.T + shift)
        return values
    jax.jit(layers)(jax.numpy.ones((64, 64))).block_until_ready()


def numba_kernel() -> None:
    import numba
    import numpy
    # numba-cuda still names this function, which NumPy has removed.
    setattr(numpy, "row_stack", numpy.vstack)
    cuda = importlib.import_module("numba.cuda")
    values = numba.njit(lambda values: numpy.sort(values).cumsum())(numpy.ones(64))

    def square(values: Any) -> None:
        values[0] *= values[0]
    if cuda.is_available():
        cuda.jit(square)[1, 1](cuda.to_device(values))


WORKLOADS = {"transformers": transformers_model, "torch.compile": compiled_model,
             "jax": jax_model, "numba": numba_kernel}

if __name__ == "__main__":
    gc.callbacks.append(time_collection)
    time_imports()
    WORKLOADS[sys.argv[1]]()
    ctypes.CDLL("libcuda.so.1").cuInit(0)
    own = {"seconds": time.monotonic() - BEGAN, "imports": importing,
           "garbage_collection": collecting}
    print("ready", flush=True)
    with open(sys.argv[2], "w", encoding="utf-8") as file:
        json.dump(own, file)
