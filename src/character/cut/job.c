// A carving as a job on a character: what it copies at the start, its stages, and what applying it changes.
#include "character/cut/carving.h"
#include "character/runtime/deeds.h"

// A wound measures its portions early, to tell whether it went through.
static sunder_result step_carving_job(sunder_context *context, sunder_job *self, uint32_t stage, bool *done)
{
    carving *work = (carving *)self;
    work->context = context;
    if (stage < 2) {
        TRY(stage ? work->cut(work) : su_pose_skin(work));
        *done = stage ? !has_changed(work) : !work->shreds.count && work->severed == NONE;
        return SUNDER_OK;
    }
    if (stage == 2)
        return work->portions.count ? SUNDER_OK : su_measure_portions(work);
    *done = true;
    TRY(su_sort_shreds(work));
    return work->target ? su_build_body(work) : SUNDER_OK;
}

// A site is gone once neither it nor any below it has the skin that it had.
static void lose_bare_sites(const carving *work)
{
    sunder_character *self = work->target;
    for (uint32_t i = 1; i < work->regions.count; i++) {
        bool had = false, has = false;
        for (uint32_t below = i; !has && !self->sites[i].gone && below < work->asset->sites.items[i].end;
             below++) {
            had |= work->regions.items[below].vertex_count > 0;
            has |= work->body->bulks[below].shell.vertex_count > 0;
        }
        if (had && !has)
            su_lose_site(self, i);
    }
}

static void forget_carved_scars(carving *work)
{
    harm *own = work->target->harmed;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < work->wound_count; i++) {
        for (uint32_t k = work->carved_scars >> i & 1 ? own->scar_count : 0; k-- > 0;)
            if (same_point(own->scars[k].shape.offset, work->scars[i].shape.offset))
                own->scars[k] = own->scars[--own->scar_count];
        work->wounds[kept] = work->wounds[i];
        kept += !(work->carved_scars >> i & 1);
    }
    work->wound_count = kept;
}

static transform bone_frame(const transform *model, const sunder_matrix *bone)
{
    transform frame = rigid_part_of_matrix(bone);
    return transform_mul(model, &frame);
}

// The middle of a heap's new vertices, or without any its first; and the side that most of them are on.
static dvec3 middle_of_cut(const carving *work, uint32_t heap, int *side)
{
    uint32_t taken = 0, in_front = 0,
             first = work->vertex_rows.items[*group_members(&work->heap_vertices, heap)].first;
    dvec3 sum = splat(0);
    FOR_ROWS(own, work->vertex_rows, &work->heap_vertices, heap)
    {
        for (uint32_t i = own->first; i < own->end && work->spots.items[i].id >= work->source->vertex_count;
             i++, taken++) {
            sum = add(sum, position_of_spot(work, i));
            in_front += work->spots.items[i].side;
        }
    }
    *side = (taken ? 2 * in_front > taken : work->spots.items[first].side) ? 1 : -1;
    return taken ? scale(sum, 1.0 / taken) : position_of_spot(work, first);
}

departure su_departure_of(const carving *work, uint32_t heap)
{
    int side;
    departure made = {.middle = middle_of_cut(work, heap, &side)};
    made.outward = scale(work->blade.normal, side);
    made.kick = (sunder_kick){to_vec3(scale(made.outward, work->blade.parting_speed)),
                              .space = SUNDER_SPACE_COMPONENT};
    return made;
}

// There must be room for its event.
static const sunder_limb *cut_off(sunder_context *context, const carving *work, uint32_t heap)
{
    sunder_character *self = work->target;
    uint32_t index =
        work->severed != NONE
            ? work->severed
            : work->portions.items[FIRST_AT(work->portions.items, work->portions.count, heap)].site;
    uint32_t bone = work->asset->sites.items[index].bone;
    limb_slot *slot = su_find_room(context, self, su_piece_bytes(work, heap), index);
    transform then = bone_frame(&work->model, &work->matrices[bone]),
              now = bone_frame(&self->info.transform, &self->matrices[bone]);
    departure away = su_departure_of(work, heap);
    if (slot) {
        su_build_piece(work, heap, slot);
        transform within = relative_transform(&then, &slot->limb.transform);
        slot->limb.bone = bone;
        if (!same_pose(&then, &now))
            slot->limb.transform = transform_mul(&now, &within);
        su_kick_limb(self, work->severed == NONE ? &away.kick : &work->kick, &slot->limb);
    }
    const sunder_limb *limb = slot ? &slot->limb : NULL;
    if (work->severed != NONE) {
        su_announce_sever(self, index, limb);
        return limb;
    }
    self->harmed->offcuts.items[self->harmed->offcuts.count++] = (offcut){
        {SUNDER_CHARACTER_CUT_OFF, bone, self->sites[index].level, transform_point(&work->model, away.middle),
         to_vec3(rotate(work->model.rotation, away.outward)), limb},
        limb ? limb->serial : 0};
    return limb;
}

