#!/usr/bin/env bash
# usage: tools/bench sim
# Times the simulator and the commands built on it, and sets its network model beside SimGrid's.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/../setup.sh"

install_missing libsimgrid-dev
configure -DJOINSIM_BENCH_SIM=ON
build_targets bench_sim
exec "$build/tools/benchmarks/simulator/bench_sim"
