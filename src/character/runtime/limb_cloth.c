// Gives a jointed limb the cloth that moves its vertices, as one sheet that rests as it hung.
#include "character/runtime/limb.h"

// A figure stays upright, and a limb may lie any way up. Its cloth must be able to swing to the other side of
// its pins.
#define LIMB_CLOTH_SLACK 2

// What a vertex of the source's cloth does.
enum {
    DRIVES_NOTHING,
    DRIVES_OTHER_SKIN,
    DRIVES_LIMB
};

uint32_t su_bind_limb_vertices(limb_builder *builder, const sunder_part *source, uint32_t first,
                               uint32_t count, uint32_t to)
{
    uint32_t total = 0, first_triangle = 0;
    sunder_cloth *own = builder ? &builder->slot->rig.cloth : NULL;
    for (uint32_t i = 0; i < source->cloths.count;
         first_triangle += source->cloths.items[i++].index_count / 3) {
        const sunder_cloth *cloth = &source->cloths.items[i];
        for (uint32_t k = LOWER_BOUND(cloth->bindings, cloth->binding_count, first);
             k < cloth->binding_count && cloth->bindings[k].vertex - first < count; k++, total++) {
            if (!own)
                continue;
            sunder_cloth_binding *bindings = (sunder_cloth_binding *)own->bindings,
                                 added = cloth->bindings[k];
            added.vertex += to - first;
            added.triangle += first_triangle;
            uint32_t place = own->binding_count++;
            for (; place && bindings[place - 1].vertex > added.vertex; place--)
                bindings[place] = bindings[place - 1];
            bindings[place] = added;
        }
    }
    return total;
}

// Marks what each vertex of one source cloth drives. Returns whether any drives the limb.
static bool mark_cloth_uses(const sunder_cloth *own, const sunder_cloth *cloth, uint32_t first_triangle,
                            bool keeps_all, uint32_t *uses)
{
    bool is_used = false;
    memset(uses, DRIVES_NOTHING, cloth->vertex_count * sizeof *uses);
    for (uint32_t i = 0; !keeps_all && i < 3 * cloth->binding_count; i++)
        uses[cloth->indices[3 * cloth->bindings[i / 3].triangle + i % 3]] = DRIVES_OTHER_SKIN;
    for (uint32_t i = 0; i < 3 * own->binding_count; i++) {
        uint32_t triangle = own->bindings[i / 3].triangle - first_triangle;
        if (triangle < cloth->index_count / 3) {
            uses[cloth->indices[3 * triangle + i % 3]] = DRIVES_LIMB;
            is_used = true;
        }
    }
    return is_used;
}

// Appends a cloth without the vertices that drive only other skin. `numbers` has their uses, and gets their
// new indices. `triangles` gets those of the triangles.
static void append_limb_cloth(sunder_cloth *own, const sunder_cloth *cloth, const sunder_vec3 *positions,
                              uint32_t *numbers, uint32_t *triangles)
{
    if (!own->vertex_count) {
        own->render_material = cloth->render_material;
        own->damping = cloth->damping, own->thickness = cloth->thickness;
        own->iterations = cloth->iterations, own->substeps = cloth->substeps;
    }
    for (uint32_t i = 0; i < cloth->vertex_count; i++) {
        numbers[i] = numbers[i] == DRIVES_OTHER_SKIN ? NONE : own->vertex_count++;
        if (numbers[i] != NONE)
            ((sunder_cloth_vertex *)own->vertices)[numbers[i]] =
                (sunder_cloth_vertex){positions[i], own->bindings->vertex, cloth->vertices[i].max_distance,
                                      cloth->vertices[i].mass};
    }
    for (size_t i = 0; i < cloth->index_count; i += 3) {
        uint32_t *corners = (uint32_t *)own->indices + own->index_count;
        for (size_t k = 0; k < 3; k++)
            corners[k] = numbers[cloth->indices[i + k]];
        triangles[i / 3] = own->index_count / 3;
        own->index_count += corners[0] != NONE && corners[1] != NONE && corners[2] != NONE ? 3 : 0;
    }
    for (uint32_t index = 0; index < cloth->edge_count; index++) {
        const sunder_cloth_edge *edge = &cloth->edges[index];
        if (numbers[edge->vertices[0]] != NONE && numbers[edge->vertices[1]] != NONE)
            ((sunder_cloth_edge *)own->edges)[own->edge_count++] = (sunder_cloth_edge){
                {numbers[edge->vertices[0]], numbers[edge->vertices[1]]}, edge->compliance};
    }
}

// Renumbers the bindings' triangles, and skins each cloth vertex like the nearest vertex that it drives.
static void link_limb_cloth(sunder_cloth *own, const uint32_t *triangles, const sunder_vec3 *skin)
{
    for (uint32_t i = 0; i < own->binding_count; i++) {
        sunder_cloth_binding *binding = (sunder_cloth_binding *)&own->bindings[i];
        binding->triangle = triangles[binding->triangle];
        for (size_t k = 0; k < 3; k++) {
            sunder_cloth_vertex *vertex =
                (sunder_cloth_vertex *)&own->vertices[own->indices[3 * (size_t)binding->triangle + k]];
            if (distance_squared(to_dvec3(skin[binding->vertex]), to_dvec3(vertex->position)) <
                distance_squared(to_dvec3(skin[vertex->skin_vertex]), to_dvec3(vertex->position)))
                vertex->skin_vertex = binding->vertex;
        }
    }
}

void su_finish_limb_rig(const limb_builder *builder, const sunder_part *source, const sunder_matrix *palette,
                        dvec3 palette_origin, cloth_pose pose)
{
    limb_slot *slot = builder->slot;
    limb_rig *rig = &slot->rig;
    if (!rig->cloth.binding_count) {
        slot->limb.bone_count = slot->limb.bone_count > 1 ? slot->limb.bone_count : 0;
        return;
    }
    uint32_t *numbers = rig->scratch, *triangles = numbers + rig->capacity.cloth_vertices;
    sunder_part_skin_cloth(source, palette, rig->positions);
    for (size_t i = 0; i < rig->capacity.cloth_vertices; i++)
        rig->positions[i] = to_vec3(sub(pose.positions ? to_dvec3(pose.positions[i])
                                                       : add(to_dvec3(rig->positions[i]), palette_origin),
                                        builder->centre));
    for (uint32_t i = 0, first_vertex = 0, first_triangle = 0; i < source->cloths.count; i++) {
        const sunder_cloth *cloth = &source->cloths.items[i];
        if (mark_cloth_uses(&rig->cloth, cloth, first_triangle, builder->keeps_all_cloth, numbers))
            append_limb_cloth(&rig->cloth, cloth, rig->positions + first_vertex, numbers,
                              triangles + first_triangle);
        first_vertex += cloth->vertex_count;
        first_triangle += cloth->index_count / 3;
    }
    for (uint32_t i = 0; builder->loosens_cloth && i < rig->cloth.vertex_count; i++)
        ((sunder_cloth_vertex *)rig->cloth.vertices)[i].max_distance *= LIMB_CLOTH_SLACK;
    slot->limb.cloth_vertex_count = rig->cloth.vertex_count;
    link_limb_cloth(&rig->cloth, triangles, slot->mesh.positions.data);
}
