// sunder damage
#include "cli.h"

// A cut may leave many pieces. The pool's memory is not touched until they take it.
#define PIECES_PER_CUT 2048
#define SPARE_BYTES (16 << 20)

typedef struct deed {
    const char *kind; // The option's name.
    char *bone;       // NULL for a slice or a wound, which has numbers.
    uint32_t level;
    double numbers[6];
} deed;

typedef struct harming {
    command *call;
    const char *clip, *config;
    double time, seed;
    bool posed;
    uint32_t cut_count;
    LIST(deed) deeds;
    LIST(const char *) bones;
    LIST(const sunder_limb *) limbs;
    sunder_limb_pool *pool;
    sunder_character *character;
    posture pose;
    json_t *report;
} harming;

static int read_deed(harming *work, const option *given)
{
    size_t size = strlen(given->value);
    deed next = {given->name, memcpy(zeroed(size + 1, 1), given->value, size), .level = 0};
    APPEND(work->deeds, next);
    APPEND(work->bones, next.bone);
    if (!is_option(given, "level"))
        return 0;
    char *equals = strrchr(next.bone, '='), *end;
    long level = equals ? strtol(equals + 1, &end, 10) : 0;
    if (!equals || end == equals + 1 || *end || level < 0)
        return usage_error(work->call, "--level must be BONE=N with N from 0, not \"%s\"", given->value);
    *equals = '\0';
    work->deeds.items[work->deeds.count - 1].level = (uint32_t)fmin((double)level, UINT32_MAX);
    return 0;
}

static int read_cut(harming *work, const option *given)
{
    deed next = {.kind = given->name};
    const double *n = next.numbers;
    bool slices = is_option(given, "slice");
    int status = read_numbers(work->call, given, next.numbers, slices ? 6 : 4);
    if (status)
        return status;
    if (slices && n[3] == 0 && n[4] == 0 && n[5] == 0)
        return usage_error(work->call,
                           "the normal of --slice is zero; its last three numbers must point across the cut");
    if (!slices && !(n[3] > 0 && n[3] <= 1e6))
        return usage_error(work->call, "the radius of --wound must be above 0 and at most 1e6");
    APPEND(work->deeds, next);
    work->cut_count++;
    return 0;
}

static int read_option(harming *work, const option *given)
{
    if (is_option(given, "slice") || is_option(given, "wound"))
        return read_cut(work, given);
    if (is_option(given, "sever") || is_option(given, "degrade") || is_option(given, "level"))
        return read_deed(work, given);
    if (is_option(given, "clip") || is_option(given, "config")) {
        *(is_option(given, "clip") ? &work->clip : &work->config) = given->value;
        return 0;
    }
    bool timed = is_option(given, "time");
    if (!timed && !is_option(given, "seed"))
        return unknown_option(work->call, given->name);
    double *number = timed ? &work->time : &work->seed;
    int status = read_numbers(work->call, given, number, 1);
    work->posed |= timed;
    return status || (*number >= 0 && *number <= 1e15)
               ? status
               : usage_error(work->call, "--%s must be from 0 to 1e15", given->name);
}

static sunder_result take_pose(harming *work)
{
    sunder_context *context = work->call->context;
    const sunder_character_asset_info *asset = sunder_character_asset_get_info(work->call->character_asset);
    const sunder_part_info *info = sunder_part_get_info(asset->part);
    const sunder_clip *clip = work->posed && info->clip_count ? info->clips : NULL;
    if (work->posed && !info->clip_count && !work->clip)
        sunder_context_warn(context, "it has no clips, so --time does nothing");
    TRY(work->clip ? find_clip(context, asset->part, work->clip, &clip) : SUNDER_OK);
    uint32_t room = work->deeds.count < asset->settings->rule_count ? work->deeds.count + 1
                                                                    : asset->settings->rule_count + 1;
    size_t bytes = room * asset->limb_bytes + 1;
    if (work->cut_count)
        bytes += 8 * sunder_part_blob_size(asset->part) + (size_t)SPARE_BYTES * (work->cut_count + 1);
    TRY(sunder_limb_pool_create(context, room + PIECES_PER_CUT * work->cut_count, bytes, &work->pool));
    TRY(sunder_character_create(context, &(sunder_character_desc){NULL, work->pool, (uint64_t)work->seed},
                                &work->character));
    TRY(sunder_character_initialise(context, work->character, work->call->character_asset));
    posture_set(&work->pose, asset->part, clip, work->time);
    sunder_transform here = sunder_transform_at(0, 0, 0);
    return sunder_character_set_pose(context, work->character, &here, work->pose.matrices,
                                     work->pose.morph_weights, 0);
}

