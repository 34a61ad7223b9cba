// One instance's index list, which grows as its bonds break.
#include "fracture/drawable.h"

struct sunder_drawing {
    arena memory;
    sunder_drawing_info info;
    const sunder_drawable *drawable;
    uint32_t *indices;
    sunder_draw *draws;
    bool *uncovered;
};

sunder_result sunder_drawing_create(sunder_context *context, const sunder_drawable *drawable,
                                    sunder_drawing **drawing)
{
    REQUIRE(context, context && drawable && drawing, "sunder_drawing_create: an argument is NULL");
    sunder_drawing *made;
    TRY(end_call(context, CREATE(context, made)));
    const draw_list *list = &drawable->intact;
    made->drawable = drawable;
    made->info = (sunder_drawing_info){list->indices.items, list->indices.count, list->draws.items,
                                       list->draws.count, 0};
    *drawing = made;
    return SUNDER_OK;
}

void sunder_drawing_destroy(sunder_drawing *drawing)
{
    if (drawing)
        su_release(&drawing->memory);
}

sunder_result su_draw_chunks(sunder_drawing *self)
{
    if (self->uncovered)
        return SUNDER_OK;
    const sunder_breakable *breakable = self->drawable->breakable;
    const draw_list *list = &self->drawable->broken;
    su_free(&self->memory, self->indices);
    su_free(&self->memory, self->draws);
    self->draws = NULL;
    TRY(ALLOCATE(&self->memory, self->indices, list->indices.count));
    TRY(ALLOCATE(&self->memory, self->draws, list->draws.count));
    TRY(ALLOCATE_ZERO(&self->memory, self->uncovered,
                      (size_t)breakable->bonds.count + breakable->chunks.count));
    if (list->draws.count) {
        memcpy(self->indices, list->indices.items, list->indices.count * sizeof *self->indices);
        memcpy(self->draws, list->draws.items, list->draws.count * sizeof *self->draws);
    }
    self->info = (sunder_drawing_info){self->indices, list->indices.count, self->draws, list->draws.count, 1};
    return SUNDER_OK;
}

static void uncover(sunder_drawing *self, uint32_t cover)
{
    const groups *covered = &self->drawable->covered;
    for (uint32_t i = 0; !self->uncovered[cover] && i < group_size(covered, cover); i++) {
        const hidden_triangle *triangle = &self->drawable->hidden.items[group_members(covered, cover)[i]];
        sunder_draw *draw = &self->draws[triangle->draw];
        memcpy(self->indices + draw->first_index + draw->index_count, triangle->vertices,
               sizeof triangle->vertices);
        draw->index_count += 3;
    }
    self->uncovered[cover] = true;
}

sunder_result sunder_drawing_break(sunder_context *context, sunder_drawing *drawing, uint32_t bond)
{
    REQUIRE(context, drawing, "the drawing is NULL");
    const sunder_breakable *breakable = drawing->drawable->breakable;
    REQUIRE(context, bond < breakable->bonds.count, "bond is %u, and there are %u", bond,
            breakable->bonds.count);
    TRY(end_call(context, su_draw_chunks(drawing)));
    const sunder_bond *broken = &breakable->bonds.items[bond];
    uncover(drawing, bond);
    uncover(drawing, breakable->bonds.count + broken->a);
    if (broken->b != SUNDER_GROUND)
        uncover(drawing, breakable->bonds.count + broken->b);
    drawing->info.version++;
    return SUNDER_OK;
}

const sunder_drawing_info *sunder_drawing_get_info(const sunder_drawing *drawing)
{
    return drawing ? &drawing->info : NULL;
}
