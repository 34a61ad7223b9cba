// Fuzzed character assets, and fuzzed calls on characters and limbs.
#include "characters.h"

static sunder_character_asset_desc plain_desc(const sunder_part *leader, sunder_bone_rule rules[2])
{
    sunder_character_asset_desc desc = sunder_character_asset_desc_default();
    for (uint32_t i = 0; i < 2; i++) {
        rules[i] = sunder_bone_rule_default();
        rules[i].bone = BONE_NAMES[i + 1];
        rules[i].severs = true;
    }
    desc.leader = leader;
    desc.rules = rules;
    desc.rule_count = 2;
    desc.automatic = false;
    return desc;
}

sunder_character_asset *make_character_asset(bool extras)
{
    sunder_part *part = make_prism(extras), *plain = make_prism(false);
    const sunder_part *levels[] = {plain, plain};
    sunder_bone_rule rules[2];
    sunder_character_asset_desc desc = plain_desc(part, rules);
    sunder_limb_model limb = {"spare", levels, 1};
    sunder_notify notify = {"bow", 0.5, BONE_NAMES[2], SUNDER_NOTIFY_SEVER, .kick = {.tag = "spare"}};
    sunder_character_asset *asset = NULL;
    if (extras) {
        rules[1].levels = levels;
        rules[1].level_count = LENGTH_OF(levels);
        rules[1].limbs = &limb;
        rules[1].limb_count = 1;
        desc.notifies = &notify;
        desc.notify_count = 1;
        desc.combine = SUNDER_COMBINE_LEADER_POSE;
    }
    MUST(sunder_character_asset_create(fuzz_context, &desc, &asset));
    sunder_part_destroy(part);
    sunder_part_destroy(plain);
    return asset;
}

static void vary_rule(sunder_bone_rule *rule, const sunder_part *const *levels, const sunder_limb_model *limb)
{
    FLIP(rule->severs);
    FLIP(rule->jointed);
    VARY(rule->mode, 2);
    VARY(rule->health, 200);
    VARY(rule->limb_choice, 3);
    if (varies())
        VARY(rule->generated_levels, 3);
    if (levels[1]) {
        rule->levels = levels;
        rule->level_count = choose(3);
        rule->limbs = limb;
        rule->limb_count = choose(2);
    }
}

sunder_character_asset *choose_character_asset(void)
{
    sunder_part *part = choose_part(), *other = varies() ? choose_part() : NULL;
    const sunder_part *levels[] = {part, other};
    sunder_limb_model limb = {"spare", levels + 1, 1};
    sunder_bone_rule rules[2];
    sunder_character_asset_desc desc = plain_desc(part, rules);
    sunder_character_asset *asset = NULL;
    for (uint32_t i = 0; i < COUNT_OF(rules); i++)
        vary_rule(&rules[i], levels, &limb);
    VARY(desc.combine, 2);
    FLIP(desc.hides_by_scale);
    if (varies()) {
        desc.rule_count = choose(3);
        FLIP(desc.automatic);
        FLIP(desc.damage_levels);
        FLIP(desc.dismemberment);
        VARY(desc.avoidance_seconds, 4);
        VARY(desc.avoidance_low_speed, 4);
    }
    succeeds(sunder_character_asset_create(fuzz_context, &desc, &asset));
    sunder_part_destroy(part);
    sunder_part_destroy(other);
    return asset;
}

character_fixture open_character(const sunder_character_asset *asset)
{
    character_fixture fixture = {0};
    sunder_character_desc desc = sunder_character_desc_default();
    size_t bytes = 4 * sunder_character_asset_get_info(asset)->limb_bytes + 30000;
    if (!succeeds(sunder_limb_pool_create(fuzz_context, 6, bytes, &fixture.pool)))
        return fixture;
    desc.asset = asset;
    desc.pool = fixture.pool;
    if (succeeds(sunder_character_create(fuzz_context, &desc, &fixture.character)) &&
        (sunder_character_get_info(fixture.character)->asset ||
         succeeds(sunder_character_initialise(fuzz_context, fixture.character, NULL))))
        return fixture;
    close_character(fixture);
    return (character_fixture){0};
}

