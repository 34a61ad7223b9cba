#include "base/context.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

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
    sunder_context made = {.desc = sunder_context_desc_default()};
    if (desc)
        made.desc = *desc;
    if (!context || !made.desc.allocate != !made.desc.release)
        return SUNDER_INVALID_ARGUMENT;

    made.memory.source = made.desc.allocate
                             ? (allocator){made.desc.allocate, made.desc.release, made.desc.allocator_user}
                             : (allocator){default_allocate, default_release, NULL};
    sunder_context *home;
    TRY(ALLOCATE(&made.memory, home, 1));
    *home = made;
    *context = home;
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
