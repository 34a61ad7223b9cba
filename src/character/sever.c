// Takes a limb off: skins its patches into a pool, weighs it, and sets it moving.
#include "base/moments.h"
#include "character/character.h"

// In metres, and radians, a second.
#define FASTEST_KICK 2000.0

// Engines lose their footing on needles, so no principal inertia is less than this share of the greatest.
#define LEAST_INERTIA_SHARE 0.02

typedef struct severing {
    sunder_character *self;
    const sunder_character_asset *asset;
    uint32_t cut, model;
    const sunder_vec3 *cloth[2];
    limb_slot *slot;
    char *room;   // What is left of the slot's memory.
    dvec3 centre; // In the model's space.
} severing;

static size_t aligned(size_t bytes)
{
    return (bytes + 15) / 16 * 16;
}

size_t su_limb_bytes(const sunder_character_asset *self, size_t vertices, size_t indices, size_t shapes)
{
    const sunder_part *part = self->part;
    size_t bytes = aligned(vertices * sizeof(sunder_vec3)) + aligned(indices * sizeof(uint32_t)) +
                   aligned(part->joints.count * sizeof(sunder_matrix)) +
                   aligned(part->sections.count * sizeof(sunder_section)) +
                   aligned(shapes * sizeof(sunder_bone_shape)) +
                   shapes * aligned(HULL_VERTICES * sizeof(sunder_vec3));
    for (unsigned which = 0; which < ATTRIBUTE_COUNT; which++)
        bytes += part->attributes[which] ? aligned(vertices * attribute_floats(which) * sizeof(float)) : 0;
    for (uint32_t i = 0; i < part->sections.count; i++)
        bytes += aligned(strlen(part->sections.items[i].render_material_name) + 1);
    return bytes;
}

static void *take_room(severing *work, size_t bytes)
{
    return (work->room += aligned(bytes)) - aligned(bytes);
}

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
    const site *own = &work->asset->sites.items[work->cut];
    const sunder_bone_rule *rule = &work->asset->settings.rules[own->rule];
    uint32_t first = NONE, fitting[MAX_LIMB_MODELS], count = 0;
    for (uint32_t i = 0; i < rule->limb_count; i++) {
        const limb_model *model = &work->asset->models.items[own->first_model + i];
        if (!suits(work, model))
            continue;
        first = lesser_index(first, i);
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
    const site *own = &work->asset->sites.items[index];
    const bulk *body = work->model == NONE  ? &own->body
                       : index == work->cut ? &work->asset->models.items[own->first_model + work->model].body
                                            : NULL;
    return body && is_taken(work, index) && body->shell.vertex_count ? body : NULL;
}

static void weigh(severing *work, sunder_limb *limb)
{
    dvec3 joint = bone_of_site(work->self, work->cut).offset;
    moments sum = {0};
    for (uint32_t i = work->cut; i < work->asset->sites.items[work->cut].end; i++) {
        const bulk *body = bulk_of(work, i);
        affine bone = bone_of_site(work->self, i);
        if (!body)
            continue;
        moments own = {body->mass, splat(0), map_tensor(&bone.linear, body->spread, body->mass)};
        sum = moments_add_scaled(sum, moments_moved(own, sub(map_point(&bone, body->centre), joint)), 1);
    }
    const transform *placed = &work->self->info.transform;
    work->centre = add(joint, centroid_of(sum));
    limb->transform = (transform){place(placed, work->centre), placed->rotation, placed->scale};
    double cube = square(placed->scale) * placed->scale, mass = greater(sum.measure * cube, 1e-9), values[3],
           axes[4];
    tensor inertia = tensor_add_scaled(isotropic(1e-9 * mass), inertia_of(central_moments(sum)),
                                       cube * square(placed->scale));
    sunder_tensor_principal(&inertia, values, axes);
    double least = LEAST_INERTIA_SHARE * largest((dvec3){values[0], values[1], values[2]});
    limb->mass = (sunder_mass){saturate(mass),
                               {0, 0, 0},
                               {saturate(greater(values[0], least)), saturate(greater(values[1], least)),
                                saturate(greater(values[2], least))},
                               unit_quat((dvec3){axes[0], axes[1], axes[2]}, axes[3])};
}

