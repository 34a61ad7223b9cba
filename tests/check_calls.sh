#!/usr/bin/env bash
# Fails if files of the core, of io or of the apps call each other in a circle. It reads the objects in the given build
# folder. A backend is one class in several files, and is left out.
set -euo pipefail
cd "$(dirname "$0")/.."
objects=()
for source in $(find src io apps -name '*.c' -o -name '*.cpp'); do
    objects+=("$1/${source%%/*}"/CMakeFiles/*.dir/"${source#*/}.o")
done

# Lines of a symbol and a file, by symbol.
symbols() { nm --print-file-name --extern-only --portability "$1" "${objects[@]}" | awk '{print $2, $1}' | sort; }

join <(symbols --undefined-only) <(symbols --defined-only) | cut -d ' ' -f 2,3 | tsort >/dev/null
