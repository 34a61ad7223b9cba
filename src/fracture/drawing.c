// One instance's index list, which grows as its bonds break.
#include "fracture/drawable.h"

struct sunder_drawing {
    arena memory;
    sunder_drawing_info info;
    const sunder_drawable *drawable;
    uint32_t *indices;
    sunder_draw *draws;
    bool *shown;
};

sunder_result sunder_drawing_create(sunder_context *context, const sunder_drawable *drawable,
                                    sunder_drawing **result)
{
    REQUIRE_ARGUMENTS(context, context && drawable && result);
    sunder_drawing *drawing;
    TRY(end_call(context, CREATE(context, drawing)));
    const draw_list *list = &drawable->intact;
    drawing->drawable = drawable;
    drawing->info = (sunder_drawing_info){list->indices.items, list->indices.count, list->draws.items,
                                          list->draws.count, 0};
    *result = drawing;
    return SUNDER_OK;
}

void sunder_drawing_destroy(sunder_drawing *drawing)
{
    if (drawing)
        su_release(&drawing->memory);
}

sunder_result su_draw_chunks(sunder_drawing *drawing)
{
    if (drawing->shown)
        return SUNDER_OK;
    const sunder_breakable *breakable = drawing->drawable->breakable;
    const draw_list *list = &drawing->drawable->broken;
    arena *memory = &drawing->memory;
    su_free(memory, drawing->indices);
    su_free(memory, drawing->draws);
    drawing->indices = su_copy(memory, list->indices.items, list->indices.count, sizeof *drawing->indices);
    drawing->draws = su_copy(memory, list->draws.items, list->draws.count, sizeof *drawing->draws);
    TRY(ALLOCATED(drawing->indices && drawing->draws));
    TRY(ALLOCATE_ZERO(memory, drawing->shown, (size_t)breakable->bonds.count + breakable->chunks.count));
    drawing->info =
        (sunder_drawing_info){drawing->indices, list->indices.count, drawing->draws, list->draws.count, 1};
    return SUNDER_OK;
}

// Appends the triangles of one group of `hidden_by` to their draws, once.
static void show_hidden_triangles(sunder_drawing *drawing, uint32_t group)
{
    const groups *hidden_by = &drawing->drawable->hidden_by;
    for (uint32_t i = 0; !drawing->shown[group] && i < group_size(hidden_by, group); i++) {
        hidden_triangle triangle = drawing->drawable->hidden.items[group_members(hidden_by, group)[i]];
        sunder_draw *draw = &drawing->draws[triangle.draw];
        memcpy(drawing->indices + draw->first_index + draw->index_count, triangle.vertices,
               sizeof triangle.vertices);
        draw->index_count += 3;
    }
    drawing->shown[group] = true;
}

sunder_result sunder_drawing_break(sunder_context *context, sunder_drawing *drawing, uint32_t bond)
{
    REQUIRE(context, drawing, "the drawing is NULL");
    const sunder_breakable *breakable = drawing->drawable->breakable;
    REQUIRE(context, bond < breakable->bonds.count, "bond is %u, and there are %u", bond,
            breakable->bonds.count);
    TRY(end_call(context, su_draw_chunks(drawing)));
    const sunder_bond *broken = &breakable->bonds.items[bond];
    show_hidden_triangles(drawing, bond);
    show_hidden_triangles(drawing, breakable->bonds.count + broken->a);
    if (broken->b != SUNDER_GROUND)
        show_hidden_triangles(drawing, breakable->bonds.count + broken->b);
    drawing->info.version++;
    return SUNDER_OK;
}

const sunder_drawing_info *sunder_drawing_get_info(const sunder_drawing *drawing)
{
    return drawing ? &drawing->info : NULL;
}
