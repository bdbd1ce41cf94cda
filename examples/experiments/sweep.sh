#!/bin/sh
# Writes one checked, self-contained config for each peak rate, named by its fingerprint.
set -eu
config=$1 out=$2
mkdir -p "$out"
for rate in 3e-4 6e-4 1e-3; do
  set -- "$config" --set "optimizer.peak_rate=$rate"
  regimen lint "$@" --strict
  id=$(regimen fingerprint "$@" | cut -c1-12)
  regimen resolve "$@" --keep-env > "$out/$id.toml"
  echo "$rate $out/$id.toml"
done
