#!/usr/bin/env bash
# Unpacks an archive outside the checkout, and runs it on the test driver.
#
#   try_archive.sh ARCHIVE FAKES
#
# FAKES is the folder tests/fakes of a build.
set -euo pipefail
archive=$(realpath "$1") fakes=$(realpath "$2")
checkout=$(realpath "$(dirname "$0")/../..")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
tar -xf "$archive" --strip-components=1

as_user() { env -i HOME="$folder" PATH="$folder/bin:/usr/bin:/bin" "$@"; }

for file in bin/graphbench bin/graphbench-{probe,worker} lib/graphbench/*.so*; do
  libraries=$(as_user ldd "$file")
  if grep -F -e "$checkout/" -e "not found" <<<"$libraries"; then
    echo "$file needs a library that the archive lacks" >&2
    exit 1
  fi
done

driver=(--driver="$fakes/driver" --profilers=none --benchmark_repetitions=5 --brief)
as_user graphbench "${driver[@]}" --benchmark_filter=Init/cuInit --benchmark_out=start.json
as_user graphbench "${driver[@]}" --benchmark_out=program.json -- "$fakes/graph_program" start graph:3 launch:20
grep -q '"Init/cuInit/profiler:none_median"' start.json
grep -q '"Program/LaunchCall/graph:1/profiler:none_median"' program.json
as_user graphbench report program.json --out=page.html
as_user graphbench-ci --help >/dev/null
echo "the archive works"
