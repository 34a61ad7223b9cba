// A part that is modelled in one piece, but stands for several boards: a panel, a block or a barrel.
#pragma once

#include "fracture/patterns.h"

typedef ARRAY(double) offset_array;

typedef enum board_shape {
    BOARDS_NONE,  // One plank, or nothing that boards would make.
    BOARDS_PANEL, // Boards side by side.
    BOARDS_BLOCK, // Boards on each of four sides.
    BOARDS_BARREL // Staves around the grain.
} board_shape;

// Board coordinates are x across the boards, y through them, and z along the grain. In a barrel, x is the arc
// at `radius` from the first seam, and y is the distance from the axis.
typedef struct board_layout {
    board_shape shape;
    plane_axes axes; // The normal is the grain.
    dvec3 origin;
    double radius;
    box bounds;            // In board coordinates.
    offset_array seams[2]; // The x and the y of those that the model shows, in rising order.
} board_layout;

static inline uint32_t count_seams(const board_layout *layout)
{
    return layout->seams[0].count + layout->seams[1].count;
}

// Finds the shape, grain and seams of a material group. The arrays are in the scratch arena.
sunder_result su_find_board_layout(site_placer *placer, board_layout *layout);

dvec3 su_to_board_coords(const board_layout *layout, dvec3 point);
dvec3 su_from_board_coords(const board_layout *layout, dvec3 coords);

// Returns a plank's share of the sites at a point, which is greater near an impact. `data` is the placer.
site_density su_plank_site_density;

// Places sites whose cells are lengths of boards. Places none if the group is not made of boards.
sunder_result su_place_board_sites(site_placer *placer);
