// Removes what a mark leaves floating: the end of a lock of hair that it has cut through, or a brow over it.
#include "base/sets.h"
#include "character/bake/marks/marks.h"

// In a mark's areas: the largest fragment that has been cut off a shell, and the largest over the hole.
#define MAX_CUT_FRAGMENT 4
#define MAX_HOVERING_FRAGMENT 1

// Faces of a site that are connected.
typedef struct skin_component {
    uint32_t shell;
    double area, top;
    dvec3 moment;     // Its centroid times its area.
    bool is_attached; // To another site or zone.
    bool is_removed;
} skin_component;

typedef struct fragment_finder {
    const marked_skin *skin;
    const face_array *removed;
    ARRAY(skin_component) components;
    uint32_t *face_components;
} fragment_finder;

static sunder_result find_skin_components(fragment_finder *finder)
{
    const marked_skin *skin = finder->skin;
    const skin_mesh *mesh = skin->mesh;
    const skin_face *faces = skin->faces.items;
    uint32_t *sets, *numbers;
    TRY(sets_create(mesh->memory, &sets, mesh->points.count));
    TRY(ALLOCATE_NONE(mesh->memory, numbers, mesh->points.count));
    TRY(ALLOCATE(mesh->memory, finder->face_components, skin->faces.count));
    for (uint32_t i = 0; i < 3 * skin->faces.count; i++)
        sets_join(sets, face_vertex(mesh, &faces[i / 3], 0)->point,
                  face_vertex(mesh, &faces[i / 3], i)->point);
    for (uint32_t i = 0; i < skin->faces.count; i++) {
        uint32_t *number = &numbers[sets_find(sets, face_vertex(mesh, &faces[i], 0)->point)];
        if (*number == NONE || !finder->components.items) {
            *number = finder->components.count;
            TRY(PUSH(mesh->memory, &finder->components, (skin_component){faces[i].shell, .top = -DBL_MAX}));
        }
        skin_component *component = &finder->components.items[finder->face_components[i] = *number];
        dvec3 centre = face_centre(mesh, &faces[i]);
        double area = length(face_area_vector(mesh, &faces[i]));
        component->area += area;
        component->moment = add_scaled(component->moment, centre, area);
        component->top = maximum(component->top, centre.y);
        for (uint32_t k = 0; k < 3; k++)
            component->is_attached |=
                is_shared_edge(skin, faces[i].corners[k], faces[i].corners[(k + 1) % 3]);
    }
    su_free(mesh->memory, sets);
    su_free(mesh->memory, numbers);
    return SUNDER_OK;
}

static bool hovers_over_mark(const damage_mark *mark, const skin_component *component)
{
    dvec3 centre = to_mark_space(mark, scale(component->moment, 1 / maximum(component->area, DBL_MIN)));
    return centre.z > mark->floor && outline_distance(&mark->outline, centre) < 0;
}

// Of the pieces of a shell, those stay that are attached or large. Failing those, the shell hangs by its top,
// if the mark has left that.
static bool is_floating_fragment(const fragment_finder *finder, const damage_mark *mark,
                                 const skin_component *piece)
{
    double area = PI * mark->radii.x * mark->radii.y;
    if (piece->is_attached || piece->area > MAX_CUT_FRAGMENT * area)
        return false;
    for (const skin_component *other = finder->components.items; other < END_OF(finder->components); other++)
        if (other->shell == piece->shell &&
            (other->is_attached || other->area > MAX_CUT_FRAGMENT * area || other->top > piece->top))
            return true;
    for (const skin_face *face = finder->removed->items; face < END_OF(*finder->removed); face++)
        if (face->shell == piece->shell && face_centre(finder->skin->mesh, face).y > piece->top)
            return true;
    return piece->area < MAX_HOVERING_FRAGMENT * area && hovers_over_mark(mark, piece);
}

sunder_result su_remove_floating_fragments(marked_skin *skin, const damage_mark *mark,
                                           const face_array *removed)
{
    fragment_finder finder = {skin, .removed = removed};
    uint32_t kept = 0;
    TRY(find_skin_components(&finder));
    for (skin_component *piece = finder.components.items; piece < END_OF(finder.components); piece++)
        piece->is_removed = is_floating_fragment(&finder, mark, piece);
    for (uint32_t i = 0; i < skin->faces.count; i++)
        if (!finder.components.items[finder.face_components[i]].is_removed)
            skin->faces.items[kept++] = skin->faces.items[i];
    skin->faces.count = kept;
    su_free(skin->mesh->memory, finder.components.items);
    su_free(skin->mesh->memory, finder.face_components);
    return SUNDER_OK;
}
