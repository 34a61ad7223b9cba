// sunder damage: poses a character, applies damage to it, and writes the result.
#include "cli.h"

// A cut may leave many pieces. The pool's memory is not touched until they take it.
#define PIECES_PER_CUT 2048
#define SPARE_BYTES (16 << 20)

typedef struct damage_action {
    const char *kind; // The option's name.
    char *bone;       // NULL for a hit, a slice or a wound, which has numbers.
    const char *tag;
    uint32_t level;
    double numbers[7];
} damage_action;

typedef struct damage_job {
    command *cmd;
    const char *clip;
    sunder_rig_desc rig;
    double time, seed;
    bool posed;
    uint32_t cut_count;
    LIST(damage_action) actions;
    LIST(const char *) bones;
    LIST(const sunder_limb *) limbs;
    sunder_limb_pool *pool;
    sunder_character *character;
    part_pose pose;
    json_t *report;
} damage_job;

// Reads --sever, --degrade or --level.
static int read_bone_action(damage_job *job, const option *opt)
{
    size_t size = strlen(opt->value);
    damage_action next = {opt->name, memcpy(xcalloc(size + 1, 1), opt->value, size), .level = 0};
    char *equals = strrchr(next.bone, '='), *end;
    if (equals && is_option(opt, "sever")) {
        *equals = '\0';
        next.tag = equals + 1;
    }
    APPEND(job->actions, next);
    APPEND(job->bones, next.bone);
    if (!is_option(opt, "level"))
        return 0;
    long level = equals ? strtol(equals + 1, &end, 10) : 0;
    if (!equals || end == equals + 1 || *end || level < 0)
        return usage_error(job->cmd, "--level must be BONE=N with N from 0, not \"%s\"", opt->value);
    *equals = '\0';
    LAST(job->actions).level = (uint32_t)fmin((double)level, UINT32_MAX);
    return 0;
}

// Reads --slice or --wound.
static int read_cut(damage_job *job, const option *opt)
{
    damage_action next = {.kind = opt->name};
    const double *n = next.numbers;
    bool slices = is_option(opt, "slice");
    TRY_STATUS(read_numbers(job->cmd, opt, next.numbers, slices ? 6 : 4));
    if (slices && n[3] == 0 && n[4] == 0 && n[5] == 0)
        return usage_error(job->cmd,
                           "the normal of --slice is zero; its last three numbers must point across the cut");
    if (!slices && !(n[3] > 0 && n[3] <= 1e6))
        return usage_error(job->cmd, "the radius of --wound must be above 0 and at most 1e6");
    APPEND(job->actions, next);
    job->cut_count++;
    return 0;
}

static int read_hit(damage_job *job, const option *opt)
{
    damage_action next = {.kind = opt->name};
    TRY_STATUS(read_numbers(job->cmd, opt, next.numbers, 7));
    if (!(next.numbers[6] >= 0 && next.numbers[6] <= 1e30))
        return usage_error(job->cmd, "the amount of --hit must be from 0 to 1e30");
    APPEND(job->actions, next);
    return 0;
}

static int read_option(damage_job *job, const option *opt)
{
    if (is_option(opt, "covering"))
        return read_covering(job->cmd, opt);
    if (is_option(opt, "interior") || is_option(opt, "interior-texture"))
        return read_interior(job->cmd, opt, &job->rig);
    if (is_option(opt, "hit"))
        return read_hit(job, opt);
    if (is_option(opt, "slice") || is_option(opt, "wound"))
        return read_cut(job, opt);
    if (is_option(opt, "sever") || is_option(opt, "degrade") || is_option(opt, "level"))
        return read_bone_action(job, opt);
    if (is_option(opt, "clip") || is_option(opt, "config")) {
        *(is_option(opt, "clip") ? &job->clip : &job->rig.config) = opt->value;
        return 0;
    }
    bool timed = is_option(opt, "time");
    if (!timed && !is_option(opt, "seed"))
        return unknown_option(job->cmd, opt->name);
    double *number = timed ? &job->time : &job->seed;
    TRY_STATUS(read_numbers(job->cmd, opt, number, 1));
    job->posed |= timed;
    return *number >= 0 && *number <= 1e15 ? 0
                                           : usage_error(job->cmd, "--%s must be from 0 to 1e15", opt->name);
}

