"""Classifies one image with torchvision's ResNet-50, as one CUDA graph. Its weights are random."""

import torch
import torchvision


def main() -> None:
    torch.set_grad_enabled(False)
    torch.set_default_device("cuda")
    model = torchvision.models.resnet50().to(torch.float16).eval()
    image = torch.rand(1, 3, 224, 224, dtype=torch.float16)

    model(image)
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        model(image)
    for _ in range(300):
        with torch.cuda.nvtx.range("classify"):
            graph.replay()
            torch.cuda.synchronize()


if __name__ == "__main__":
    main()
