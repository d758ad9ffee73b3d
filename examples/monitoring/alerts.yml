groups:
  - name: graphbench
    rules:
      - alert: CudaStartFails
        expr: graphbench_check_status{status="failed"} == 1
        for: 3m
        labels:
          severity: critical
        annotations:
          summary: "CUDA hangs or fails on {{ $labels.instance }}. Run graphbench doctor there."
      - alert: CudaStartsSlowly
        expr: graphbench_check_status{status="slow"} == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "CUDA starts slowly on {{ $labels.instance }}. Run graphbench doctor there."
      - alert: CudaIsNotChecked
        expr: >-
          time() - graphbench_check_timestamp_seconds > 600
          or graphbench_check_status{status="unknown"} == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "The check of CUDA gives no answer on {{ $labels.instance }}."