// Returns the last, or NULL.
static const sunder_limb *collect_limbs(harming *work)
{
    sunder_character_event event = {0};
    while (sunder_character_take_events(work->character, &event, 1))
        if (event.limb)
            APPEND(work->limbs, event.limb);
    return event.limb;
}

// A blade goes through what has come off before, too.
static sunder_result slice_all(harming *work, const double *n, bool *changed)
{
    sunder_blade blade = sunder_blade_default();
    blade.point = (dvec3){n[0], n[1], n[2]};
    blade.normal = (dvec3){n[3], n[4], n[5]};
    TRY(sunder_character_slice(work->call->context, work->character, &blade, changed));
    for (uint32_t i = 0, count = work->limbs.count; i < count; i++) {
        const sunder_limb *pieces;
        TRY(sunder_limb_slice(work->call->context, work->limbs.items[i], &work->limbs.items[i]->transform,
                              &blade, &pieces));
        *changed |= pieces != NULL;
        work->limbs.items[i] = pieces ? pieces : work->limbs.items[i];
        while (pieces && (pieces = pieces->next))
            APPEND(work->limbs, pieces);
    }
    return SUNDER_OK;
}

static sunder_result do_cut(harming *work, const deed *own)
{
    const double *n = own->numbers;
    uint32_t before = work->limbs.count;
    bool changed = false, slices = *own->kind == 's';
    sunder_wound wound = sunder_wound_default();
    wound.point = (dvec3){n[0], n[1], n[2]};
    wound.radii.x = wound.radii.y = wound.radii.z = slices ? 0 : (float)n[3];
    wound.carves = true;
    TRY(slices ? slice_all(work, n, &changed)
               : sunder_character_wound(work->call->context, work->character, &wound, &changed));
    collect_limbs(work);
    json_array_append_new(work->report, json_pack("{sssbsI}", "action", own->kind, "changed", changed,
                                                  "pieces", (json_int_t)work->limbs.count - before));
    char message[200];
    snprintf(message, sizeof message, "--%s at %g,%g,%g misses the skin, and changed nothing", own->kind,
             n[0], n[1], n[2]);
    if (!changed)
        sunder_context_warn(work->call->context, message);
    else if (!sunder_part_get_info(sunder_character_get_info(work->character)->part)->mesh->index_count)
        sunder_context_warn(work->call->context,
                            "nothing is left of the body; a wound's radius is in metres");
    return SUNDER_OK;
}

static sunder_result do_deed(harming *work, const deed *own)
{
    if (!own->bone)
        return do_cut(work, own);
    sunder_context *context = work->call->context;
    uint32_t version = sunder_character_get_info(work->character)->version, level = 0;
    bool cuts = *own->kind == 's';
    TRY(cuts                ? sunder_character_sever(context, work->character, own->bone, NULL, NULL)
        : *own->kind == 'd' ? sunder_character_degrade(context, work->character, own->bone, NULL)
                            : sunder_character_set_level(context, work->character, own->bone, own->level));
    TRY(cuts ? SUNDER_OK : sunder_character_get_level(context, work->character, own->bone, &level));
    bool changed = sunder_character_get_info(work->character)->version != version;
    const sunder_limb *limb = collect_limbs(work);
    json_array_append_new(work->report,
                          json_pack("{sssosbso*so*}", "action", own->kind, "bone", json_text(own->bone),
                                    "changed", changed, "level", cuts ? NULL : json_integer(level), "mass",
                                    limb ? json_real(limb->mass.mass) : NULL));
    char message[300];
    snprintf(message, sizeof message, "--%s %.200s changed nothing%s", own->kind, own->bone,
             changed ? " that shows, since no skin hangs on it"
             : !cuts && sunder_character_get_info(work->character)->part !=
                            sunder_character_asset_get_info(work->call->character_asset)->part
                 ? "; levels must come before the first --slice or --wound"
                 : "");
    if (!changed || (cuts && !limb))
        sunder_context_warn(context, message);
    return SUNDER_OK;
}

