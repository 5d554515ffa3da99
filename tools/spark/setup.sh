# shellcheck shell=bash
# Sourced, after tools/setup.sh, by the scripts that need real Spark.

# usage: spark_python RELEASE ARGUMENT...   Runs a Python that has that release of PySpark. It is installed from
# conda-forge with micromamba, unless SPARK_PYTHON names one.
spark_python() {
  if [[ -n ${SPARK_PYTHON:-} ]]; then
    PYSPARK_PYTHON=$SPARK_PYTHON "$SPARK_PYTHON" "${@:2}"
    return
  fi
  local prefix=${build:?}/spark/$1
  if [[ ! -x $prefix/bin/spark-submit ]]; then
    if ! command -v micromamba >/dev/null; then
      echo "This needs Spark $1. Install micromamba, or set SPARK_PYTHON to a Python that has PySpark." >&2
      return 1
    fi
    echo "Installing PySpark $1 from conda-forge in $prefix" >&2
    micromamba create --quiet --yes --prefix "$prefix" --override-channels -c conda-forge \
      "pyspark=$1" python=3.11 openjdk=17 >&2
  fi
  PYSPARK_PYTHON=$prefix/bin/python micromamba run --prefix "$prefix" python "${@:2}"
}
