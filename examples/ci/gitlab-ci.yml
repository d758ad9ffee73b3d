# Add this to .gitlab-ci.yml. The runner has a GPU, and graphbench on its PATH.
graphbench:
  tags: [gpu]
  resource_group: graphbench
  script:
    - graphbench-ci check -- --profilers=none
  allow_failure:
    exit_codes: 3 # "cannot judge" shows as a warning
  artifacts:
    when: always
    paths: [graphbench-out]
    reports:
      junit: graphbench-out/junit.xml
