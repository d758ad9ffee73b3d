name: graphbench
description: Fails a pull request that makes a CUDA program slower than its base, and says why in the job's summary.
inputs:
  command:
    description: The program to measure. It has a shell's quotes, and none of its expansions.
    required: true
  setup:
    description: Commands that build each side, one on each line.
  against:
    description: The git revision to compare with. The default is the base of the pull request or merge group.
  check-flags:
    description: Flags for graphbench-ci check, such as --strict.
  run-flags:
    description: Flags for the run, such as --step=NAME.
  working-directory:
    description: The folder of the checkout in which the commands run.
    default: .
runs:
  using: composite
  steps:
    - shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: exec python3 "$GITHUB_ACTION_PATH/tools/action.py"
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_SETUP: ${{ inputs.setup }}
        INPUT_AGAINST: ${{ inputs.against }}
        INPUT_CHECK_FLAGS: ${{ inputs.check-flags }}
        INPUT_RUN_FLAGS: ${{ inputs.run-flags }}
        EVENT_BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
        EVENT_HEAD: ${{ github.event.pull_request.head.sha }}
