# Finds or unpacks Godot, and builds the addon. Source it after common.sh.

GODOT_CACHE=$root/.cache/godot

is_godot_4() {
    local version
    version=$("$1" --headless --version 2>/dev/null | tail -n 1) || return 1
    [[ $version =~ ^4\.([0-9]+) ]] && [ "${BASH_REMATCH[1]}" -ge 6 ]
}

# Debian unstable has Godot. It is installed in a root of its own, and then pointed at that root's libraries.
unpack_godot() {
    local system=$GODOT_CACHE/root sudo=() mirror libraries program
    has apt-get || { say "This needs Godot 4.6 or newer. Put it on the PATH, or set GODOT to it." && exit 1; }
    install_packages debootstrap debian-archive-keyring patchelf
    say "Unpacking Godot from Debian unstable into .cache/godot"
    [ "$(id -u)" = 0 ] || sudo=(sudo)
    # shellcheck disable=SC2016
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)
    "${sudo[@]}" rm -rf "$GODOT_CACHE"
    mkdir -p "$GODOT_CACHE"
    quietly "${sudo[@]}" debootstrap --variant=minbase sid "$system" ${mirror:+"$mirror"}
    quietly "${sudo[@]}" chroot "$system" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y --no-install-recommends godot godot-template-release
    libraries=$system/usr/lib/$(gcc -dumpmachine)
    cp "$(find "$system/usr" -type f -name '*template*release*' -size +1M | head -n 1)" "$GODOT_CACHE/template_release"
    cp "$system/usr/bin/godot" "$GODOT_CACHE/editor"
    for program in template_release editor; do
        patchelf --set-interpreter "$(echo "$libraries"/ld-linux*)" --force-rpath --set-rpath "$libraries:$libraries/pulseaudio" \
            "$GODOT_CACHE/$program"
        # PulseAudio looks for this library by an absolute path of its own.
        patchelf --add-needed "$(basename "$libraries"/pulseaudio/libpulsecommon-*.so)" "$GODOT_CACHE/$program"
    done
    mv "$GODOT_CACHE/editor" "$GODOT_CACHE/godot"
}

# Sets GODOT, and GODOT_TEMPLATE if that is the one that was unpacked.
find_godot() {
    local candidate
    if [ -n "${GODOT-}" ]; then
        is_godot_4 "$GODOT" || { say "GODOT is $GODOT, which is not Godot 4.6 or newer." && exit 1; }
        return
    fi
    for candidate in $(type -P godot4 godot || true); do
        ! is_godot_4 "$candidate" || { export GODOT=$candidate && return; }
    done
    [ -x "$GODOT_CACHE/godot" ] || unpack_godot
    export GODOT=$GODOT_CACHE/godot GODOT_TEMPLATE=${GODOT_TEMPLATE-$GODOT_CACHE/template_release}
}

dump_godot_api() {
    local version
    version=$("$GODOT" --headless --version | tail -n 1)
    [ "$(cat build/godot/api/version 2>/dev/null)" != "$version" ] || return 0
    mkdir -p build/godot/api
    (cd build/godot/api && quietly "$GODOT" --headless --dump-gdextension-interface --dump-extension-api)
    echo "$version" >build/godot/api/version
}

# build_extension PLATFORM FILE [CMAKE OPTIONS] compiles the library for one platform into the addon.
build_extension() {
    local folder=build/godot/compiled/$1 file=$2
    shift 2
    quietly cmake -S . -B "$folder" -DCMAKE_BUILD_TYPE=Release -DSUNDER_GODOT_API="$root/build/godot/api" -DSUNDER_IO=OFF \
        -DSUNDER_TESTS=OFF -DSUNDER_JOLT=OFF -DSUNDER_BULLET=OFF -DSUNDER_INSTALL=OFF -DSUNDER_WERROR="${SUNDER_WERROR-OFF}" "$@"
    quietly cmake --build "$folder" -j "$jobs" --target sunder_godot
    # Not over the old file, which a running Godot may have mapped.
    install -D "$folder/lib/sunder_godot.module" "build/godot/addons/sunder/bin/$file"
}

# Builds build/godot/addons/sunder for this machine.
build_addon() {
    install_packages build-essential cmake
    install_node_packages
    find_godot
    dump_godot_api
    local machine
    machine=$(uname -m | sed s/aarch64/arm64/)
    if [ "$(uname -s)" = Darwin ]; then
        build_extension native "libsunder.macos.$machine.dylib"
    else
        build_extension native "libsunder.linux.$machine.so"
    fi
    cp -R bindings/godot/addon/. LICENSE build/godot/addons/sunder
}

# copy_project SOURCE TARGET copies a project, puts the addon in it, and imports it.
copy_project() {
    mkdir -p "$2/addons"
    cp -R "$1/." "$2"
    rm -rf "$2/addons/sunder"
    cp -R build/godot/addons/sunder "$2/addons"
    import_project "$2"
}

# Godot 4.6 crashes as it quits a headless import in which it has found a new extension, so they are listed for it.
import_project() {
    mkdir -p "$1/.godot"
    find "$1" -name '*.gdextension' | sed "s|^$1/|res://|" >"$1/.godot/extension_list.cfg"
    quietly "$GODOT" --headless --path "$1" --import
}

# Godot's typing warnings are errors in the demo's settings. Here they are so for the addon's scripts too.
check_gdscript_types() {
    local project=build/godot/types script
    rm -rf $project
    mkdir -p $project/bench
    cp bindings/godot/bench/*.gd $project/bench
    copy_project bindings/godot/demo $project
    printf '[debug]\ngdscript/warnings/directory_rules={"res://addons": 1}\n' >$project/override.cfg
    for script in $(cd $project && find . -name '*.gd'); do
        quietly "$GODOT" --headless --path $project --check-only -s "$script"
    done
}