static void make_shapes(severing *work, sunder_limb *limb)
{
    uint32_t end = work->asset->sites.items[work->cut].end;
    sunder_bone_shape *shapes = take_room(work, (end - work->cut) * sizeof *shapes);
    limb->shapes = shapes;
    for (uint32_t i = work->cut; i < end; i++) {
        const bulk *body = bulk_of(work, i);
        affine bone = bone_of_site(work->self, i);
        if (!body)
            continue;
        sunder_vec3 *points = take_room(work, HULL_VERTICES * sizeof *points);
        for (uint32_t k = 0; k < body->shell.vertex_count; k++)
            points[k] = narrow(sub(map_point(&bone, widen(body->shell.vertices[k])), work->centre));
        shapes[limb->shape_count++] =
            (sunder_bone_shape){SUNDER_SHAPE_HULL, .points = points, .point_count = body->shell.vertex_count,
                                .rotation = NO_TURN};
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
    su_drape_range(part, work->cloth[0], work->cloth[1], work->centre, own->first_vertex, own->vertex_count,
                   positions, normals);
    for (unsigned which = ATTRIBUTE_UV; which < ATTRIBUTE_COUNT; which++) {
        size_t width = attribute_floats(which);
        if (part->attributes[which] && which != ATTRIBUTE_TANGENT)
            memcpy((float *)attribute_view(mesh, which)->data + width * first,
                   part->attributes[which] + width * own->first_vertex,
                   width * own->vertex_count * sizeof(float));
    }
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
    affine stiff = chain(bone_of_site(work->self, work->cut),
                         undone(widen_affine(&rest[work->asset->sites.items[work->cut].bone])));
    sunder_part_palette(part, work->self->matrices, palette);
    for (uint32_t i = 0; i < part->joints.count; i++) {
        const sunder_joint *own = &part->joints.items[i];
        if (work->model != NONE && is_below(work->asset, work->asset->bone_sites[own->bone], work->cut))
            palette[i] = narrow_affine(
                chain(stiff, chain(widen_affine(&rest[own->bone]), widen_affine(&own->inverse_bind))));
        store3(palette[i].columns[3], sub(load3(palette[i].columns[3]), work->centre));
    }
}

static void make_mesh(severing *work, size_t vertices, size_t indices)
{
    const sunder_part *part = work->asset->part;
    sunder_limb *limb = &work->slot->limb;
    sunder_mesh *mesh = &work->slot->mesh;
    sunder_section *sections = take_room(work, part->sections.count * sizeof *sections);
    sunder_matrix *palette = take_room(work, part->joints.count * sizeof *palette);
    *mesh = sunder_mesh_default();
    mesh->indices = take_room(work, indices * sizeof(uint32_t));
    mesh->positions = (sunder_view){take_room(work, vertices * sizeof(sunder_vec3)), sizeof(sunder_vec3)};
    for (unsigned which = 0; which < ATTRIBUTE_COUNT; which++)
        if (part->attributes[which])
            *attribute_view(mesh, which) =
                (sunder_view){take_room(work, vertices * attribute_floats(which) * sizeof(float)),
                              attribute_floats(which) * sizeof(float)};
    pose_joints(work, palette);
    uint32_t last = NONE;
    for (const patch *own = work->asset->patches.items;
         own < work->asset->patches.items + work->asset->patches.count; own++) {
        if (!is_on_limb(work, own->when))
            continue;
        const sunder_section *source = &part->sections.items[own->section];
        size_t letters = own->section != last ? strlen(source->render_material_name) + 1 : 0;
        if (letters)
            sections[limb->section_count++] =
                (sunder_section){source->render_material, mesh->index_count, 0,
                                 memcpy(take_room(work, letters), source->render_material_name, letters)};
        sections[limb->section_count - 1].index_count += own->index_count;
        last = own->section;
        copy_patch(work, own, palette, mesh);
    }
    limb->mesh = mesh;
    limb->sections = sections;
}

static sunder_vec3 limited(dvec3 velocity)
{
    return narrow(is_in_range(velocity)
                      ? scale(velocity, FASTEST_KICK / greater(length(velocity), FASTEST_KICK))
                      : splat(0));
}

static void set_moving(const severing *work, const sunder_kick *kick, sunder_limb *limb)
{
    const sunder_character *self = work->self;
    uint32_t bone = limb->bone;
    transform frame = frame_of_bone(&self->matrices[bone]), now = compose(&self->info.transform, &frame);
    six motion = {0};
    if (self->world) {
        motion = self->world->motion(self->performer, bone);
    } else if (self->seconds > 0) {
        frame = frame_of_bone(&self->earlier_matrices[bone]);
        frame = compose(&self->earlier, &frame);
        motion = motion_between(&frame, &now, self->seconds);
    }
    quat space = kick->space == SUNDER_SPACE_BONE        ? now.rotation
                 : kick->space == SUNDER_SPACE_COMPONENT ? self->info.transform.rotation
                                                         : NO_TURN;
    six more = {rotate(space, widen(kick->linear)), rotate(space, widen(kick->angular))};
    if (kick->is_impulse) {
        quat principal = turned(limb->transform.rotation, limb->mass.axes);
        dvec3 give = {1 / (double)limb->mass.inertia.x, 1 / (double)limb->mass.inertia.y,
                      1 / (double)limb->mass.inertia.z};
        more = (six){scale(more.linear, 1 / (double)limb->mass.mass),
                     rotate(principal, mul(give, rotate(reversed(principal), more.angular)))};
    }
    motion = six_add_scaled(motion_at(motion, sub(limb->transform.position, now.position)), more, 1);
    limb->velocity = limited(motion.linear);
    limb->angular_velocity = limited(motion.angular);
}

static const sunder_limb *make_limb(sunder_context *context, severing *work, const sunder_kick *kick)
{
    sunder_character *self = work->self;
    size_t vertices = 0, indices = 0;
    for (const patch *own = work->asset->patches.items;
         own < work->asset->patches.items + work->asset->patches.count; own++) {
        bool taken = is_on_limb(work, own->when);
        vertices += taken ? own->vertex_count : 0;
        indices += taken ? own->index_count : 0;
    }
    if (!indices || !(self->world || self->desc.pool))
        return NULL;
    size_t bytes =
        su_limb_bytes(work->asset, vertices, indices, work->asset->sites.items[work->cut].end - work->cut);
    work->slot = self->world ? self->world->make_room(self->performer, bytes, work->cloth)
                             : su_take_slot(self->desc.pool, bytes);
    if (!work->slot) {
        if (context)
            WARN(context,
                 "the limb pool has no room for the %llu bytes of \"%s\", so it is severed without a limb",
                 (unsigned long long)bytes, site_name(work->asset, work->cut));
        return NULL;
    }
    sunder_limb *limb = &work->slot->limb;
    work->room = work->slot->pool->block + work->slot->place;
    limb->bone = work->asset->sites.items[work->cut].bone;
    limb->model = work->model;
    weigh(work, limb);
    make_shapes(work, limb);
    make_mesh(work, vertices, indices);
    set_moving(work, kick, limb);
    return limb;
}

bool su_sever(sunder_context *context, sunder_character *self, uint32_t index, const sunder_kick *kick)
{
    if (self->sites[index].gone)
        return false;
    if (self->world)
        self->world->pose(self->performer);
    severing work = {self, self->asset, .cut = index};
    work.model = choose_model(&work, kick->tag);
    const sunder_limb *limb = self->sites[index].limb = make_limb(context, &work, kick);
    self->sites[index].serial = limb ? limb->serial : 0;
    self->sites[index].news |= SEVER_NEWS;
    for (uint32_t i = index; i < self->asset->sites.items[index].end; i++) {
        self->sites[i].gone = true;
        self->sites[i].health = 0;
    }
    self->info.version++;
    if (self->world)
        self->world->changed(self->performer, context, limb);
    return true;
}

sunder_result sunder_character_sever(sunder_context *context, sunder_character *character, const char *bone,
                                     const sunder_kick *kick, bool *changed)
{
    static const sunder_kick NO_KICK = {0};
    uint32_t index;
    TRY(su_check_character(context, character));
    TRY(su_find_cut(context, character->asset, bone, &index));
    TRY(su_check_kick(context, kick = kick ? kick : &NO_KICK));
    *(changed ? changed : &(bool){0}) = su_sever(context, character, index, kick);
    return SUNDER_OK;
}
