# The whole tool chain, for machines with no root or no CUDA Toolkit.
# Builds made with CUDA 12.9 run on drivers from 525. The analysis build drops the cuda- lines.
name: graphbench
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cmake>=3.25
  - ninja
  - gxx=13
  - sysroot_linux-64=2.28 # so that the archive runs on Enterprise Linux 8; on Arm, sysroot_linux-aarch64
  - benchmark>=1.7.1,<1.10
  - nlohmann_json>=3.11
  - cli11>=2.1
  - fmt>=9
  - libboost-headers
  - gtest
  - gmock
  - cuda-version=12.9
  - cuda-nvcc
  - cuda-cudart-dev
  - cuda-cudart-static
  - cuda-cupti-dev
  - cuda-nvtx-dev