// Creates the character and a limb pool that is big enough for the actions, and poses the character.
static sunder_result create_posed_character(damage_job *job)
{
    sunder_context *context = job->cmd->context;
    const sunder_character_asset_info *asset = sunder_character_asset_get_info(job->cmd->character_asset);
    const sunder_part_info *info = sunder_part_get_info(asset->part);
    const sunder_clip *clip = job->posed && info->clip_count ? info->clips : NULL;
    if (job->posed && !info->clip_count && !job->clip)
        sunder_context_warn(context, "it has no clips, so --time does nothing");
    TRY(job->clip ? find_clip(context, asset->part, job->clip, &clip) : SUNDER_OK);
    uint32_t limb_slots = min_u32(job->actions.count, asset->settings->rule_count) + 1;
    size_t bytes = limb_slots * asset->limb_bytes + 1;
    if (job->cut_count)
        bytes += 8 * sunder_part_blob_size(asset->part) + (size_t)SPARE_BYTES * (job->cut_count + 1);
    TRY(sunder_limb_pool_create(context, limb_slots + PIECES_PER_CUT * job->cut_count, bytes, &job->pool));
    TRY(sunder_character_create(context, &(sunder_character_desc){NULL, job->pool, (uint64_t)job->seed},
                                &job->character));
    TRY(sunder_character_initialise(context, job->character, job->cmd->character_asset));
    part_pose_sample(&job->pose, asset->part, clip, job->time);
    sunder_transform origin = sunder_transform_at(0, 0, 0);
    return sunder_character_set_pose(context, job->character, &origin, job->pose.matrices,
                                     job->pose.morph_weights, 0);
}

// Adds the newly severed limbs to the job's list. Returns the last, or NULL.
static const sunder_limb *collect_limbs(damage_job *job)
{
    sunder_character_event event;
    uint32_t before = job->limbs.count;
    while (sunder_character_take_events(job->character, &event, 1))
        if (event.limb)
            APPEND(job->limbs, event.limb);
    return job->limbs.count > before ? LAST(job->limbs) : NULL;
}

// Slices the character, and also the limbs that came off it earlier.
static sunder_result slice_all(damage_job *job, const double *n, bool *changed)
{
    sunder_blade blade = sunder_blade_default();
    blade.point = (dvec3){n[0], n[1], n[2]};
    blade.normal = (dvec3){n[3], n[4], n[5]};
    TRY(sunder_character_slice(job->cmd->context, job->character, &blade, changed));
    for (uint32_t i = 0, count = job->limbs.count; i < count; i++) {
        const sunder_limb *pieces;
        TRY(sunder_limb_slice(job->cmd->context, job->limbs.items[i], &job->limbs.items[i]->transform, &blade,
                              &pieces));
        *changed |= pieces != NULL;
        job->limbs.items[i] = pieces ? pieces : job->limbs.items[i];
        while (pieces && (pieces = pieces->next))
            APPEND(job->limbs, pieces);
    }
    return SUNDER_OK;
}

// Like apply_action(), for a slice or a wound.
static sunder_result apply_cut(damage_job *job, const damage_action *action)
{
    const double *n = action->numbers;
    uint32_t before = job->limbs.count;
    bool changed = false, slices = strcmp(action->kind, "slice") == 0;
    sunder_wound wound = sunder_wound_default();
    wound.point = (dvec3){n[0], n[1], n[2]};
    wound.radii.x = wound.radii.y = wound.radii.z = slices ? 0 : (float)n[3];
    wound.carves = true;
    TRY(slices ? slice_all(job, n, &changed)
               : sunder_character_wound(job->cmd->context, job->character, &wound, &changed));
    collect_limbs(job);
    json_array_append_new(job->report, json_pack("{sssbsi}", "action", action->kind, "changed", changed,
                                                 "pieces", job->limbs.count - before));
    char message[200];
    snprintf(message, sizeof message, "--%s at %g,%g,%g misses the skin, and changed nothing", action->kind,
             n[0], n[1], n[2]);
    if (!changed)
        sunder_context_warn(job->cmd->context, message);
    else if (!sunder_part_get_info(sunder_character_get_info(job->character)->part)->mesh->index_count)
        sunder_context_warn(job->cmd->context, "nothing is left of the body; a wound's radius is in metres");
    return SUNDER_OK;
}