static bool still_applies(const carving *work)
{
    return work->target && work->target->shape_version == work->shape_version &&
           (work->body || work->has_scar);
}

static deed deed_of(carving *work)
{
    return (deed){work->has_scar ? DEED_SCAR : DEED_CARVING, .wound = &work->scars[SUNDER_MAX_WOUNDS],
                  .work = work};
}

sunder_result su_prepare_carving(carving *work, size_t *log_bytes)
{
    sunder_character *self = work->target;
    *log_bytes = 0;
    if (!still_applies(work))
        return SUNDER_OK;
    *log_bytes = su_deed_bytes(self, deed_of(work));
    TRY(su_expect_harm(self));
    return RESERVE(&self->memory, &self->harmed->offcuts, work->heap_count);
}

static sunder_result apply_carving(sunder_context *context, sunder_job *job, bool *changed)
{
    carving *work = (carving *)job;
    sunder_character *self = work->target;
    size_t log_bytes;
    if (!still_applies(work))
        return SUNDER_OK;
    TRY(su_prepare_carving(work, &log_bytes));
    TRY(su_expect_deeds(context, self, log_bytes, work->heap_count));
    *changed = true;
    su_record_deed(self, deed_of(work));
    if (work->has_scar) {
        su_add_scar(self, &work->scars[SUNDER_MAX_WOUNDS]);
        return SUNDER_OK;
    }
    if (self->world)
        self->world->pose(self->performer);
    forget_carved_scars(work);
    for (uint32_t heap = 0; heap < work->heap_count; heap++) {
        const sunder_limb *limb =
            heap != work->root_heap && su_piece_bytes(work, heap) ? cut_off(context, work, heap) : NULL;
        if (limb && self->world)
            self->world->take_limb(self->performer, context, limb);
    }
    if (work->severed != NONE && !self->sites[work->severed].gone)
        su_announce_sever(self, work->severed, NULL);
    lose_bare_sites(work);
    su_set_flesh(self, su_share_flesh(work->body));
    if (self->world)
        self->world->changed(self->performer, context);
    return SUNDER_OK;
}

static void end_carving(sunder_job *job)
{
    su_drop_flesh(((carving *)job)->source_flesh);
    su_drop_flesh(((carving *)job)->body);
}

sunder_result su_new_carving(sunder_context *context, sunder_result (*cut)(carving *), carving **made)
{
    static const job_kind KIND = {step_carving_job, apply_carving, end_carving};
    TRY(CREATE(context, *made));
    carving *work = *made;
    work->job.kind = &KIND;
    work->memory = work->border.memory = work->polygon.memory = &work->job.memory;
    work->cut = cut;
    work->severed = NONE;
    return SUNDER_OK;
}

static sunder_result copy_pose(carving *work, const sunder_character *self)
{
    const sunder_part *part = work->source;
    work->model = self->info.transform;

    work->matrices = self->matrices;
    work->morph_weights = self->morph_weights;
    TRY(DUPLICATE(work->memory, work->matrices, part->skeleton->info.bone_count));
    TRY(DUPLICATE(work->memory, work->morph_weights, part->morphs.count));
    TRY(ALLOCATE(work->memory, work->palette, part->joints.count));
    sunder_part_palette(part, work->matrices, work->palette);
    if (self->world)
        self->world->cloth(self->performer, work->cloth);
    for (int i = 0; i < 2; i++)
        TRY(work->cloth[i] ? DUPLICATE(work->memory, work->cloth[i], part->info.cloth_vertex_count)
                           : SUNDER_OK);
    work->wound_count = sunder_character_get_wounds(self, NULL, work->wounds);
    if (self->harmed)
        memcpy(work->scars, self->harmed->scars, work->wound_count * sizeof *work->scars);
    return SUNDER_OK;
}

