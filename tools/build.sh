# shellcheck shell=bash
# Keeps a build folder up to date. The caller sets $root to the checkout.
: "${root:?}"

# One line for everything that a build depends on.
describe_sources() (
  cd "$root" || exit
  pwd -P
  if [[ -e .git ]]; then git rev-parse -q --verify HEAD 2>/dev/null || true; fi
  find CMakeLists.txt CMakePresets.json analysis bench cmake kernels model recordings support \
    -type f -printf '%p\t%s\t%T@\n' | LC_ALL=C sort
)

# Build tools go by age, and would miss a file put back with an older date, as by cp -p or rsync.
has_backdated_source() {
  local record=$1 path
  [[ -e $record ]] || return 1
  while IFS=$'\t' read -r path _; do
    if [[ -f $root/$path && $root/$path -ot $record ]]; then return 0; fi
  done < <(describe_sources | grep -vxFf "$record")
  return 1
}

# Reduces a build's output to one line, which a terminal shows with a percentage, and what it installs.
show_progress() {
  local title=$1 line erase=$'\r\e[K'
  [[ -t 1 && ${TERM-} != dumb ]] || erase=
  if [[ -n $erase ]]; then printf %s "$title"; else echo "$title"; fi
  while IFS= read -r line; do
    if [[ $line == "graphbench: installing "* ]]; then
      echo "$erase$line"
    elif [[ -n $erase && $line =~ ^\[\ *([0-9]+)(/([0-9]+)|%)\] ]]; then # from Ninja or Make
      printf %s "$erase$title: $((100 * BASH_REMATCH[1] / ${BASH_REMATCH[3]:-100}))%"
    fi
  done
  [[ -z $erase ]] || echo
}

# build PRESET TARGET [CMAKE_OPTION...]: all it prints goes to stderr.
build() (
  local preset=$1 target=$2 folder=$root/build/$1 sources
  shift 2
  set -o pipefail
  exec >&2
  if [[ ! $preset =~ ^(release|dev|portable|analysis)$ ]]; then
    echo "graphbench: GRAPHBENCH_PRESET is '$preset', not release, dev, portable or analysis"
    exit 1
  fi
  if ! mkdir -p "$folder" || ! exec 9>"$root/build/lock" || ! flock 9; then
    echo "graphbench: cannot build in $folder"
    exit 1
  fi
  cd "$root" || exit
  # shellcheck source=tools/setup.sh
  source tools/setup.sh

  sources=$(describe_sources)
  if has_backdated_source "$folder/built-from" ||
    ! grep -qsxF "CMAKE_HOME_DIRECTORY:INTERNAL=$PWD" "$folder/CMakeCache.txt"; then
    forget_build "$folder"
  fi
  if ! {
    configure "$preset" "$@" &&
      cmake --build "$folder" --target "$target" --parallel "$(build_jobs)" 9>&-
  } 2>&1 | tee "$folder.log" | show_progress "graphbench: building the $preset preset"; then
    cat "$folder.log"
    echo "graphbench: the build failed; its output is above, and in $folder.log"
    exit 1
  fi
  if [[ $target == suite ]]; then touch "$folder/only-suite"; else rm -f "$folder/only-suite"; fi
  echo "$sources" >"$folder/built-from"
)

# A compiler needs about 1 GB, and a shared login node may have many more cores than that allows.
build_jobs() {
  local cores
  cores=$(nproc)
  echo "${CMAKE_BUILD_PARALLEL_LEVEL:-$((cores < 16 ? cores : 16))}"
}

# is_built PRESET TARGET
is_built() {
  local folder=$root/build/$1
  [[ -x $folder/bin/graphbench && -e $folder/built-from && ($2 == suite || ! -e $folder/only-suite) &&
    $(describe_sources) == "$(<"$folder/built-from")" ]]
}
