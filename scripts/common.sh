# What ./dev and the test suites share: installing and building. Source it from bash.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cd "$root"

BUILD_PACKAGES=(build-essential cmake libjansson-dev libmeshoptimizer-dev libdraco-dev libassimp-dev libstb-dev
    libspng-dev libutf8proc-dev libbullet-dev libimgui-dev libsdl2-dev libepoxy-dev libwebp-dev libegl1 libegl-mesa0 libopengl0 libgl1
    libgl1-mesa-dri)
TEST_PACKAGES=(libcmocka-dev libenet-dev libsuitesparse-dev libopenblas-dev xvfb xauth xdotool)
jobs=$(getconf _NPROCESSORS_ONLN 2>/dev/null || echo 2)

# Several builds compile the same files in the same way.
use_ccache() { ! has ccache || export CMAKE_C_COMPILER_LAUNCHER=ccache CMAKE_CXX_COMPILER_LAUNCHER=ccache; }

say() { printf '%s\n' "$*" >&2; }

has() { command -v "$1" >/dev/null; }

use_ccache

# Runs a command, and prints what it said only if it fails.
quietly() {
    local log
    if ! log=$("$@" 2>&1); then
        say "$log"
        exit 1
    fi
}

# Under `test all`, which sets SUNDER_PREPARED, this waits for any other suite's turn to end.
in_turn() {
    if [ -n "${SUNDER_PREPARED-}" ]; then
        flock "$root/build/turn.lock" "$@"
    else
        "$@"
    fi
}

install_packages() {
    if ! has apt-get || ! has dpkg-query; then
        [ -f build/bin/sunder ] || say "This is not Debian or Ubuntu. Install your system's equivalents of: $*"
        return
    fi
    local missing=() name sudo=()
    for name; do
        [ "$(dpkg-query -W -f='${db:Status-Status}' "$name" 2>/dev/null)" = installed ] || missing+=("$name")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    say "Installing with apt-get: ${missing[*]}"
    [ "$(id -u)" = 0 ] || sudo=(sudo)
    quietly in_turn "${sudo[@]}" apt-get update -qq
    quietly in_turn "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# The package of each program that is not on the PATH, from pairs of the two.
packages_for() {
    while [ $# -gt 0 ]; do
        has "$1" || echo "$2"
        shift 2
    done
}

install_node_packages() {
    [ -z "${SUNDER_PREPARED-}" ] || return 0
    # shellcheck disable=SC2046
    install_packages ca-certificates $(packages_for node nodejs npm npm)
    if ! has node || [ "$(node -p 'parseInt(process.versions.node)')" -lt 18 ]; then
        say "This needs Node.js 18 or newer."
        exit 1
    fi
    if ! cmp -s package-lock.json node_modules/.installed-lock; then
        say "Installing the npm packages in package.json into node_modules/"
        npm ci --install-links=false --no-audit --no-fund --loglevel=error >&2
        cp package-lock.json node_modules/.installed-lock
    fi
    npx tsc
}

cmake_finds_jolt() {
    local probe status
    probe=$(mktemp -d)
    printf 'cmake_minimum_required(VERSION 3.21)\nproject(probe CXX)\nfind_package(Jolt CONFIG REQUIRED)\n' >"$probe/CMakeLists.txt"
    cmake -S "$probe" -B "$probe" >/dev/null 2>&1 && status=0 || status=1
    rm -r "$probe"
    return "$status"
}

conda_tool() { type -P micromamba mamba conda | head -n 1 || true; }

# conda_install NAME PACKAGE puts it in .cache/NAME, or leaves nothing there.
conda_install() {
    install_packages ca-certificates
    say "Installing $2 from conda-forge into .cache/$1"
    "$(conda_tool)" create -y -q -p "$root/.cache/$1" --override-channels -c conda-forge "$2" >&2 && return
    rm -rf "$root/.cache/$1"
    return 1
}

# Jolt is not in Debian. Without it everything runs on Bullet.
install_jolt() {
    [ -z "${SUNDER_PREPARED-}" ] || return 0
    [ ! -d .cache/jolt/include/Jolt ] || return 0
    ! cmake_finds_jolt || return 0
    if [ -z "$(conda_tool)" ]; then
        say "Using Bullet: Jolt comes from conda-forge, and there is no micromamba, mamba or conda on the PATH."
    elif ! { grep -qw avx2 /proc/cpuinfo || sysctl -n machdep.cpu.leaf7_features | grep -q AVX2; } 2>/dev/null; then
        say "Using Bullet: conda-forge's Jolt needs a processor with AVX2."
    else
        conda_install jolt 'jolt-physics>=5.5,<6' || say "Using Bullet: Jolt could not be installed."
    fi
}

# build FOLDER TARGET [CMAKE OPTIONS]
build() {
    local folder=$1 target=$2
    shift 2
    # `test all` has built this one, and other suites are using it.
    [ -z "${SUNDER_PREPARED-}" ] || [ "$folder" != build ] || return 0
    [ -d "$folder/bin" ] || say "Building in $folder/"
    quietly cmake -S . -B "$folder" -DSUNDER_IO=ON -DSUNDER_WERROR="${SUNDER_WERROR-OFF}" "$@"
    quietly cmake --build "$folder" -j "$jobs" --target "$target"
}

# run_ctest FOLDER [OPTIONS]
run_ctest() { ctest -j "$jobs" --output-on-failure --no-tests=error --test-dir "$@"; }

# build_native TARGET, with the tests.
build_native() { build build "$1" -DCMAKE_BUILD_TYPE=Release -DSUNDER_TESTS=ON; }

# build_sanitized FOLDER COMPILER_OPTIONS TARGET... builds under ASan and UBSan, and fit for libFuzzer.
build_sanitized() {
    local folder=$1 options=$2
    shift 2
    prepare_tests
    install_packages clang libclang-rt-dev llvm ninja-build
    mkdir -p "$folder"
    quietly flock "$folder" cmake -S . -B "$folder" -G Ninja -DCMAKE_BUILD_TYPE=None -DSUNDER_FUZZ=ON \
        -DSUNDER_FUZZ_OPTIONS="-O1;-gline-tables-only;$options" -DSUNDER_SANITIZE=address,undefined,float-cast-overflow \
        -DSUNDER_INSTALL=OFF -DSUNDER_TESTS=ON -DSUNDER_IO=ON -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++
    quietly flock "$folder" cmake --build "$folder" -j "$jobs" --target "$@"
}

# The tests and the short runs of the fuzzer share this one. Addresses, which differ from run to run, steer nothing in it.
build_for_sanitize() {
    build_sanitized build-sanitize "-fno-sanitize-coverage=trace-cmp,stack-depth" "$@"
}

build_tool() {
    install_packages "${BUILD_PACKAGES[@]}"
    install_jolt
    build build "$1" -DCMAKE_BUILD_TYPE=Release
}

prepare_tests() {
    install_packages "${BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}"
    install_jolt
    install_node_packages
}
