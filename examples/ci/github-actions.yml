# Put this in .github/workflows. The runner has a GPU, and graphbench on its PATH.
name: graphbench
on: [pull_request, workflow_dispatch]
jobs:
  graphbench:
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # for origin/main
      - run: graphbench-ci check --against=origin/main -- python server.py
      # To gate the machine in place of a program: graphbench-ci check -- --profilers=none
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: graphbench-out
          path: graphbench-out
