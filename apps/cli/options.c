// Reads the options, and opens the inputs, that several verbs share.
#include "cli.h"

#include "shared/backends.h"

int read_numbers(const command *cmd, const option *opt, double *numbers, int count)
{
    const char *text = opt->value;
    for (int i = 0; i < count; i++) {
        char *end;
        numbers[i] = strtod(text, &end);
        if (end == text || *end != (i + 1 < count ? ',' : '\0') || !isfinite(numbers[i]))
            return count == 1
                       ? usage_error(cmd, "--%s must be a number%s, not \"%s\"", opt->name,
                                     *end == ',' ? " with a decimal point" : "", opt->value)
                       : usage_error(cmd, "--%s must be %d numbers with commas between them, not \"%s\"",
                                     opt->name, count, opt->value);
        text = end + 1;
    }
    return 0;
}

int read_backend(command *cmd, const option *opt)
{
    cmd->backend = opt->value;
    return is_backend_name(opt->value)
               ? 0
               : usage_error(cmd, "--backend must be jolt or bullet, not \"%s\"", opt->value);
}

int read_size(const command *cmd, const option *opt, render_frame *frame)
{
    const int max_side = 8192;
    double sides[2] = {0};
    TRY_STATUS(read_numbers(cmd, opt, sides, 2));
    if (fmin(sides[0], sides[1]) < 16 || fmax(sides[0], sides[1]) > max_side)
        return usage_error(cmd, "each side of --size must be from 16 to %d", max_side);
    frame->width = (int)sides[0];
    frame->height = (int)sides[1];
    return 0;
}

int read_view_option(command *cmd, const option *opt, scene_view *viewer)
{
    if (is_option(opt, "backend"))
        return read_backend(cmd, opt);
    if (is_option(opt, "explode")) {
        TRY_STATUS(read_numbers(cmd, opt, &viewer->explode, 1));
        bool is_valid = viewer->explode >= 0 && viewer->explode <= 100;
        return is_valid ? 0 : usage_error(cmd, "--explode must be from 0 to 100");
    }
    if (!is_option(opt, "show"))
        return unknown_option(cmd, opt->name);
    for (viewer->overlay = SHOW_STRESS; viewer->overlay < SHOW_COUNT; viewer->overlay++)
        if (strcmp(opt->value, OVERLAY_NAMES[viewer->overlay]) == 0)
            return 0;
    return usage_error(
        cmd, "--show must be stress, bonds, colliders, anchors, chunks, skeleton or cloth, not \"%s\"",
        opt->value);
}

bool has_flag(const command *cmd, const char *name)
{
    for (int i = 0; i < MAX_FLAGS && cmd->verb->flags[i]; i++)
        if (strcmp(cmd->verb->flags[i], name) == 0)
            return cmd->flags[i];
    return false;
}

sunder_result open_wardrobe(command *cmd)
{
    return sunder_wardrobe_create(cmd->context, &cmd->load_desc, &cmd->wardrobe);
}

sunder_result load_input(command *cmd)
{
    return sunder_model_load(cmd->context, cmd->input, &cmd->load_desc, &cmd->model);
}

int read_interior(command *cmd, const option *opt, sunder_rig_desc *desc)
{
    bool is_kind = is_option(opt, "interior");
    if (is_kind && strcmp(opt->value, "flesh") != 0 && strcmp(opt->value, "machine") != 0)
        return usage_error(cmd, "--interior must be flesh or machine, not \"%s\"", opt->value);
    *(is_kind ? &desc->interior : &desc->interior_texture) = opt->value;
    return 0;
}

int read_covering(command *cmd, const option *opt)
{
    const char *equals = strrchr(opt->value, '=');
    uint32_t kind = equals && equals > opt->value ? sunder_find_covering_kind(equals + 1) : SUNDER_NONE;
    if (kind == SUNDER_NONE)
        return usage_error(cmd, "--covering must be NAME=flesh, hair, cloth or armour, not \"%s\"",
                           opt->value);
    size_t size = (size_t)(equals - opt->value);
    sunder_covering covering = {kind, memcpy(xcalloc(size + 1, 1), opt->value, size)};
    APPEND(cmd->coverings, covering);
    return 0;
}
