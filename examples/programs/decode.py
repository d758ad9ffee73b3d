"""Decodes with a Llama from transformers, as one CUDA graph. Its weights are random.

usage: decode.py [TOKENS]

Each step takes one token of each sequence or, as in speculative decoding, TOKENS of them.
"""

import sys

import torch
import transformers

STEPS = 200
BATCH = 4
TOKENS = int(sys.argv[1]) if len(sys.argv) > 1 else 1
CONTEXT = 256 * TOKENS


def main() -> None:
    config = transformers.LlamaConfig(
        num_hidden_layers=32, hidden_size=2048, intermediate_size=5632,
        num_attention_heads=16, num_key_value_heads=4)
    torch.set_grad_enabled(False)
    torch.set_default_device("cuda")
    model = transformers.LlamaForCausalLM(config).to(torch.bfloat16).eval()
    cache = transformers.StaticCache(config=config, max_cache_len=CONTEXT)
    tokens = torch.ones(BATCH, TOKENS, dtype=torch.long)
    position = torch.arange(TOKENS)
    slots = torch.arange(CONTEXT)

    def step() -> None:
        visible = (slots <= position[:, None]).expand(BATCH, 1, TOKENS, CONTEXT)
        output = model(input_ids=tokens, attention_mask=visible, position_ids=position[None],
                       cache_position=position, past_key_values=cache)
        tokens.copy_(output.logits.argmax(-1))
        position.add_(TOKENS)

    step()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    for _ in range(STEPS):
        with torch.cuda.nvtx.range("decode"):
            graph.replay()
            torch.cuda.synchronize()
    assert position[0].item() == TOKENS * (1 + STEPS)


if __name__ == "__main__":
    main()
