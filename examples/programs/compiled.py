"""Runs a torchvision ResNet through torch.compile, which makes its CUDA graph."""

import torch
import torchvision


def main() -> None:
    torch.set_grad_enabled(False)
    model = torch.compile(torchvision.models.resnet18().cuda().eval(), mode="reduce-overhead")
    images = torch.randn(8, 3, 224, 224, device="cuda")
    for _ in range(200):
        with torch.cuda.nvtx.range("classify"):
            model(images).argmax(-1).tolist()


if __name__ == "__main__":
    main()
