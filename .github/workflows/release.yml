# Builds and tests the wheel and the archive for a tag, and keeps them with the run.
name: release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read
jobs:
  packages:
    runs-on: ubuntu-24.04
    env:
      GRAPHBENCH_PRESET: portable
      GRAPHBENCH_INSTALL: conda
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
      - run: tools/test
      - run: tests/install/try_package.sh "$(tools/package)" build/portable/tests/fakes
      - run: tests/install/try_package.sh "$(tools/package --wheel)" build/portable/tests/fakes
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: |
            build/portable/graphbench-*.tar.gz
            build/portable/graphbench_cuda-*.whl
          if-no-files-found: error
