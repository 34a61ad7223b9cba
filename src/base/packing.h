// Lossless codes for the arrays of a mesh that repeats itself, as the levels and caps of a character do. They
// apply if the stream has `packs_arrays`, and otherwise code the plain numbers.
#pragma once

#include "base/codec.h"

// Codes `count` rows of `columns` numbers, each `width` bytes wide. A packed row is a varint: 0 before the
// row itself, or else how many rows back an equal one lies.
void su_code_rows(codec *stream, void *rows, size_t width, size_t columns, uint32_t count);

// Like su_code_rows(), for rows that begin `stride` bytes apart. It always packs them.
void su_code_strided_rows(codec *stream, void *rows, size_t width, size_t columns, uint32_t count,
                          size_t stride);

// Codes 32-bit numbers. A packed one is its difference from the one before, as a zigzag varint.
void su_code_sequence(codec *stream, uint32_t *values, uint32_t count);
