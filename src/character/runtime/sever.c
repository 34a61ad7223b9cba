// Takes a limb off: skins its patches into a pool, weighs it, and sets it moving.
#include "character/runtime/deeds.h"

typedef struct severing {
    sunder_character *self;
    const sunder_character_asset *asset;
    uint32_t cut, model;
    const sunder_vec3 *cloth[2];
    limb_maker maker;
} severing;

// An artist's limb is whole below its own bone, and has a mesh for only so many of that bone's levels.
static bool suits(const severing *work, const limb_model *model)
{
    for (uint32_t i = work->cut + 1; i < work->asset->sites.items[work->cut].end; i++)
        if (work->self->sites[i].gone || work->self->sites[i].level)
            return false;
    return work->self->sites[work->cut].level < model->level_count;
}

static uint32_t choose_model(const severing *work, const char *tag)
{
    const bone_site *own = &work->asset->sites.items[work->cut];
    const sunder_bone_rule *rule = &work->asset->settings.rules[own->rule];
    uint32_t first = NONE, fitting[MAX_LIMB_MODELS], count = 0;
    for (uint32_t i = 0; i < rule->limb_count; i++) {
        const limb_model *model = &work->asset->models.items[own->first_model + i];
        if (!suits(work, model))
            continue;
        first = min_u32(first, i);
        if (rule->limb_choice == SUNDER_LIMB_AT_RANDOM ||
            (rule->limb_choice == SUNDER_LIMB_BY_TAG && strcmp(model->tag, tag ? tag : "") == 0))
            fitting[count++] = i;
    }
    return count ? fitting[count > 1 ? random_bits(&work->self->luck) % count : 0] : first;
}

static bool is_taken(const severing *work, uint32_t index)
{
    return is_below(work->asset, index, work->cut) && !work->self->sites[index].gone;
}

static bool is_on_limb(const severing *work, condition when)
{
    if (when.kind == PATCH_MODEL)
        return when.zone == work->cut && when.model == work->model &&
               when.level == work->self->sites[work->cut].level;
    if (!is_below(work->asset, when.zone, work->cut) || !is_at_level(work->self, when) ||
        (work->model != NONE && when.kind != PATCH_PROP))
        return false;
    if (when.kind == PATCH_STUMP)
        return work->self->sites[when.zone].gone && is_taken(work, zone_above(work->asset, when.zone));
    return when.kind == PATCH_CAP ? when.zone == work->cut : is_taken(work, when.zone);
}

// NULL if that site adds nothing.
static const bulk *bulk_of(const severing *work, uint32_t index)
{
    const bone_site *own = &work->asset->sites.items[index];
    const bulk *body = work->model == NONE  ? &own->body
                       : index == work->cut ? &work->asset->models.items[own->first_model + work->model].body
                                            : NULL;
    return body && is_taken(work, index) && body->shell.vertex_count ? body : NULL;
}

static void visit_bulks(severing *work, void (*visit)(limb_maker *, const bulk *, const affine *))
{
    for (uint32_t i = work->cut; i < work->asset->sites.items[work->cut].end; i++) {
        affine bone = bone_of_site(work->self, i);
        if (bulk_of(work, i))
            visit(&work->maker, bulk_of(work, i), &bone);
    }
}

static void copy_patch(const severing *work, const patch *own, const sunder_matrix *palette,
                       sunder_mesh *mesh)
{
    const sunder_part *part = work->asset->part;
    size_t first = mesh->vertex_count;
    sunder_vec3 *positions = (sunder_vec3 *)mesh->positions.data + first,
                *normals = (sunder_vec3 *)mesh->normals.data + first;
    su_skin_range(part, palette, work->self->morph_weights, own->first_vertex, own->vertex_count, positions,
                  normals, mesh->tangents.data ? (float *)mesh->tangents.data + 4 * first : NULL);
    su_drape_range(part, work->cloth[0], work->cloth[1], work->maker.centre, own->first_vertex,
                   own->vertex_count, positions, normals);
    for (unsigned which = ATTRIBUTE_UV; which < ATTRIBUTE_COUNT; which++) {
        size_t width = attribute_floats(which);
        if (part->attributes[which] && which != ATTRIBUTE_TANGENT)
            memcpy((float *)attribute_view(mesh, which)->data + width * first,
                   part->attributes[which] + width * own->first_vertex,
                   width * own->vertex_count * sizeof(float));
    }
    memcpy(work->maker.slot->welds + first, work->asset->welds + own->first_vertex,
           own->vertex_count * sizeof(uint32_t));
    const uint32_t *source = part->indices.items + own->first_index,
                   shift = mesh->vertex_count - own->first_vertex, count = own->index_count;
    uint32_t *target = (uint32_t *)mesh->indices + mesh->index_count;
    for (uint32_t i = 0; i < count; i++)
        target[i] = source[i] + shift;
    mesh->vertex_count += own->vertex_count;
    mesh->index_count += count;
}

