# shellcheck shell=bash
# Sourced by the scripts that build joinsim: installs what is missing, and builds.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${JOINSIM_BUILD:-$root/build}
wheels=$build/wheels
arrow=pyarrow-27.0.0

# usage: install_missing PACKAGE...   Elsewhere than on Debian or Ubuntu, CMake names what it cannot find.
install_missing() {
  command -v dpkg-query >/dev/null || return 0
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *'ok installed'* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing from the distribution, with apt-get: ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2 </dev/null
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 </dev/null
}

install_build_tools() {
  install_missing g++ cmake make pkg-config libboost-dev libboost-graph-dev libboost-program-options-dev libeigen3-dev \
    libcctz-dev tzdata libfmt-dev nlohmann-json3-dev libsimdjson-dev liblz4-dev libzstd-dev libsnappy-dev zlib1g-dev \
    libpcre2-dev libutf8proc-dev libxxhash-dev libmbedtls-dev libfast-float-dev
}

# usage: quietly COMMAND...   Shows the command's output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1 </dev/null) || {
    echo "$output" >&2
    return 1
  }
}

# usage: install_wheels FOLDER PIP_ARGUMENT...   Unless the folder is there. It is either whole or missing.
install_wheels() {
  [[ ! -d $1 ]] || return 0
  python3 -m pip --version >/dev/null 2>&1 || install_missing python3-pip || return
  echo "Installing with pip, in $1: ${*:2}" >&2
  local draft
  mkdir -p "$(dirname "$1")" && draft=$(mktemp -d "$1.XXXXXX") || return
  quietly python3 -m pip install --only-binary :all: --retries 1 --target "$draft" "${@:2}" && mv -T "$draft" "$1"
  rm -rf "$draft"
  [[ -d $1 ]]
}

# Prints the folder of Apache Arrow's libraries and headers, or nothing if they cannot be had. Its makers publish them
# in the pyarrow wheel. They do not depend on Python, so the wheel for one version of it serves every machine.
find_arrow() {
  if [[ -v JOINSIM_ARROW ]]; then
    echo "$JOINSIM_ARROW"
  elif install_wheels "$wheels/$arrow" --no-deps --python-version 3.12 "${arrow/-/==}"; then
    echo "$wheels/$arrow/pyarrow"
  else
    echo "Apache Arrow could not be installed, so this build will not read Parquet. tools/test tries again." >&2
  fi
}

# usage: configure [CMAKE_OPTION...]
configure() {
  quietly cmake -S "$root" -B "$build" -DJOINSIM_ARROW="$(find_arrow)" "$@"
}

# usage: build_targets TARGET...   Shows progress only on a first build.
build_targets() {
  local command=(cmake --build "$build" --parallel "$(nproc)" --target "$@")
  if [[ -x $build/joinsim ]]; then
    quietly "${command[@]}"
  else
    echo "Building joinsim in $build. The first build takes a few minutes." >&2
    "${command[@]}" >&2 </dev/null
  fi
}
