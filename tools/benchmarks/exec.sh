#!/usr/bin/env bash
# usage: tools/bench exec [--rows N,N] [--formats csv,parquet] [--only QUERY,QUERY] [--threads N] [--repeat N]
#        tools/bench exec tpch|tpcds [--scale N] [--only QUERY,QUERY] [--threads N] [--repeat N]
# Times `joinsim exec` beside DuckDB and Polars: from files to a file, or on a TPC benchmark in memory. With no argument
# it runs the first and TPC-H. $JOINSIM_PEERS may name a Python environment that already holds them and tpcgen-cli.
set -euo pipefail

peers=${JOINSIM_PEERS:-$JOINSIM_BUILD/peers}
if [[ ! -x $peers/bin/python ]]; then
  conda=$(command -v micromamba || command -v mamba || command -v conda) || {
    echo "tools/bench exec installs DuckDB and Polars from conda-forge, and needs micromamba, mamba or conda for it." >&2
    exit 2
  }
  "$conda" create -y -q -p "$peers" --override-channels -c conda-forge python pip python-duckdb polars numpy pyarrow >&2
fi
scripts=$(dirname "$0")/joins
if [[ ${1:-} != tpc* ]]; then
  "$peers/bin/python" "$scripts/compare.py" --joinsim "$JOINSIM" --data "$JOINSIM_BUILD/bench-data" "$@"
  [[ $# == 0 ]] || exit 0
fi
[[ -x $peers/bin/tpcgen-cli ]] || "$peers/bin/python" -m pip install -q tpcgen-cli >&2
exec "$peers/bin/python" "$scripts/tpc.py" --joinsim "$JOINSIM" "${@:-tpch}"
