#include "base/context.h"
#include "math/vector.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_COMPARED_BYTES 64

static void *default_allocate(void *user, size_t bytes)
{
    (void)user;
    return malloc(bytes);
}

static void default_release(void *user, void *block)
{
    (void)user;
    free(block);
}

static void print_warning(void *user, const char *message)
{
    (void)user;
    fprintf(stderr, "Sunder: %s\n", message);
}

const char *sunder_version(void)
{
    return SUNDER_VERSION_STRING;
}

sunder_context_desc sunder_context_desc_default(void)
{
    return (sunder_context_desc){.log = print_warning};
}

sunder_result sunder_context_create(const sunder_context_desc *desc, sunder_context **context)
{
    sunder_context_desc options = desc ? *desc : sunder_context_desc_default();
    if (!context || !options.allocate != !options.release)
        return SUNDER_INVALID_ARGUMENT;

    arena like = {.source = {default_allocate, default_release, NULL}};
    if (options.allocate)
        like.source = (allocator){options.allocate, options.release, options.allocator_user};
    sunder_context *created = su_create(&like, sizeof *created);
    TRY(ALLOCATED(created));
    created->desc = options;
    *context = created;
    return SUNDER_OK;
}

void sunder_context_destroy(sunder_context *context)
{
    if (context)
        su_release(&context->memory);
}

const char *sunder_error_message(const sunder_context *context)
{
    return context ? context->message : "the context is NULL";
}

void su_set_message(sunder_context *context, const char *format, ...)
{
    if (!context)
        return;
    // An argument may be the last message.
    char message[sizeof context->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(context->message, message, strlen(message) + 1);
}

sunder_result sunder_context_fail(sunder_context *context, sunder_result result, const char *message)
{
    return FAIL(context, result, "%s", message ? message : "");
}

void sunder_context_warn(sunder_context *context, const char *message)
{
    if (context && message && context->desc.log)
        context->desc.log(context->desc.log_user, message);
}

static int lower_case(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

// Levenshtein's distance, one row at a time.
uint32_t sunder_name_distance(const char *a, const char *b)
{
    uint32_t row[MAX_COMPARED_BYTES + 1] = {0}, width = 0;
    for (; b && b[width] && width < MAX_COMPARED_BYTES; width++)
        row[width + 1] = width + 1;
    for (uint32_t i = 0; a && a[i] && i < MAX_COMPARED_BYTES; i++) {
        uint32_t diagonal = row[0]++;
        for (uint32_t k = 1; k <= width; k++) {
            uint32_t replaced = diagonal + (lower_case(a[i]) != lower_case(b[k - 1]));
            diagonal = row[k];
            row[k] = min_u32(replaced, 1 + min_u32(row[k], row[k - 1]));
        }
    }
    return row[width];
}
