// The values of options that verbs share.
#include "cli.h"

#include "shared/backends.h"

int read_numbers(const command *call, const option *given, double *numbers, int count)
{
    const char *text = given->value;
    for (int i = 0; i < count; i++) {
        char *end;
        numbers[i] = strtod(text, &end);
        if (end == text || *end != (i + 1 < count ? ',' : '\0') || !isfinite(numbers[i]))
            return count == 1
                       ? usage_error(call, "--%s must be a number%s, not \"%s\"", given->name,
                                     *end == ',' ? " with a decimal point" : "", given->value)
                       : usage_error(call, "--%s must be %d numbers with commas between them, not \"%s\"",
                                     given->name, count, given->value);
        text = end + 1;
    }
    return 0;
}

int read_backend(const command *call, const option *given, const char **name)
{
    *name = given->value;
    return is_backend_name(*name) ? 0
                                  : usage_error(call, "--backend must be jolt or bullet, not \"%s\"", *name);
}

int read_size(const command *call, const option *given, render_frame *frame)
{
    const int most = 8192;
    double sides[2] = {0};
    int status = read_numbers(call, given, sides, 2);
    if (status || fmin(sides[0], sides[1]) < 16 || fmax(sides[0], sides[1]) > most)
        return status ? status : usage_error(call, "each side of --size must be from 16 to %d", most);
    frame->width = (int)sides[0];
    frame->height = (int)sides[1];
    return 0;
}

int read_view_option(const command *call, const option *given, scene_view *viewer)
{
    if (is_option(given, "explode")) {
        int status = read_numbers(call, given, &viewer->explode, 1);
        return status || (viewer->explode >= 0 && viewer->explode <= 100)
                   ? status
                   : usage_error(call, "--explode must be from 0 to 100");
    }
    if (!is_option(given, "show"))
        return unknown_option(call, given->name);
    for (viewer->overlay = SHOW_STRESS; viewer->overlay < SHOW_COUNT; viewer->overlay++)
        if (strcmp(given->value, OVERLAY_NAMES[viewer->overlay]) == 0)
            return 0;
    return usage_error(
        call, "--show must be stress, bonds, colliders, anchors, chunks, skeleton or cloth, not \"%s\"",
        given->value);
}

bool has_flag(const command *call, const char *name)
{
    for (int i = 0; i < MAX_FLAGS && call->verb->flags[i]; i++)
        if (strcmp(call->verb->flags[i], name) == 0)
            return call->flags[i];
    return false;
}

sunder_result open_wardrobe(command *call)
{
    sunder_load_desc desc = load_options(call->allow_outside);
    return sunder_wardrobe_create(call->context, &desc, &call->wardrobe);
}

sunder_result load_input(command *call)
{
    sunder_load_desc desc = load_options(call->allow_outside);
    return sunder_model_load(call->context, call->input, &desc, &call->model);
}
