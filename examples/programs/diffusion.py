"""Spreads heat over a plate with CuPy, twenty sweeps to a CUDA graph."""

import cupy


def main() -> None:
    stream = cupy.cuda.Stream(non_blocking=True)
    with stream:
        plate = cupy.zeros((512, 512), dtype=cupy.float32)
        plate[0] = 100
        around = cupy.empty_like(plate[1:-1, 1:-1])

        def sweep() -> None:
            cupy.add(plate[:-2, 1:-1], plate[2:, 1:-1], out=around)
            cupy.add(around, plate[1:-1, :-2], out=around)
            cupy.add(around, plate[1:-1, 2:], out=around)
            cupy.multiply(around, 0.25, out=plate[1:-1, 1:-1])

        sweep()
        stream.begin_capture()
        for _ in range(20):
            sweep()
        graph = stream.end_capture()
        for _ in range(500):
            graph.launch()
            stream.synchronize()
        assert plate[10, 256] > 1


if __name__ == "__main__":
    main()
