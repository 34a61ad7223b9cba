#!/usr/bin/env bash
# Installs what the npm package needs, and builds what is out of date: the package, or the given targets of its Makefile.
source "$(dirname "$0")/../../scripts/common.sh"

install_packages make clang lld wasi-libc binaryen
install_packages "libclang-rt-$(clang -dumpversion | cut -d. -f1)-dev-wasm32"
install_node_packages
[ -f bindings/js/dist/sunder.wasm ] || say "Building in bindings/js/"
make -s -C bindings/js -j "$jobs" "$@"