void close_character(character_fixture fixture)
{
    sunder_character_destroy(fixture.character);
    sunder_limb_pool_destroy(fixture.pool);
}

static const sunder_part *part_of(const sunder_character *character)
{
    return sunder_character_get_info(character)->part;
}

static void pose_character(sunder_character *character)
{
    transform at = varies() ? choose_transform(1) : translation(splat(0));
    const sunder_matrix *matrices = choose_pose(part_of(character));
    uint32_t count = sunder_part_get_info(part_of(character))->morph_count;
    float *weights = SCRATCH(float, count);
    for (uint32_t i = 0; i < count; i++)
        VARY(weights[i], 1);
    succeeds(
        sunder_character_set_pose(fuzz_context, character, &at, matrices, weights, 0.1 + choose_number(0.1)));
}

static sunder_wound choose_wound(void)
{
    sunder_wound wound = sunder_wound_default();
    wound.kind = choose_index(2);
    wound.point = add(choose_point(0.5), unit_axis(1));
    if (!varies()) {
        wound.point.z += 3;
        wound.reach = add(choose_point(0.2), (dvec3){0, 0, -6});
    }
    VARY(wound.along, 1);
    if (choose(2))
        wound.radii = to_vec3(add(choose_point(0.3), splat(0.32)));
    wound.carves = choose(2);
    return wound;
}

void cut_character(sunder_character *character)
{
    uint32_t kind = choose(5);
    sunder_job *job = NULL;
    if (kind == 0) {
        pose_character(character);
    } else if (kind < 3) {
        sunder_blade blade = choose_blade();
        succeeds(varies() ? sunder_character_begin_slice(fuzz_context, character, &blade, &job)
                          : sunder_character_slice(fuzz_context, character, &blade, NULL));
    } else {
        sunder_wound wound = choose_wound();
        succeeds(varies() ? sunder_character_begin_wound(fuzz_context, character, &wound, &job)
                          : sunder_character_wound(fuzz_context, character, &wound, NULL));
    }
    if (job && varies())
        act_on_character(character);
    finish_job(job);
}

static sunder_kick choose_kick(void)
{
    sunder_kick kick = {.tag = varies() ? "spare" : NULL};
    VARY(kick.linear, 5);
    VARY(kick.angular, 5);
    VARY(kick.space, 3);
    FLIP(kick.is_impulse);
    return kick;
}

static void hit_character(sunder_character *character)
{
    sunder_wound aim = choose_wound();
    sunder_hit hit = sunder_hit_default();
    hit.point = aim.point;
    hit.reach = aim.reach;
    VARY(hit.radius, 1);
    hit.amount = (float)(60 + choose_number(60));
    hit.kick = choose_kick();
    succeeds(sunder_character_hit(fuzz_context, character, &hit, NULL));
}

static void play_clip(sunder_character *character)
{
    sunder_playback playback = {"bow", .to = 1};
    VARY(playback.from, 3);
    VARY(playback.to, 3);
    VARY(playback.duration, 3);
    FLIP(playback.loops);
    succeeds(sunder_character_play(fuzz_context, character, &playback, NULL));
}

static void reload_character(sunder_character *character)
{
    size_t size = sunder_character_snapshot_size(character);
    void *snapshot = scratch(size, 1);
    MUST(sunder_character_save(fuzz_context, character, snapshot, size));
    FUZZ_ASSERT(sunder_character_restore(fuzz_context, character, snapshot, size) != SUNDER_INVALID_DATA);
}

void act_on_character(sunder_character *character)
{
    uint32_t kind = choose(12);
    const char *bone = choose_bone(part_of(character));
    if (kind < 4)
        cut_character(character);
    else if (kind < 6)
        succeeds(sunder_character_sever(fuzz_context, character, bone, (sunder_kick[]){choose_kick()}, NULL));
    else if (kind == 6)
        succeeds(sunder_character_degrade(fuzz_context, character, bone, NULL));
    else if (kind == 7)
        succeeds(sunder_character_set_level(fuzz_context, character, bone, choose_index(3)));
    else if (kind == 8)
        hit_character(character);
    else if (kind == 9)
        play_clip(character);
    else if (kind == 10)
        reload_character(character);
    else
        succeeds(sunder_character_reset(fuzz_context, character, choose(256)));
}

