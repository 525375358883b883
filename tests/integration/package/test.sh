#!/usr/bin/env bash
# Uses Hotglass as other projects do, in a folder outside the checkout.
#
#   test.sh installed SOURCE BUILD   the installed tree, the examples in the docs, and the .deb
#   test.sh fetched SOURCE BUILD     FetchContent from a git repository
set -euo pipefail
shopt -s nullglob

part=$1 source=$2 build=$3
examples=$source/examples/embedding
primes=$source/examples/engine/primes.mini
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

expect() { # OUTPUT COMMAND...
  local output
  output=$("${@:2}")
  [[ $output == "$1" ]] && return
  echo "${*:2}: expected (<) and found (>):"
  diff <(echo "$1") <(echo "$output")
}

build_user() { # FOLDER CMAKE_OPTION...
  cmake -S "$source/tests/integration/package/user" -B "$1" -G Ninja "-DEXAMPLES=$examples" "${@:2}"
  cmake --build "$1" --parallel "$(nproc)"
  expect '1 2 5 10 17' "$1/c_shared"
  expect '0 1 2 3 4' "$1/c_static" 'round(log(exp(x)))'
}

run_cxx_users() { # FOLDER
  expect '1 3 6 10 15 ' "$1/cxx_shared"
  expect "$("$build/examples/engine/mini_step1_interpreter" "$primes")" "$1/cxx_engine" "$primes"
}

compile() { # PACKAGE FILE
  local compiler=(cc -std=c99)
  [[ $2 == *.c ]] || compiler=(c++ -std=c++20)
  # shellcheck disable=SC2046
  "${compiler[@]}" -Wall -Wextra -pedantic -Werror "$2" $(pkg-config --cflags --libs "$1") -o example
}

# Runs a page's C and C++ blocks, whose output is the next block.
run_page() { # NAME
  mkdir "$1" && cd "$1"
  awk '/^```/ { file = inside ? "" : (++count) "." substr($0, 4); inside = !inside; next }
       inside { print > file }' "$source/docs/$1.md"
  local block package
  for block in [0-9]*.c [0-9]*.cpp; do
    package=hotglass
    ! grep -q engine.hpp "$block" || package=hotglass-engine
    compile $package "$block"
    expect "$(<"$((${block%.*} + 1)).text")" ./example
  done
  cd ..
}

foreign_exports() { nm -D --defined-only "$1" | awk '$3 !~ /^hg_/'; }

# Each public header must compile when it is the only one included.
compile_headers() { # INCLUDE_DIRECTORY
  local header warnings=(-Wall -Wextra -pedantic -Werror -fsyntax-only)
  for header in "$1"/hotglass/*.h; do
    cc -std=c99 "${warnings[@]}" -xc - <<<"#include \"$header\""
  done
  for header in "$1"/hotglass/*.h "$1"/hotglass/*.hpp "$1"/hotglass/engine/*; do
    # shellcheck disable=SC2046
    c++ -std=c++20 "${warnings[@]}" $(pkg-config --cflags hotglass-engine) -xc++ - \
      <<<"#include \"$header\""
  done
}

run_tutorial() { # PREFIX
  local step expected
  cmake -S "$1/share/doc/hotglass/examples/engine" -B mini -G Ninja "-DCMAKE_PREFIX_PATH=$1"
  cmake --build mini
  expected=$(mini/mini_step1_interpreter "$primes")
  for step in mini/mini_step[23]*; do expect "$expected" "$step" "$primes"; done
  expect "$expected" mini/mini_step3_jit "$primes" page.html 2>inspection.txt
  grep -q is-prime inspection.txt && grep -q is-prime page.html
}

installed() {
  cmake --install "$build" --prefix "$scratch/staged"
  mv staged prefix # The tree must not remember where it was installed.
  local libraries
  libraries=$(dirname "$(find "$scratch/prefix" -name libhotglass.so)")
  export PATH=$scratch/prefix/bin:$PATH PKG_CONFIG_PATH=$libraries/pkgconfig

  expect '3 ' hotglass forth -e '1 2 + .'
  expect 1169.18 hotglass prefix/share/doc/hotglass/examples/formula/loan.formula \
    amount=200000 percent=5 years=25
  expect '' foreign_exports "$libraries/libhotglass.so"
  for command in $(hotglass --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'); do
    grep -q "^\.SS $command\$" prefix/share/man/man1/hotglass.1 ||
      { echo "the manual page lacks $command" && false; }
  done

  compile_headers "$scratch/prefix/include"
  build_user only-c "-DCMAKE_PREFIX_PATH=$scratch/prefix"
  build_user with-cxx "-DCMAKE_PREFIX_PATH=$scratch/prefix" -DWITH_CXX=ON
  run_cxx_users with-cxx

  # shellcheck disable=SC2046
  cc "$examples/calculator.c" -o static $(pkg-config --static --cflags --libs hotglass)
  expect '1 2 5 10 17' ./static # The shared library is not on the loader's path yet.
  export LD_LIBRARY_PATH=$libraries
  run_page formulas
  run_page embedding
  run_page engine
  run_tutorial "$scratch/prefix"

  command -v dpkg-deb >/dev/null || return 0
  cpack --config "$build/CPackConfig.cmake" -B "$scratch/deb"
  dpkg-deb --extract deb/hotglass_*.deb unpacked
  expect 5 unpacked/usr/bin/hotglass formula 'hypot(3, x)' x=4
}

fetched() {
  # The files as they are now, whether or not they are in a repository.
  git init -q -b main origin
  git -C origin --work-tree="$source" add -A
  git -C origin -c user.name=test -c user.email=test@localhost commit -q -m Snapshot

  # Unoptimized and without a back end: that is the least to compile, and nothing else tests it.
  build_user user "-DHOTGLASS_URL=file://$scratch/origin" -DWITH_CXX=ON -DHOTGLASS_BACKEND=none
  run_cxx_users user
}

"$part"
