name: wheels

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  wheel:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-24.04, ubuntu-24.04-arm, macos-26, windows-2025]
        python: ["3.11", "3.12", "3.13", "3.14"]
    runs-on: ${{ matrix.system }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}

      - if: runner.os == 'Linux'
        run: tools/wheel

      - if: runner.os == 'macOS'
        run: |
          brew install boost cctz eigen@3 fast_float fmt lz4 mbedtls@3 nlohmann-json pcre2 pkgconf simdjson snappy utf8proc xxhash zstd
          export CMAKE_PREFIX_PATH="$(brew --prefix eigen@3):$(brew --prefix mbedtls@3)" MACOSX_DEPLOYMENT_TARGET=26.0
          python -m pip wheel --no-deps --wheel-dir build/plain .
          pipx run --spec delocate delocate-wheel --exclude libarrow --exclude libparquet --wheel-dir build/wheel build/plain/*.whl

      # The code uses 128-bit integers and other extensions of GCC and Clang, so Windows builds it with MinGW.
      - if: runner.os == 'Windows'
        id: msys
        uses: msys2/setup-msys2@v2
        with:
          msystem: ucrt64
          pacboy: >-
            gcc:p pkgconf:p boost:p cctz:p eigen3:p fmt:p lz4:p mbedtls:p nlohmann-json:p pcre2:p simdjson:p snappy:p
            fast_float:p libutf8proc:p xxhash:p zlib:p zstd:p
      - if: runner.os == 'Windows'
        env:
          PREFIX: ${{ steps.msys.outputs.msys2-location }}/ucrt64
        run: |
          export PATH="$(cygpath "$PREFIX/bin"):$PATH" CMAKE_GENERATOR=Ninja CXX=g++ CMAKE_PREFIX_PATH="$PREFIX"
          "$pythonLocation/python" -m pip wheel --no-deps --wheel-dir build/plain .
          pipx run delvewheel repair --add-path "$PREFIX/bin" --wheel-dir build/wheel build/plain/*.whl

      - name: Try the wheel
        run: |
          python -m pip install build/wheel/*.whl
          joinsim example hot-key | joinsim run -
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.system }}-${{ matrix.python }}
          path: build/wheel/*.whl