static sunder_result harm(harming *work)
{
    command *call = work->call;
    sunder_export_desc output = sunder_export_desc_default();
    TRY(open_wardrobe(call));
    TRY(sunder_wardrobe_character(
        call->context, call->wardrobe, call->input,
        &(sunder_rig_desc){work->config, work->bones.items, work->bones.count, NULL}, &call->character_asset,
        &output.source));
    sunder_wardrobe_hint_at_units(call->context, call->wardrobe);
    TRY(fail_in(call->context, call->input, take_pose(work)));
    for (uint32_t i = 0; i < work->deeds.count; i++)
        TRY(fail_in(call->context, call->input, do_deed(work, &work->deeds.items[i])));
    return sunder_character_export(call->context, work->character, work->limbs.items, work->limbs.count,
                                   &output, call->output);
}

static int harm_and_report(harming *work)
{
    command *call = work->call;
    if (!has_extension(call->output, ".glb") && !has_extension(call->output, ".gltf"))
        return usage_error(call, "%s: the output must end in .glb or .gltf", call->output);
    for (const option *given = call->settings; given->name; given++) {
        int status = read_option(work, given);
        if (status)
            return status;
    }
    if (harm(work) != SUNDER_OK)
        return input_error(call, NULL);
    uint32_t pieces = 0;
    for (uint32_t i = 0; i < work->limbs.count; i++)
        pieces += work->limbs.items[i]->is_piece;
    if (call->json)
        return print_json(call,
                          json_pack("{sososOsIsI}", "input", json_text(call->input), "output",
                                    json_text(call->output), "actions", work->report, "limbs",
                                    (json_int_t)work->limbs.count - pieces, "pieces", (json_int_t)pieces));
    fprintf(stderr, "%s: actions %u, limbs %u, pieces %u\n", printable(call->output), work->deeds.count,
            work->limbs.count - pieces, pieces);
    return 0;
}

static int run(command *call)
{
    harming work = {call, .report = json_array()};
    int status = harm_and_report(&work);
    sunder_character_destroy(work.character);
    sunder_limb_pool_destroy(work.pool);
    posture_free(&work.pose);
    json_decref(work.report);
    for (uint32_t i = 0; i < work.deeds.count; i++)
        free(work.deeds.items[i].bone);
    free(work.deeds.items);
    free(work.bones.items);
    free(work.limbs.items);
    return status;
}

const verb DAMAGE_VERB = {
    .name = "damage",
    .summary = "Pose a character, wear it down, take limbs off, slice and wound it.",
    .help =
        "Usage: sunder damage CHARACTER -o OUT.glb [options]\n"
        "\n"
        "Takes a baked or a plain model, applies the actions in order, and writes "
        "that pose: what remains as a\n"
        "skin on the node `body`, and in their places each limb as `limb_<bone>` and each piece as\n"
        "`piece_<i>`. Points are in the posed model's space. A model without a skin can be cut too.\n"
        "\n"
        "  --clip NAME      The animation (with --time, the first).\n"
        "  --time T         Its second (0).\n"
        "  --degrade BONE   One more level of damage.\n"
        "  --level BONE=N   That level; 0 is whole.\n"
        "  --sever BONE     Take it off, with all that hangs on it.\n"
        "  --slice PX,PY,PZ,NX,NY,NZ\n"
        "                   Cut all by the plane through P across N. The side with the root stays the body.\n"
        "  --wound X,Y,Z,RADIUS\n"
        "                   Carve a ball out of the body. One that goes through a limb takes it off.\n"
        "  --config FILE    Bake the model with this first.\n"
        "  --seed S         For random levels and limbs (0).\n"
        "  --allow-outside  Let a model refer to files outside its folder.\n"
        "  --json           Print a report on standard output.\n"
        "\n"
        "Example: sunder damage zombie.glb --clip Walk --time 0.4 --level Head=3 "
        "--sever LowerArm.L -o hurt.glb\n",
    .takes_input = true,
    .needs_output = true,
    .takes_output = true,
    .takes_settings = true,
    .run = run};
