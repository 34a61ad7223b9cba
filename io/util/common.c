// Error messages, pools, buffers, JSON arrays and spelling suggestions.
#include "util/common.h"

#include <stdarg.h>
#include <stdio.h>

#define MESSAGE_BYTES 1024

void sio_set_message(sunder_context *context, const char *format, ...)
{
    char message[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    sunder_context_fail(context, SUNDER_INVALID_DATA, message);
}

void sio_warn(sunder_context *context, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char warning[MESSAGE_BYTES];
    vsnprintf(warning, sizeof warning, format, arguments);
    sunder_context_warn(context, warning);
    va_end(arguments);
}

void *sio_adopt(pool *memory, void *block)
{
    if (block && sio_append(&memory->blocks, &block, sizeof block) == SUNDER_OK)
        return block;
    free(block);
    return NULL;
}

json_t *sio_adopt_json(pool *memory, json_t *value)
{
    if (!memory->values)
        memory->values = json_array();
    return json_array_append_new(memory->values, value) ? NULL : value;
}

void *sio_allocate(pool *memory, size_t count, size_t size)
{
    return sio_adopt(memory, calloc(count ? count : 1, size));
}

char *sio_format(pool *memory, const char *format, ...)
{
    va_list arguments, arguments_copy;
    va_start(arguments, format);
    va_copy(arguments_copy, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    char *text = sio_allocate(memory, size, 1);
    if (text)
        vsnprintf(text, size, format, arguments_copy);
    va_end(arguments_copy);
    va_end(arguments);
    return text;
}

const char *sio_format_label(char *label, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(label, LABEL_BYTES, format, arguments);
    va_end(arguments);
    return label;
}

void sio_free_pool(pool *memory)
{
    for (size_t i = 0; i < memory->blocks.size / sizeof(void *); i++)
        free(((void **)memory->blocks.data)[i]);
    free(memory->blocks.data);
    json_decref(memory->values);
    *memory = (pool){0};
}

sunder_result sio_append(buffer *target, const void *data, size_t size)
{
    if (!size)
        return SUNDER_OK;
    if (size > target->capacity - target->size) {
        size_t capacity = target->size + target->size / 2 + size + 64;
        uint8_t *grown = realloc(target->data, capacity);
        TRY(ALLOCATED(grown));
        target->data = grown;
        target->capacity = capacity;
    }
    memcpy(target->data + target->size, data, size);
    target->size += size;
    return SUNDER_OK;
}

json_t *sio_json_floats(const float *values, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        if (json_array_append_new(array, json_real(values[i]))) {
            json_decref(array);
            return NULL;
        }
    return array;
}

bool sio_match_name(name_search *search, const char *known)
{
    size_t distance = sunder_name_distance(search->wanted, known);
    if (*known && (!search->best || distance < search->distance)) {
        search->best = known;
        search->distance = distance;
    }
    bool matches = strcmp(search->wanted, known) == 0;
    search->found |= matches;
    return matches;
}

const char *sio_format_hint(name_search *search)
{
    if (!search->best)
        return "";
    snprintf(search->hint, sizeof search->hint, "; did you mean \"%.128s\"?", search->best);
    return search->hint;
}
