#!/bin/sh
# Remakes every set in this folder, byte for byte: `make data`.
set -eu
cd "$(dirname "$0")"
runs=$(mktemp -d)
trap 'rm -rf "$runs"' EXIT

# Uniform boards, with the optimal lengths that a run proves.
for size in 3x3 3x4 4x4; do
  slidebench run --size $size --count 1000 --seed 1 --solver optimal --no-report --out "$runs/$size"
  slidebench export "$runs/$size" --out "$runs/$size.csv"
  python -c 'import sys, slidebench as sb; sb.save_boards(sb.read_boards(sys.argv[1]), sys.argv[2])' \
    "$runs/$size.csv" uniform-$size.csv
done

# Every board that is as far from the goal as its size allows.
for hardest in 2x2:6 2x3:21 2x4:36 2x5:55 2x6:80 3x3:31 3x4:53; do
  slidebench scramble --size "${hardest%:*}" --all --depth "${hardest#*:}" --out "hardest-${hardest%:*}.csv"
done

# Larger uniform boards, whose optimal lengths are not known.
for set in 5x5:100 6x6:100 7x7:100 10x10:100 30x30:20; do
  slidebench scramble --size "${set%:*}" --count "${set#*:}" --seed 1 --out "uniform-${set%:*}.csv"
done
