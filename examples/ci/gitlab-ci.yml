# Add this to .gitlab-ci.yml. The runner has a GPU, and graphbench on its PATH.
graphbench:
  tags: [gpu]
  resource_group: graphbench
  script:
    - git fetch --depth=1 origin "$CI_DEFAULT_BRANCH"
    - graphbench-ci check --against=FETCH_HEAD -- python server.py
    # To gate the machine in place of a program: graphbench-ci check -- --profilers=none
  allow_failure:
    exit_codes: 3 # "cannot judge" shows as a warning
  artifacts:
    when: always
    paths: [graphbench-out]
    reports:
      junit: graphbench-out/junit.xml
