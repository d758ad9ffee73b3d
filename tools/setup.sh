# shellcheck shell=bash
# Configures a preset, and installs what it lacks. Runs in the checkout's root.

declare -A debian_packages=(
  [cmake]=cmake
  [compiler]=g++
  [make]=ninja-build
  [benchmark]=libbenchmark-dev
  [nlohmann_json]=nlohmann-json3-dev
  [CLI11]=libcli11-dev
  [fmt]=libfmt-dev
  [Boost]=libboost-dev
  [GTest]="libgtest-dev libgmock-dev"
)

has() { command -v "$1" >/dev/null; }

forget_build() {
  find "$1" -mindepth 1 -maxdepth 1 -exec rm -rf {} +
}

missing_tools() {
  local version
  version=$(cmake --version 2>/dev/null | sed -n '1s/.* //p')
  if [[ -z $version ]] || ! printf '3.25\n%s\n' "$version" | sort -VC; then echo cmake; fi
  has "${CXX:-c++}" || echo compiler
  has ninja || has make || echo make
}

# Sets $missing to what kept it from succeeding; that is empty after any other error.
try_configure() {
  local preset=$1 list=build/$1/missing-dependencies.txt output
  shift
  missing=$(missing_tools | xargs)
  [[ -z $missing ]] || return 1
  if has ninja; then export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi
  rm -f "$list"
  output=$(cmake --preset "$preset" "$@" 2>&1) && return 0
  if [[ -e $list ]]; then missing=$(<"$list"); fi
  [[ -n $missing ]] || echo "$output"
  return 1
}

may_install() {
  if [[ ${GRAPHBENCH_INSTALL:-auto} == never ]]; then
    echo "graphbench: GRAPHBENCH_INSTALL=never; docs/installing.md lists what to install"
    return 1
  fi
}

# install_debian_packages PACKAGE...: fails quietly where that is not possible.
install_debian_packages() {
  local as_root=()
  has apt-get || return 1
  if ((EUID != 0)); then
    has sudo && { sudo -n true 2>/dev/null || [[ -t 0 ]]; } || return 1
    as_root=(sudo)
  fi
  echo "graphbench: installing Debian packages: $*"
  "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -y -qq --no-install-recommends "$@"
}

# Fails if Debian does not have all that is missing, or if it is installed and still not found.
install_missing_from_debian() {
  local name packages=()
  [[ ${GRAPHBENCH_INSTALL:-auto} != conda ]] || return 1
  for name in $missing; do
    [[ -v debian_packages[$name] && " $tried " != *" $name "* ]] || return 1
    read -ra packages <<<"${packages[*]} ${debian_packages[$name]}"
  done
  tried+=" $missing"
  install_debian_packages "${packages[@]}"
}

create_conda_environment() {
  local prefix=$1 preset=$2 specification=$1.yml
  if [[ $preset == analysis ]]; then
    grep -v '^ *- cuda-' environment.yml >"$specification"
  else
    cp environment.yml "$specification"
  fi
  if [[ $(uname -m) == aarch64 ]]; then sed -i s/sysroot_linux-64/sysroot_linux-aarch64/ "$specification"; fi
  rm -rf "$prefix"
  local create
  if has micromamba; then
    create=(micromamba create --yes --quiet)
  elif has mamba; then
    create=(mamba env create --yes --quiet)
  elif has conda; then
    create=(conda env create --quiet)
  else
    echo "graphbench: install these (docs/installing.md lists the versions), or install micromamba,"
    echo "mamba or conda and run this again: conda-forge has them all, and needs no root."
    return 1
  fi
  echo "graphbench: installing into $prefix, from conda-forge:" \
    "$(sed -n 's/ #.*//; /^dependencies:/,$s/^ *- //p' "$specification" | xargs)"
  "${create[@]}" --prefix "$prefix" --file "$specification" && cp environment.yml "$prefix/made-from"
}

use_conda_environment() {
  local prefix=$1
  export PATH=$prefix/bin:$PATH CONDA_PREFIX=$prefix
  export CMAKE_PREFIX_PATH=$prefix:$prefix/targets/x86_64-linux:$prefix/targets/sbsa-linux
  CXX=$prefix/bin/$(uname -m)-conda-linux-gnu-g++
  export CXX CUDAHOSTCXX=$CXX CUDACXX=$prefix/bin/nvcc CUDAToolkit_ROOT=$prefix
}

configure_with_conda() {
  local preset=$1 prefix=$PWD/build/conda-cuda
  [[ $preset != analysis ]] || prefix=$PWD/build/conda-analysis
  if ! cmp -s environment.yml "$prefix/made-from"; then
    may_install && create_conda_environment "$prefix" "$preset" || return 1
    forget_build "build/$preset"
  fi
  [[ -e build/$preset/uses-conda ]] || forget_build "build/$preset"
  touch "build/$preset/uses-conda"
  use_conda_environment "$prefix"
  try_configure "$@" && return 0
  [[ -z $missing ]] || echo "graphbench: still missing in $prefix: $missing"
  return 1
}

# configure PRESET [CMAKE_OPTION...]: what is installed, else Debian's packages, else conda-forge.
configure() {
  local missing="" tried=""
  if [[ ! -e build/$1/uses-conda ]]; then
    while ! try_configure "$@"; do
      [[ -n $missing ]] || return 1
      echo "graphbench: missing or unsuitable: $missing"
      may_install || return 1
      install_missing_from_debian || break
    done
    [[ -n $missing ]] || return 0
  fi
  configure_with_conda "$@"
}
