#!/bin/sh
# Stands in for pip or micromamba, by the name that it is called with. It logs its arguments to
# FAKE_INSTALLER_LOG. FAKE_INSTALLER may be "offline", "broken" (an installation fails half-way) or
# "waiting" (it waits there until the file FAKE_INSTALLER_LOG.go exists).
PATH=/usr/bin:/bin
echo "$*" >>"$FAKE_INSTALLER_LOG"
if [ "${FAKE_INSTALLER-}" = offline ]; then echo "Network is unreachable" && exit 1; fi
# As the real pip does.
if [ "${PIP_REQUIRE_VIRTUALENV:-0}" != 0 ]; then echo "Could not find an activated virtualenv" && exit 3; fi
if [ -s "${PIP_CONSTRAINT-}" ]; then echo "ResolutionImpossible" && exit 1; fi
if [ "${PIP_QUIET:-0}" != 0 ]; then exec >/dev/null; fi
echo "index ${PIP_INDEX_URL-}" >"$FAKE_INSTALLER_LOG.source"

for argument; do
  case ${previous-} in --target | --prefix) folder=$argument ;; esac
  case $argument in *==*) version=${argument#*==} ;; esac
  previous=$argument
done
case "$*" in
  index*-cu12) echo "Available versions: 12.10.1, 12.4.127, 12.4.99, 12.2.142, 12.1.62" && exit ;;
  index*) echo "Available versions: 13.0.48" && exit ;;
  search*) echo 'warning, {"pkgs": [{"version": "595.45.04"}, {"version": "590.48.01"}]}' && exit ;;
  *cupti*) folder=$folder/nvidia/lib file=libcupti.so.12 ;;
  *)
    # As the real micromamba does.
    mkdir -p "$HOME/.conda" "${CONDA_PKGS_DIRS:=$HOME/micromamba/pkgs}"
    echo "$folder" >>"$HOME/.conda/environments.txt"
    echo package >"$CONDA_PKGS_DIRS/libcuda.conda"
    folder=$folder/cuda-compat file=libcuda.so.$version
    ;;
esac

mkdir -p "$folder"
printf '%s' "$version" >"$folder/$file"
echo half >>"$FAKE_INSTALLER_LOG"
if [ "${FAKE_INSTALLER-}" = broken ]; then echo "No space left on device" && exit 1; fi
for _ in $(seq 600); do
  if [ "${FAKE_INSTALLER-}" != waiting ] || [ -e "$FAKE_INSTALLER_LOG.go" ]; then break; fi
  sleep 0.05
done
echo " whole" >>"$folder/$file"
case $file in libcuda*) ln -s "$file" "$folder/libcuda.so.1" ;; esac