// An artist's limb is stiff, so what hangs on it keeps its place at rest.
static void pose_joints(const severing *work, sunder_matrix *palette)
{
    const sunder_part *part = work->asset->part;
    const sunder_matrix *rest = part->skeleton->info.rest_matrices;
    affine stiff =
        affine_mul(bone_of_site(work->self, work->cut),
                   affine_inverse(affine_from_matrix(&rest[work->asset->sites.items[work->cut].bone])));
    sunder_part_palette(part, work->self->matrices, palette);
    for (uint32_t i = 0; i < part->joints.count; i++) {
        const sunder_joint *own = &part->joints.items[i];
        if (work->model != NONE && is_below(work->asset, work->asset->bone_sites[own->bone], work->cut))
            palette[i] =
                affine_to_matrix(affine_mul(stiff, affine_mul(affine_from_matrix(&rest[own->bone]),
                                                              affine_from_matrix(&own->inverse_bind))));
        store3(palette[i].columns[3], sub(load3(palette[i].columns[3]), work->maker.centre));
    }
}

static void make_mesh(severing *work)
{
    const sunder_part *part = work->asset->part;
    sunder_matrix *palette = su_take_room(&work->maker, part->joints.count * sizeof *palette);
    sunder_section *section = NULL;
    uint32_t last = NONE;
    pose_joints(work, palette);
    for (const patch *own = work->asset->patches.items; own < END_OF(work->asset->patches); own++) {
        if (!is_on_limb(work, own->when))
            continue;
        if (!section || own->section != last)
            section = su_add_limb_section(&work->maker, &part->sections.items[own->section]);
        section->index_count += own->index_count;
        last = own->section;
        copy_patch(work, own, palette, &work->maker.slot->mesh);
    }
    work->maker.slot->weld_count = part->vertex_count;
}

void su_kick_limb(const sunder_character *self, const sunder_kick *kick, sunder_limb *limb)
{
    uint32_t bone = limb->bone;
    transform frame = rigid_part_of_matrix(&self->matrices[bone]),
              now = transform_mul(&self->info.transform, &frame);
    spatial_vector motion = {0};
    if (self->world) {
        motion = self->world->motion(self->performer, bone);
    } else if (self->seconds > 0) {
        frame = rigid_part_of_matrix(&self->earlier_matrices[bone]);
        frame = transform_mul(&self->earlier, &frame);
        motion = velocity_between(&frame, &now, self->seconds);
    }
    quat space = kick->space == SUNDER_SPACE_BONE        ? now.rotation
                 : kick->space == SUNDER_SPACE_COMPONENT ? self->info.transform.rotation
                                                         : QUAT_IDENTITY;
    su_launch_limb(limb, motion, now.position, kick, space);
}

limb_slot *su_find_room(sunder_context *context, sunder_character *self, size_t bytes, uint32_t index)
{
    if (!self->world && !self->desc.pool)
        return NULL;
    limb_slot *slot =
        self->world ? self->world->make_room(self->performer, bytes) : su_take_slot(self->desc.pool, bytes);
    if (!slot && context)
        WARN(context,
             "the limb pool has no room for the %llu bytes of \"%s\", so it comes off without a limb",
             (unsigned long long)bytes, site_name(self->asset, index));
    return slot;
}

