# Put this in .github/workflows. The runner has a GPU, and OWNER is where you keep graphbench.
name: graphbench
on: pull_request
jobs:
  graphbench:
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v4
      - uses: OWNER/graphbench@main
        with:
          command: python server.py
      # To gate the machine in place of a program, run: graphbench-ci check -- --profilers=none
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: graphbench-out
          path: graphbench-out
