// All of libsunder_io, with what only the tool uses. That part is neither installed nor exported, and may
// change.
#ifndef SUNDER_IO_TOOL_H
#define SUNDER_IO_TOOL_H

#include "editing.h"
#include "scene.h"
#include "viewing.h"

#endif
