#!/usr/bin/env bash
# Tries examples/monitoring with the real programs, on the fake driver with a start of 80 s. It needs what
# try.sh does, Debian's prometheus, prometheus-node-exporter, systemd and curl, and kubernetes-validate
# from PyPI. It takes about a minute.
set -euo pipefail
# shellcheck source=tests/slurm/cluster.sh
source "$(dirname "${BASH_SOURCE[0]}")/cluster.sh"

# An installation whose graphbench follows the script in the file of its node, if there is one.
mkdir -p bin share/graphbench/examples metrics
cp -r "$root/examples/monitoring" share/graphbench/examples
recipes=$work/share/graphbench/examples/monitoring
cat >bin/graphbench <<END
#!/bin/sh
[ ! -e "$work/\$SLURMD_NODENAME.script" ] || FAKE_SCRIPT=\$(cat "$work/\$SLURMD_NODENAME.script")
export FAKE_SCRIPT
exec "$build/bin/graphbench" "\$@" --driver="$build/tests/fakes/driver"
END
# Slurm does not tell a health check where a private configuration is.
cat >bin/scontrol <<END
#!/bin/sh
SLURM_CONF="$work/slurm.conf" exec "$(command -v scontrol)" "\$@"
END
chmod +x bin/*
slow_start=cuInit=sleep:80000

echo "Slurm"
start_slurm "HealthCheckProgram=$recipes/slurm-health-check.sh" HealthCheckInterval=10
echo "$slow_start" >node2.script
for _ in {1..60}; do
  [[ -z $(sinfo --noheader --list-reasons) ]] || break
  sleep 1
done
rm node2.script
drained=$(sinfo --noheader --list-reasons --format='%N %E')
echo "$drained"
[[ $drained == "node2 graphbench: CUDA hung in cuInit"* && $drained != *$'\n'* ]]

echo "the node exporter"
prometheus-node-exporter --web.listen-address=127.0.0.1:16900 --collector.disable-defaults \
  --collector.textfile --collector.textfile.directory=metrics 2>exporter.log &
for outcome in healthy: "failed:$slow_start"; do
  FAKE_SCRIPT=${outcome#*:} bin/graphbench doctor --quick --format=prometheus --out=metrics/graphbench.prom
  promtool check metrics <metrics/graphbench.prom
  curl --silent --show-error --noproxy '*' --retry 5 --retry-connrefused 127.0.0.1:16900/metrics >scraped
  grep -Fx "graphbench_check_status{status=\"${outcome%%:*}\"} 1" scraped
  grep -Fx 'node_textfile_scrape_error 0' scraped
done

echo "the alerts"
cat >alerts-test.yml <<END
rule_files: [$recipes/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'graphbench_check_status{status="failed",instance="a"}', values: 0x5 1x30}
      - {series: 'graphbench_check_status{status="slow",instance="b"}', values: 0x5 1x30}
      - {series: 'graphbench_check_timestamp_seconds{instance="c"}', values: 0x35}
    promql_expr_test:
      - {expr: 'count(ALERTS{alertstate="firing"})', eval_time: 7m, exp_samples: []}
      - {expr: 'count(ALERTS{alertstate="firing"})', eval_time: 30m, exp_samples: [{labels: '{}', value: 3}]}
END
promtool test rules alerts-test.yml

echo "the units and the manifests"
sed -i "s|/opt/graphbench|$work|" "$recipes/graphbench-check.service"
systemd-analyze verify "$recipes"/graphbench-check.{service,timer}
kubernetes-validate --strict "$recipes/node-problem-detector.yaml"