// Like apply_action(), for a hit.
static sunder_result apply_hit(damage_job *job, const double *n)
{
    const sunder_part *part = sunder_character_get_info(job->character)->part;
    const sunder_skeleton_info *skeleton = sunder_skeleton_get_info(sunder_part_get_info(part)->skeleton);
    sunder_hit hit = sunder_hit_default();
    uint32_t bone;
    hit.point = (dvec3){n[0], n[1], n[2]};
    hit.reach = (dvec3){n[3], n[4], n[5]};
    hit.amount = (float)n[6];
    TRY(sunder_character_hit(job->cmd->context, job->character, &hit, &bone));
    collect_limbs(job);
    json_array_append_new(
        job->report, json_pack("{sssbso*}", "action", "hit", "changed", bone != SUNDER_NONE && hit.amount > 0,
                               "bone", bone == SUNDER_NONE ? NULL : json_text(skeleton->bones[bone].name)));
    char message[200];
    snprintf(message, sizeof message, "--hit from %g,%g,%g misses, and changed nothing", n[0], n[1], n[2]);
    if (bone == SUNDER_NONE)
        sunder_context_warn(job->cmd->context, message);
    return SUNDER_OK;
}

// Applies one action, adds it to the report, and warns if it changed nothing.
static sunder_result apply_action(damage_job *job, const damage_action *action)
{
    if (!action->bone)
        return strcmp(action->kind, "hit") == 0 ? apply_hit(job, action->numbers) : apply_cut(job, action);
    sunder_context *context = job->cmd->context;
    uint32_t version = sunder_character_get_info(job->character)->version, level = 0;
    bool cuts = strcmp(action->kind, "sever") == 0;
    if (cuts)
        TRY(sunder_character_sever(context, job->character, action->bone, &(sunder_kick){.tag = action->tag},
                                   NULL));
    else if (strcmp(action->kind, "degrade") == 0)
        TRY(sunder_character_degrade(context, job->character, action->bone, NULL));
    else
        TRY(sunder_character_set_level(context, job->character, action->bone, action->level));
    TRY(cuts ? SUNDER_OK : sunder_character_get_level(context, job->character, action->bone, &level));
    bool changed = sunder_character_get_info(job->character)->version != version;
    const sunder_limb *limb = collect_limbs(job);
    json_array_append_new(job->report,
                          json_pack("{sssosbso*so*}", "action", action->kind, "bone", json_text(action->bone),
                                    "changed", changed, "level", cuts ? NULL : json_integer(level), "mass",
                                    limb ? json_real(limb->mass.mass) : NULL));
    char message[300];
    snprintf(message, sizeof message, "--%s %.200s changed nothing%s", action->kind, action->bone,
             changed ? " that shows, since no skin hangs on it" : "");
    if (!changed || (cuts && !limb))
        sunder_context_warn(context, message);
    return SUNDER_OK;
}

static sunder_result damage_and_export(damage_job *job)
{
    command *cmd = job->cmd;
    sunder_export_desc output = sunder_export_desc_default();
    TRY(open_wardrobe(cmd));
    job->rig.jointed = true;
    job->rig.bones = job->bones.items;
    job->rig.bone_count = job->bones.count;
    job->rig.coverings = cmd->coverings.items;
    job->rig.covering_count = cmd->coverings.count;
    TRY(sunder_wardrobe_character(cmd->context, cmd->wardrobe, cmd->input, &job->rig, &cmd->character_asset,
                                  &output.source));
    sunder_wardrobe_warn_about_units(cmd->context, cmd->wardrobe);
    TRY(fail_in(cmd->context, cmd->input, create_posed_character(job)));
    for (uint32_t i = 0; i < job->actions.count; i++)
        TRY(fail_in(cmd->context, cmd->input, apply_action(job, &job->actions.items[i])));
    return sunder_character_export(cmd->context, job->character, job->limbs.items, job->limbs.count, &output,
                                   cmd->output);
}