static const sunder_limb *make_limb(sunder_context *context, severing *work, const sunder_kick *kick)
{
    sunder_character *self = work->self;
    sunder_wound_shape wounds[SUNDER_MAX_WOUNDS];
    limb_size size = {0, 0, work->asset->sites.items[work->cut].end - work->cut,
                      sunder_character_get_wounds(self, NULL, wounds)};
    for (const patch *own = work->asset->patches.items; own < END_OF(work->asset->patches); own++) {
        bool taken = is_on_limb(work, own->when);
        size.vertices += taken ? own->vertex_count : 0;
        size.indices += taken ? own->index_count : 0;
    }
    limb_slot *slot =
        size.indices ? su_find_room(context, self, su_limb_bytes(work->asset->part, size), work->cut) : NULL;
    if (!slot)
        return NULL;
    if (self->world)
        self->world->cloth(self->performer, work->cloth);
    work->maker = su_begin_limb(slot, work->asset->part, size, bone_of_site(self, work->cut).offset);
    slot->limb.bone = work->asset->sites.items[work->cut].bone;
    slot->limb.model = work->model;
    visit_bulks(work, su_weigh_bulk);
    su_centre_limb(&work->maker, &self->info.transform);
    visit_bulks(work, su_shape_bulk);
    su_pass_on_wounds(&work->maker, wounds, (uint32_t)size.wounds);
    make_mesh(work);
    su_kick_limb(self, kick, &slot->limb);
    return &slot->limb;
}

void su_lose_site(sunder_character *self, uint32_t index)
{
    for (uint32_t i = index; i < self->asset->sites.items[index].end; i++) {
        self->sites[i].gone = true;
        self->sites[i].health = 0;
    }
    harm *own = self->harmed;
    for (uint32_t i = own ? own->scar_count : 0; i-- > 0;)
        if (self->sites[own->scars[i].site].gone)
            own->scars[i] = own->scars[--own->scar_count];
}

void su_announce_sever(sunder_character *self, uint32_t index, const sunder_limb *limb)
{
    self->sites[index].limb = limb;
    self->sites[index].serial = limb ? limb->serial : 0;
    self->sites[index].news |= SEVER_NEWS;
    su_lose_site(self, index);
}

bool su_sever(sunder_context *context, sunder_character *self, uint32_t index, const sunder_kick *kick)
{
    if (self->sites[index].gone)
        return false;
    if (flesh_of(self)) {
        sunder_result result = su_sever_flesh(context, self, index, kick);
        if (result != SUNDER_OK && context)
            WARN(context, "\"%s\" stays on: %s", site_name(self->asset, index),
                 sunder_error_message(context));
        return result == SUNDER_OK;
    }
    if (self->world)
        self->world->pose(self->performer);
    su_record_deed(self, (deed){DEED_SEVER, index, .kick = *kick});
    severing work = {self, self->asset, .cut = index};
    work.model = choose_model(&work, kick->tag);
    const sunder_limb *limb = make_limb(context, &work, kick);
    su_announce_sever(self, index, limb);
    self->shape_version++;
    self->info.version++;
    if (self->world)
        self->world->changed(self->performer, context);
    if (self->world && limb)
        self->world->take_limb(self->performer, context, limb);
    return true;
}

sunder_result sunder_character_sever(sunder_context *context, sunder_character *character, const char *bone,
                                     const sunder_kick *kick, bool *changed)
{
    static const sunder_kick NO_KICK = {0};
    uint32_t index;
    TRY(su_check_changeable(context, character));
    TRY(su_find_cut(context, character->asset, bone, &index));
    TRY(su_check_kick(context, kick = kick ? kick : &NO_KICK));
    TRY(su_expect_deeds(context, character,
                        su_deed_bytes(character, (deed){DEED_SEVER, index, .kick = *kick}), 1));
    bool was_there = !character->sites[index].gone;
    if (was_there && flesh_of(character))
        TRY(su_sever_flesh(context, character, index, kick));
    else
        su_sever(context, character, index, kick);
    *(changed ? changed : &(bool){0}) = was_there;
    return SUNDER_OK;
}
