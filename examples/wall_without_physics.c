// Breaks a wall with no backend at all, as an engine with its own physics and renderer would.
#include "wall.h"

// Here an engine makes a rigid body of the island's chunks, from their colliders.
static void add_body(const sunder_structure *structure, const sunder_breakable *wall, sunder_island_id id)
{
    sunder_island island = sunder_island_default();
    sunder_structure_get_island(structure, id, &island);
    uint32_t hulls = 0;
    for (uint32_t chunk = island.first_chunk; chunk != SUNDER_NONE;
         chunk = sunder_structure_next_chunk(structure, chunk))
        hulls += sunder_breakable_get_chunk(wall, chunk)->collider_count;
    printf("a body of %.0f kg and %u hulls at %.2f, %.2f\n", island.mass, hulls, island.centre.x,
           island.centre.y);
}

int main(void)
{
    sunder_context *context = NULL;
    check(NULL, sunder_context_create(NULL, &context));
    sunder_breakable *wall = fracture_wall(context, 200);

    // These two are shared by every instance,
    sunder_bond_graph *graph = NULL;
    sunder_drawable *drawable = NULL;
    sunder_bond_graph_desc desc = sunder_bond_graph_desc_default();
    sunder_breakable_describe(wall, &desc);
    check(context, sunder_bond_graph_create(context, &desc, &graph));
    check(context, sunder_drawable_create(context, wall, NULL, 0, &drawable));

    // and each has these two of its own.
    sunder_structure *structure = NULL;
    sunder_drawing *drawing = NULL;
    check(context, sunder_structure_create(context, graph, NULL, &structure));
    check(context, sunder_drawing_create(context, drawable, &drawing));

    sunder_damage blast = sunder_damage_default();
    blast.point = (sunder_dvec3){2, 1.5, 0};
    blast.radius = 0.6;
    check(context, sunder_structure_damage(context, structure, &blast));
    while (!sunder_structure_get_info(structure)->at_rest) {
        check(context, sunder_structure_update(context, structure, 1000));
        const sunder_structure_event *event;
        for (uint32_t i = 0; (event = sunder_structure_get_event(structure, i)); i++) {
            if (event->kind == SUNDER_EVENT_BOND_BROKEN)
                check(context, sunder_drawing_break(context, drawing, event->bond));
            else
                add_body(structure, wall, event->island);
        }
    }

    bool broke = sunder_structure_get_info(structure)->island_count > 1;
    sunder_drawing_destroy(drawing);
    sunder_structure_destroy(structure);
    sunder_drawable_destroy(drawable);
    sunder_bond_graph_destroy(graph);
    sunder_breakable_destroy(wall);
    sunder_context_destroy(context);
    return !broke;
}
