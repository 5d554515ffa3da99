#!/usr/bin/env bash
# usage: tools/bench exec [--rows N,N] [--formats csv,parquet] [--only QUERY,QUERY] [--threads N] [--repeat N]
# Times `joinsim exec` beside DuckDB and Polars. $JOINSIM_PEERS may name a Python environment that already holds them.
set -euo pipefail

peers=${JOINSIM_PEERS:-$JOINSIM_BUILD/peers}
if [[ ! -x $peers/bin/python ]]; then
  conda=$(command -v micromamba || command -v mamba || command -v conda) || {
    echo "tools/bench exec installs DuckDB and Polars from conda-forge, and needs micromamba, mamba or conda for it." >&2
    exit 2
  }
  "$conda" create -y -q -p "$peers" --override-channels -c conda-forge python python-duckdb polars numpy pyarrow >&2
fi
exec "$peers/bin/python" "$(dirname "$0")/joins/compare.py" --joinsim "$JOINSIM" --data "$JOINSIM_BUILD/bench-data" "$@"