void read_limb(const sunder_limb *limb)
{
    read_mesh(limb->mesh);
    check_readable(limb->wounds, limb->wound_count * sizeof *limb->wounds);
    for (uint32_t i = 0; i < limb->section_count; i++)
        FUZZ_ASSERT((uint64_t)limb->sections[i].first_index + limb->sections[i].index_count <=
                    limb->mesh->index_count);
    for (uint32_t i = 0; i < limb->shape_count; i++)
        check_readable(limb->shapes[i].points, limb->shapes[i].point_count * sizeof(sunder_vec3));
}

static void use_limb(const sunder_limb *limb, uint32_t cuts_left)
{
    const sunder_limb *pieces = NULL;
    read_limb(limb);
    sunder_part *part = NULL;
    if (varies())
        succeeds(sunder_limb_copy_part(fuzz_context, limb, &part));
    sunder_part_destroy(part);
    if (cuts_left && choose(2)) {
        sunder_blade blade = choose_blade();
        transform at = varies() ? choose_transform(1) : translation(unit_axis(1));
        succeeds(sunder_limb_slice(fuzz_context, limb, &at, &blade, &pieces));
    }
    if (!pieces && !varies())
        sunder_limb_release(limb);
    for (const sunder_limb *next; pieces; pieces = next) {
        next = pieces->next;
        use_limb(pieces, cuts_left - 1);
    }
}

void take_limbs(sunder_character *character)
{
    for (sunder_character_event event = sunder_character_event_default();
         sunder_character_take_events(character, &event, 1);)
        if (event.limb)
            use_limb(event.limb, 2);
}

void read_character(const sunder_character *character)
{
    const sunder_character_info *info = sunder_character_get_info(character);
    const sunder_character_asset_info *asset = sunder_character_asset_get_info(info->asset);
    const sunder_part_info *part = sunder_part_get_info(info->part);
    sunder_index_range *ranges = SCRATCH(sunder_index_range, asset->max_ranges);
    for (uint32_t i = 0, count = sunder_character_get_ranges(character, ranges); i < count; i++) {
        FUZZ_ASSERT(ranges[i].layer == NONE || ranges[i].layer < asset->layer_count);
        const sunder_part *layer = ranges[i].layer == NONE ? info->part : asset->layers[ranges[i].layer];
        FUZZ_ASSERT((uint64_t)ranges[i].first_index + ranges[i].index_count <=
                    sunder_part_get_info(layer)->mesh->index_count);
    }
    uint32_t bones = bone_count_of(info->part), vertices = part->mesh->vertex_count;
    sunder_matrix *matrices = memcpy(SCRATCH(sunder_matrix, bones), info->matrices, bones * sizeof *matrices);
    read_mesh(part->mesh);
    for (uint32_t i = 0; i < asset->layer_count; i++)
        palette_of(asset->layers[i], matrices);
    sunder_character_gather(character, SCRATCH(uint32_t, part->mesh->index_count),
                            SCRATCH(sunder_section, part->section_count));
    sunder_character_collapse(character, matrices);
    sunder_character_skin(character, palette_of(info->part, matrices), info->morph_weights,
                          SCRATCH(sunder_vec3, vertices), SCRATCH(sunder_vec3, vertices), NULL);
    sunder_character_get_wounds(character, NULL, SCRATCH(sunder_wound_shape, SUNDER_MAX_WOUNDS));
    for (uint32_t bone = 0; bone <= bones; bone++) {
        sunder_character_is_gone(character, bone);
        sunder_character_get_health(character, bone);
        sunder_character_get_stump(character, bone, &(dvec3){0}, &(sunder_vec3){0});
    }
}