static int damage_and_report(damage_job *job)
{
    command *cmd = job->cmd;
    if (!has_extension(cmd->output, ".glb") && !has_extension(cmd->output, ".gltf"))
        return usage_error(cmd, "%s: the output must end in .glb or .gltf", cmd->output);
    for (const option *opt = cmd->settings; opt->name; opt++)
        TRY_STATUS(read_option(job, opt));
    TRY_INPUT(cmd, damage_and_export(job));
    uint32_t pieces = 0;
    for (uint32_t i = 0; i < job->limbs.count; i++)
        pieces += job->limbs.items[i]->is_piece;
    if (cmd->json)
        return print_json(cmd, json_pack("{sososOsisi}", "input", json_text(cmd->input), "output",
                                         json_text(cmd->output), "actions", job->report, "limbs",
                                         job->limbs.count - pieces, "pieces", pieces));
    fprintf(stderr, "%s: actions %u, limbs %u, pieces %u\n", printable(cmd->output), job->actions.count,
            job->limbs.count - pieces, pieces);
    return 0;
}

static int run_damage(command *cmd)
{
    damage_job job = {cmd, .report = json_array()};
    int status = damage_and_report(&job);
    sunder_character_destroy(job.character);
    sunder_limb_pool_destroy(job.pool);
    part_pose_free(&job.pose);
    json_decref(job.report);
    for (uint32_t i = 0; i < job.actions.count; i++)
        free(job.actions.items[i].bone);
    free(job.actions.items);
    free(job.bones.items);
    free(job.limbs.items);
    return status;
}

const verb DAMAGE_VERB = {
    .name = "damage",
    .summary = "Pose a character, wear it down, take limbs off, slice and wound it.",
    .help =
        "Usage: sunder damage CHARACTER -o OUT.glb [options]\n"
        "\n"
        "Takes a baked or a plain model, applies the actions in order, and writes that pose: what remains\n"
        "as a skin on the node `body`, and in their places each limb as `limb_<bone>` and each piece as\n"
        "`piece_<i>`. Points are in the posed model's space. A model without a skin can be cut too.\n"
        "\n"
        "  --clip NAME      The animation (with --time, the first).\n"
        "  --time T         Its second (0).\n"
        "  --hit X,Y,Z,DX,DY,DZ,AMOUNT\n"
        "                   Wound where a ray meets it, and take that much of the bone's 100 health.\n"
        "  --degrade BONE   One more level of damage.\n"
        "  --level BONE=N   That level; 0 is whole.\n"
        "  --sever BONE     Take it off, with all that hangs on it. BONE=blast or BONE=bullet tears it off.\n"
        "  --slice PX,PY,PZ,NX,NY,NZ\n"
        "                   Cut all by the plane through P across N. The side with the root stays the body.\n"
        "  --wound X,Y,Z,RADIUS\n"
        "                   Carve a wound in the body. One that goes through a limb takes it off.\n"
        "  --config FILE    Bake the model with this first.\n"
        "  --covering NAME=KIND\n"
        "                   A material or mesh is flesh, hair, cloth or armour.\n"
        "  --interior KIND  flesh, or machine for plating and wires.\n"
        "  --interior-texture IMAGE\n"
        "                   The look of muscle.\n"
        "  --seed S         For random levels and limbs (0).\n"
        "  --allow-outside  Let a model refer to files outside its folder.\n"
        "  --json           Print a report on standard output.\n"
        "\n"
        "Example: sunder damage zombie.glb --clip Walk --time 0.4 --level Head=3 "
        "--sever LowerArm.L -o hurt.glb\n",
    .run = run_damage};