sunder_result su_begin_carving(sunder_context *context, sunder_character *self,
                               sunder_result (*cut)(carving *), carving **made)
{
    TRY(su_new_carving(context, cut, made));
    carving *work = *made;
    const sunder_character_asset *asset = work->asset = self->asset;
    if (self->world)
        self->world->pose(self->performer);
    work->target = self;
    work->shape_version = self->shape_version;
    work->source_flesh = su_share_flesh(flesh_of(self));
    work->source = self->info.part;
    work->source_welds = work->source_flesh ? work->source_flesh->welds : asset->welds;
    work->weld_count = work->source->vertex_count;
    for (uint32_t i = 0; !work->source_flesh && i < asset->patches.count; i++)
        TRY(is_on_body(self, asset->patches.items[i].when) ? PUSH(work->memory, &work->patches, i)
                                                           : SUNDER_OK);
    TRY(RESIZE(work->memory, &work->regions, asset->sites.count));
    for (uint32_t i = 0; i < asset->sites.count; i++)
        work->regions.items[i] = (region){bone_of_site(self, i), bulk_of_site(self, i), empty_box(),
                                          asset->sites.items[i].parent, .kin = i};
    return copy_pose(work, self);
}

sunder_result sunder_character_begin_slice(sunder_context *context, sunder_character *character,
                                           const sunder_blade *given, sunder_job **job)
{
    sunder_blade blade;
    carving *work = NULL;
    TRY(su_check_changeable(context, character));
    REQUIRE(context, context && job, "sunder_character_begin_slice: an argument is NULL");
    TRY(su_read_blade(context, given, &blade));
    sunder_result result = su_begin_carving(context, character, su_slice_skin, &work);
    if (result == SUNDER_OK)
        work->blade = blade_to_local(&work->model, blade);
    return su_deliver_job(context, result, (sunder_job *)work, job);
}

sunder_result sunder_character_slice(sunder_context *context, sunder_character *character,
                                     const sunder_blade *blade, bool *changed)
{
    sunder_job *job;
    return su_finish_job(context, sunder_character_begin_slice(context, character, blade, &job), &job,
                         changed);
}

sunder_result su_check_wound(sunder_context *context, const sunder_wound *wound)
{
    REQUIRE(context, wound->kind <= SUNDER_WOUND_SLASH,
            "the wound's kind is %u, which is not a sunder_wound_kind", wound->kind);
    REQUIRE(context, is_in_range(wound->point) && is_in_range(wound->reach) && is_in_range(wound->along),
            "the wound's point, reach or along is not finite");
    dvec3 radii = to_dvec3(wound->radii);
    REQUIRE(context, is_finite(radii) && max_component(negate(radii)) < 0 && max_component(radii) <= 1e6,
            "the wound's radii must be above 0, and at most 1e6");
    return SUNDER_OK;
}

sunder_result sunder_character_begin_wound(sunder_context *context, sunder_character *character,
                                           const sunder_wound *given, sunder_job **job)
{
    carving *work = NULL;
    TRY(su_check_changeable(context, character));
    REQUIRE(context, context && job, "sunder_character_begin_wound: an argument is NULL");
    REQUIRE(context, given, "the wound is NULL");
    sunder_wound wound = *given;
    TRY(su_check_wound(context, &wound));
    sunder_result result = su_begin_carving(context, character, su_wound_skin, &work);
    if (result == SUNDER_OK) {
        quat back = quat_conjugate(work->model.rotation);
        dvec3 radii = scale(to_dvec3(wound.radii), 1 / work->model.scale);
        wound.point = inverse_transform_point(&work->model, wound.point);
        wound.reach = scale(rotate(back, wound.reach), 1 / work->model.scale);
        wound.along = rotate(back, wound.along);
        wound.radii =
            (sunder_vec3){clamp_to_float(radii.x), clamp_to_float(radii.y), clamp_to_float(radii.z)};
        work->wound = wound;
    }
    return su_deliver_job(context, result, (sunder_job *)work, job);
}

sunder_result sunder_character_wound(sunder_context *context, sunder_character *character,
                                     const sunder_wound *wound, bool *changed)
{
    sunder_job *job;
    return su_finish_job(context, sunder_character_begin_wound(context, character, wound, &job), &job,
                         changed);
}

sunder_result su_sever_flesh(sunder_context *context, sunder_character *self, uint32_t index,
                             const sunder_kick *kick)
{
    carving *work = NULL;
    sunder_job *job;
    REQUIRE(context, context, "the context is NULL");
    sunder_result result = su_begin_carving(context, self, su_unjoint, &work);
    if (result == SUNDER_OK) {
        work->severed = index;
        work->kick = *kick;
    }
    return su_finish_job(context, su_deliver_job(context, result, (sunder_job *)work, &job), &job, NULL);
}
