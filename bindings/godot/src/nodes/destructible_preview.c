// A destructible in the editor: its bake, its exploded view, and what its gizmo shows.
#include "nodes/destructible.h"

typedef struct preview {
    sunder_breakable *breakable;
    sunder_drawable *drawable;
    sunder_drawing *drawing;
    sunder_structure *structure; // NULL until the gizmo asks for stress.
    sunder_bond_graph *graph;
    sunder_instance_info info;
    transform *transforms;
} preview;

void free_preview(destructible *self)
{
    preview *old = self->preview;
    if (!old)
        return;
    show_meshes(self);
    sunder_structure_destroy(old->structure);
    sunder_bond_graph_destroy(old->graph);
    sunder_drawing_destroy(old->drawing);
    sunder_drawable_destroy(old->drawable);
    sunder_breakable_destroy(old->breakable);
    free(old->transforms);
    free(old);
    self->preview = NULL;
}

const sunder_breakable *previewed_breakable(const destructible *self)
{
    return self->preview ? self->preview->breakable : NULL;
}

static const sunder_instance_info *read_preview(void *user, uint64_t id)
{
    (void)id;
    return &((destructible *)user)->preview->info;
}

static bool create_drawing(preview *shown)
{
    sunder_context *context = main_context();
    const sunder_breakable_info *counts = sunder_breakable_get_info(shown->breakable);
    if (sunder_drawable_create(context, shown->breakable, NULL, 0, &shown->drawable) != SUNDER_OK ||
        sunder_drawing_create(context, shown->drawable, &shown->drawing) != SUNDER_OK)
        return false;
    for (uint32_t bond = 0; bond < counts->bond_count; bond++)
        sunder_drawing_break(context, shown->drawing, bond);
    shown->transforms = NEW(transform, counts->chunk_count);
    shown->info = (sunder_instance_info){shown->drawable, shown->drawing, shown->transforms,
                                         counts->chunk_count, .breakable = shown->breakable};
    return true;
}

void draw_preview(destructible *self)
{
    preview *shown = self->preview;
    if (!shown || !(self->preview_explode > 0) || !Node_is_inside_tree(self->base.base.object)) {
        show_meshes(self);
        return;
    }
    transform frame = upright_frame(global_transform(self->base.base.object));
    if (!shown->drawing && !create_drawing(shown))
        return;
    dvec3 middle = box_centre(sunder_drawable_get_info(shown->drawable)->bounds);
    middle.y = sunder_drawable_get_info(shown->drawable)->bounds.min.y;
    for (uint32_t i = 0; i < shown->info.chunk_count; i++) {
        transform apart = translation(scale(
            sub(sunder_breakable_get_chunk(shown->breakable, i)->centre, middle), self->preview_explode));
        shown->transforms[i] = transform_mul(&frame, &apart);
    }
    if (!self->is_displayed)
        show_chunks(self, 1);
    update_chunk_display(&self->display);
}

void update_preview(destructible *self, int32_t what)
{
    model from = read_model(self);
    const gd_value *bytes = poll_bake(&self->base, &FRACTURE_BAKER, from.key, what, &self->bake);
    if (bytes) {
        free_preview(self);
        sunder_breakable *breakable;
        if (gd_count(bytes) &&
            sunder_breakable_load(main_context(), gd_data(bytes), gd_count(bytes), &breakable) == SUNDER_OK) {
            self->preview = NEW(preview, 1);
            self->preview->breakable = breakable;
        }
    }
    self->display.read = read_preview;
    self->display.user = self;
    // The slots of the meshes' materials are the bake's only while its key is theirs.
    bool is_current = from.key == self->bake.finished_key;
    if (is_current && (bytes || !gd_type_of(&self->outer_materials) ||
                       Array_hash(&self->outer_materials) != Array_hash(from.materials)))
        set_up_display(self, &from);
    if (is_current)
        draw_preview(self);
    FREE_LIST(from.sources);
}

static bool solve_stress(const destructible *self, preview *shown)
{
    sunder_bond_graph_desc desc = sunder_bond_graph_desc_default();
    sunder_breakable_describe(shown->breakable, &desc);
    desc.safety_factor = 0;
    desc.gravity =
        inverse_rotate(upright_frame(global_transform(self->base.base.object)).rotation, desc.gravity);
    return shown->structure ||
           (sunder_bond_graph_create(main_context(), &desc, &shown->graph) == SUNDER_OK &&
            sunder_structure_create(main_context(), shown->graph, NULL, &shown->structure) == SUNDER_OK);
}

static void add_line(const gd_value *lines, const affine *to_node, dvec3 from, dvec3 to)
{
    PackedVector3Array_append(lines, to_vec3(affine_point(to_node, from)));
    PackedVector3Array_append(lines, to_vec3(affine_point(to_node, to)));
}

const gd_value *describe_bonds(void *data, const gd_value *const *arguments)
{
    destructible *self = data;
    preview *shown = Node_is_inside_tree(self->base.base.object) ? self->preview : NULL;
    gd_value *result = gd_empty(GD_TYPE(DICTIONARY)), *anchors = gd_empty(GD_TYPE(PACKED_VECTOR3_ARRAY)),
             *bonds = gd_empty(GD_TYPE(PACKED_VECTOR3_ARRAY)),
             *usage = gd_empty(GD_TYPE(PACKED_FLOAT32_ARRAY));
    gd_keep(GD_AT(result, "anchors"), anchors);
    gd_keep(GD_AT(result, "bonds"), bonds);
    gd_keep(GD_AT(result, "usage"), usage);
    if (!shown)
        return result;
    affine placed = global_transform(self->base.base.object);
    transform frame = upright_frame(placed);
    affine to_node = affine_mul(affine_inverse(placed), affine_from_transform(&frame));
    bool has_stress = gd_to_int(arguments[0]) && solve_stress(self, shown);
    const sunder_bond *bond;
    for (uint32_t i = 0; (bond = sunder_breakable_get_bond(shown->breakable, i)); i++) {
        for (uint32_t k = 0; bond->b == SUNDER_GROUND && k < bond->outline_count; k++)
            add_line(anchors, &to_node, add(bond->centroid, to_dvec3(bond->outline[k])),
                     add(bond->centroid, to_dvec3(bond->outline[(k + 1) % bond->outline_count])));
        add_line(bonds, &to_node, sunder_breakable_get_chunk(shown->breakable, bond->a)->centre,
                 bond->b == SUNDER_GROUND ? bond->centroid
                                          : sunder_breakable_get_chunk(shown->breakable, bond->b)->centre);
        sunder_bond_state state = {0};
        if (has_stress)
            sunder_structure_get_bond(shown->structure, i, &state);
        PackedFloat32Array_append(usage, state.usage);
    }
    return result;
}
