// Knocks one end from under a bridge of blocks, with no physics engine, and prints what falls.
#include <sunder/sunder.h>

#include <stdio.h>

enum {
    BLOCKS = 30,
    CANNON = 7
};

// Any bond graph will do. For a fractured model, call sunder_breakable_describe() instead.
static sunder_result make_bridge(sunder_context *context, sunder_bond_graph **graph)
{
    sunder_chunk chunks[BLOCKS];
    sunder_bond bonds[BLOCKS + 1] = {{.a = 0, .b = SUNDER_GROUND, .centroid = {0, 5, 0}, .area = 1}};
    for (uint32_t i = 0; i < BLOCKS; i++) {
        uint32_t next = i + 1 < BLOCKS ? i + 1 : SUNDER_GROUND;
        chunks[i] = (sunder_chunk){.centre = {i + 0.5, 5, 0}, .mass = 2400};
        bonds[i + 1] = (sunder_bond){.a = i, .b = next, .centroid = {i + 1, 5, 0}, .area = 1};
    }
    sunder_bond_graph_desc desc = sunder_bond_graph_desc_default();
    desc.chunks = chunks;
    desc.chunk_count = BLOCKS;
    desc.bonds = bonds;
    desc.bond_count = BLOCKS + 1;
    return sunder_bond_graph_create(context, &desc, graph);
}

static sunder_result shell(sunder_context *context, sunder_structure *bridge)
{
    sunder_damage damage = sunder_damage_default();
    damage.point = (sunder_dvec3){BLOCKS, 5, 0};
    damage.radius = 1.5;
    damage.tag = CANNON;
    sunder_result result = sunder_structure_damage(context, bridge, &damage);

    for (int frame = 0; result == SUNDER_OK && !sunder_structure_get_info(bridge)->at_rest; frame++) {
        result = sunder_structure_update(context, bridge, 1000);
        const sunder_structure_event *event;
        for (uint32_t i = 0; (event = sunder_structure_get_event(bridge, i)); i++) {
            if (event->kind == SUNDER_EVENT_BOND_BROKEN)
                printf("frame %d: %s breaks a bond at x = %g\n", frame,
                       event->cause == SUNDER_CAUSE_STRESS ? "stress" : "the hit", event->position.x);
            else // A game gives it a rigid body here, from sunder_structure_get_island().
                printf("frame %d: %.0f kg come loose\n", frame, (double)event->mass);
        }
    }
    return result;
}

int main(void)
{
    sunder_context *context = NULL;
    sunder_bond_graph *graph = NULL;
    sunder_structure *bridge = NULL;
    bool failed = sunder_context_create(NULL, &context) || make_bridge(context, &graph) ||
                  sunder_structure_create(context, graph, NULL, &bridge) || shell(context, bridge);
    if (failed)
        fprintf(stderr, "%s\n", sunder_error_message(context));
    sunder_structure_destroy(bridge);
    sunder_bond_graph_destroy(graph);
    sunder_context_destroy(context);
    return failed;
}
