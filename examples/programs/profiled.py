"""Replays a graph before, during and after a run of torch.profiler."""

import torch


def main() -> None:
    values = torch.zeros(1024, device="cuda")
    values.add_(1)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for _ in range(400):
            values.add_(1)

    def replay(times: int) -> None:
        for _ in range(times):
            graph.replay()
            torch.cuda.synchronize()

    replay(100)
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        replay(10)
    assert len(profile.events()) >= 4000
    replay(1000)


if __name__ == "__main__":
    main()
