// Divides a copy of a solid into parts that are cut by themselves, such as planks or panes.
#pragma once

#include "geometry/solid.h"

// In metres. Longer seams are those of floors and walls, whose boards are tongued and grooved and not just
// nailed.
#define MAX_NAILED_LENGTH 1.5

// A solid that is being divided. It shares its formats and attributes with its source. Until it is regrouped,
// its material groups are out of date, and bodies that were parted still share vertices.
typedef struct solid_divider {
    arena *memory;
    sunder_solid *solid;
    index_array source_bodies; // For each body, the one of the source that it is, or is a member of.
} solid_divider;

// Makes `divider->solid` a copy of `source` in `divider->memory`. The copy is never destroyed.
sunder_result su_copy_solid_to_divide(solid_divider *divider, const sunder_solid *source);

// Parts the bodies of a material group at their joints: the flat loops of edges where one member stands on
// another, as a leg does on a table's top, or where two meet in a mitre. Each side is capped, and each member
// becomes a body.
sunder_result su_part_at_joints(solid_divider *divider, const material_group *group);

// Makes a material group of each part, numbered as in `part_of`, which has an entry for each body. Each part
// must have a body. The groups' materials are left to the caller.
sunder_result su_regroup_solid(solid_divider *divider, const uint32_t *part_of, uint32_t part_count);

// Writes the volume of each body.
void su_measure_bodies(const sunder_solid *solid, double *volumes);
