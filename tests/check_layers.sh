#!/usr/bin/env bash
# Fails if a file includes a folder or a library that its own folder may not use. docs/architecture.md draws the layers.
set -euo pipefail
cd "$(dirname "$0")/.."

# Each line has a folder, and then the folders and the libraries that it uses directly. It may also use all that
# those folders may, so a folder comes after them, and no two can include each other.
LAYERS='
src/math
src/base                src/math
src/geometry            src/base
src/geometry/dissect    src/geometry
src/geometry/repair     src/geometry
src/structure/graph     src/base
src/structure/solver    src/structure/graph
src/structure           src/structure/solver
src/rig                 src/base
src/snow                src/geometry
src/texture             src/base
src/fracture            src/texture src/geometry/dissect src/geometry/repair src/structure
src/split               src/fracture
src/merge               src/geometry src/rig
src/merge/segmentation  src/merge
src/character/bake      src/merge
src/character/bake/stump src/character/bake
src/character/bake/marks src/character/bake
src/character/runtime   src/character/bake
src/character/cut       src/character/runtime src/geometry/dissect
src/world/core          src/geometry
src/world/debris        src/world/core
src/world/snow          src/world/core src/snow
src/world/characters    src/world/core src/character/cut src/snow
src/world/structures    src/world/core src/split
src/world/weapons       src/world/characters src/world/structures
src/world/snapshots     src/world/weapons
src/world/replay        src/world/snapshots src/world/debris src/world/snow
src/world               src/world/replay src/world/debris src/world/snow

backends                algorithm atomic cmath cstring functional map memory mutex new unordered_map unordered_set utility vector
backends/bullet         backends btBulletDynamicsCommon.h BulletCollision
backends/jolt           backends Jolt
backends/conformance

io/tool                 sunder/io.h
io/util                 io/tool src/math iconv.h jansson.h spng.h stb_image.h stb_image_write.h utf8proc.h webp
io/gltf                 io/util draco meshoptimizer.h
io/import               io/gltf assimp meshoptimizer.h stb_image.h
io/config               io/gltf
io/export               io/gltf
io/breakable            io/export
io/rigged               io/export
io/simulation           io/breakable io/rigged
io/load                 io/config io/import io/rigged

apps/shared             io/tool src/math
apps/shared/render      apps/shared epoxy SDL.h shaders.h stb_image.h webp
apps/shared/scene       apps/shared
apps/shared/view        apps/shared/render apps/shared/scene
apps/demos/models       apps/shared
apps/demos              apps/demos/models apps/shared/scene
apps/sandbox/ui         cstdio cstring epoxy imgui.h SDL.h
apps/sandbox            apps/sandbox/ui apps/shared/view jansson.h
apps/cli                apps/demos apps/sandbox

bindings/godot/src/glue      src/math gdextension_interface.h godot_api.h
bindings/godot/src/physics   bindings/godot/src/glue
bindings/godot/src/meshes    bindings/godot/src/glue
bindings/godot/src/network   bindings/godot/src/meshes
bindings/godot/src/world     bindings/godot/src/physics bindings/godot/src/network
bindings/godot/src/nodes     bindings/godot/src/world
bindings/godot/src           bindings/godot/src/nodes
'

# The core has no files, threads or clocks, so it gets only the first of these.
CORE_HEADERS="include/sunder float.h math.h stdarg.h stdbool.h stddef.h stdint.h stdio.h stdlib.h string.h"
SYSTEM_HEADERS="ctype.h dirent.h dlfcn.h errno.h fcntl.h limits.h locale.h malloc.h pthread.h sched.h signal.h stdatomic.h strings.h sys time.h unistd.h"

declare -A allowed
while read -r folder uses; do
    [ -n "$folder" ] || continue
    allowed[$folder]=" $folder $CORE_HEADERS "
    [[ $folder == src/* ]] || allowed[$folder]+="$SYSTEM_HEADERS "
    for used in $uses; do
        [[ ! -d $used || -v allowed[$used] ]] || { echo "$used must come before $folder in the layers" && exit 1; }
        allowed[$folder]+="${allowed[$used]-$used} "
    done
done <<<"$LAYERS"

status=0
while IFS=: read -r file line header; do
    folder=${file%/*}
    # A header of ours stands for its folder, and any other for its library.
    used=${header%%/*}
    for path in include/"$header" io/tool/"$header" src/"$header" "${file%%/*}/$header" "$folder/$header"; do
        [[ ! -f $path ]] || used=${path%/*}
    done
    [[ $file != bindings/* || ! -f bindings/godot/src/$header ]] || used=bindings/godot/src/${header%/*}
    [ "$header" != sunder/io.h ] || used=$header
    if [[ $header == *..* || ${allowed[$folder]-} != *" $used "* ]]; then
        echo "$file:$line: $folder may not include $header"
        status=1
    fi
done < <(grep -rnE '^\s*#\s*include' src io backends apps bindings/godot/src | sed -E 's/\s*#\s*include\s*[<"]([^>"]*).*/\1/')
exit $status
