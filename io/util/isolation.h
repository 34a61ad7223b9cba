// Runs a third party's decoder in a child process, so that a crash, a hang or a huge allocation on a broken
// file becomes a message. This guards against accidents; the child has all the rights of its parent.
#ifndef SUNDER_IO_UTIL_ISOLATION_H
#define SUNDER_IO_UTIL_ISOLATION_H

#include "util/common.h"

// It sees a copy of the caller's memory, so only its output, warnings and message come back.
typedef sunder_result isolated_work(sunder_context *context, pool *memory, const void *data, bytes *output);

// `decoder` names it in messages. Where no process can be started, the work is done in this one.
sunder_result sio_isolate(sunder_context *context, pool *memory, const char *decoder, isolated_work *work,
                          const void *data, bytes *output);

// Isolated work calls these around the decoder, which gets time and memory in proportion to its input.
void sio_begin_limits(size_t input_bytes);
void sio_end_limits(void);

#endif
