// The public API of libsunder_io, plus what only the apps use. The latter is not installed, and may change.
#pragma once

#include "editing.h"
#include "scene.h"
#include "viewing.h"
