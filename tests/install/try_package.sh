#!/usr/bin/env bash
# Installs an archive or a wheel outside the checkout, and runs it on the test driver.
#
#   try_package.sh PACKAGE FAKES
#
# FAKES is the folder tests/fakes of a build.
set -euo pipefail
package=$(realpath "$1") fakes=$(realpath "$2")
checkout=$(realpath "$(dirname "$0")/../..")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

fail() { echo "${package##*/}: $1" >&2 && exit 1; }
as_user() { env -i HOME="$folder" PATH="$folder/bin:/usr/bin:/bin" "$@"; }

if [[ $package == *.whl ]]; then
  python3 -m venv .
  bin/pip install --quiet --no-index "$package" # so a dependency would fail
  bin/pip install --quiet 'auditwheel>=6.8'
  bin/python "$checkout/tests/install/check_wheel.py" "$package"
else
  tar -xf "$package" --strip-components=1
fi

# Python and its packages search these folders.
for file in lib/*.so* lib/python3*/site-packages/nvidia; do
  [[ ! -e $file ]] || fail "a measured program could load $file"
done
for file in bin/graphbench bin/graphbench-{probe,start-control,worker} lib/graphbench/*.so*; do
  libraries=$(as_user ldd "$file")
  if grep -F -e "$checkout/" -e "not found" <<<"$libraries"; then fail "$file lacks a library"; fi
done
if [[ -e lib/graphbench/libstdc++.so.6 ]]; then # a conda-forge build
  grep -qr CUPTI share/doc/graphbench/licences || fail "it lacks the licence of CUPTI"
fi

driver=(--driver="$fakes/driver" --profilers=none --benchmark_repetitions=5 --brief)
as_user graphbench "${driver[@]}" --benchmark_filter=Init/cuInit --benchmark_out=start.json
grep -q '"Init/cuInit/profiler:none_median"' start.json
as_user graphbench-worker --supervised --catalogue --profiler=cupti-kernel 3>events
grep -qF "$folder/lib/graphbench/libcupti.so" events || fail "the worker did not load its own CUPTI"

# shellcheck disable=SC2016 # the program's own shell expands these
program=(sh -c 'printenv LD_LIBRARY_PATH LD_PRELOAD >variables; cat /proc/$$/maps >maps; exec "$@"' sh
  "$fakes/graph_program" start graph:3 launch:20)
as_user LD_LIBRARY_PATH=/its/own graphbench "${driver[@]}" --benchmark_out=program.json -- "${program[@]}"
grep -q '"Program/LaunchCall/graph:1/profiler:none_median"' program.json
grep -q :/its/own variables || fail "a measured program lost its own LD_LIBRARY_PATH"
if grep -F "$folder/lib" variables maps; then fail "a measured program got a bundled library"; fi

as_user graphbench report program.json --out=page.html
as_user graphbench-ci --help >/dev/null
echo "${package##*/} works"
