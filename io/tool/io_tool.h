// The public API of libsunder_io, plus what only the apps use. The latter is not installed, and may change.
#ifndef SUNDER_IO_TOOL_H
#define SUNDER_IO_TOOL_H

#include "editing.h"
#include "scene.h"
#include "viewing.h"

#endif
