"""Replays a graph of as many layers as its argument says, for about three seconds in all."""

import sys

import torch

torch.set_grad_enabled(False)
layers = [part for _ in range(int(sys.argv[1]))
          for part in (torch.nn.Linear(2048, 2048, device="cuda", dtype=torch.half),
                       torch.nn.GELU())]
model = torch.nn.Sequential(*layers)
batch = torch.randn(64, 2048, device="cuda", dtype=torch.half)
model(batch)
graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    model(batch)
for _ in range(500):
    graph.replay()
    torch.cuda.synchronize()
