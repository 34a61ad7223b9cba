// Sorts the shells at a wound into the body and its coverings.
#include "character/cut/carve_layers.h"

#include "character/cut/seal.h"
#include "geometry/polygon.h"

// The width of the hole in each layer, in the wound's widths.
static const double LAYER_WIDTHS[CARVE_LAYERS] = {1, 1.3, 1.5, 1.7};

#define FLESH_TEETH 0.08
#define COVERING_TEETH 0.17

// Where cloth stands for the body, the wound's mouth is this much wider, and shows skin there.
#define HOLDER_FLARE 0.4

// In wound space, how far a covering's hole reaches above that covering, and below the wound's centre. The
// latter is below the body's cavity, so that the lining of a solid covering lies hidden in the body.
#define HOLE_TOP 1.2
#define HOLE_BOTTOM 1.35

typedef struct wounded_shell {
    double top; // The least Z at which it crosses the wound's axis, or DBL_MAX.
    bool has_flesh;
    uint32_t layer;
} wounded_shell;

typedef struct layer_finder {
    posed_mesh *mesh;
    const shader_wound *wound;
    affine to_wound;
    index_array corners; // Of the triangles that some layer's hole may reach.
    skin_shells shells;
    wounded_shell *found;
    uint32_t nearest; // The shell that is nearest to the wound's centre.
} layer_finder;

static box load_wound_corners(const posed_mesh *mesh, const affine *to_wound, const uint32_t *vertices,
                              dvec3 corners[3])
{
    for (int k = 0; k < 3; k++)
        corners[k] = affine_point(to_wound, posed_position(mesh, vertices[k]));
    return box_of_points(corners, 3);
}

// `is_plain` is set if all that the wound may reach is flesh.
static sunder_result list_wounded_corners(layer_finder *finder, bool *is_plain)
{
    posed_mesh *mesh = finder->mesh;
    box reach = box_expand((box){0}, MAX_WOUND_REACH * LAYER_WIDTHS[CARVE_LAYERS - 1]);
    reach.min.z -= finder->wound->layers.cover_height;
    *is_plain = !finder->wound->layers.is_dry;
    FOR_POSED_TRIANGLES (triangle, mesh) {
        dvec3 corners[3];
        if (triangle->section == NONE ||
            !boxes_overlap(reach, load_wound_corners(mesh, &finder->to_wound, triangle->corners, corners)))
            continue;
        for (int k = 0; k < 3; k++)
            TRY(PUSH(mesh->memory, &finder->corners, triangle->corners[k]));
        *is_plain &= mesh->vertices.items[triangle->corners[0]].covering == SUNDER_COVERING_FLESH;
    }
    return SUNDER_OK;
}

static void measure_wounded_shells(layer_finder *finder)
{
    double least = DBL_MAX, z;
    for (uint32_t i = 0; i < finder->shells.count; i++)
        finder->found[i] = (wounded_shell){.top = DBL_MAX};
    for (const uint32_t *at = finder->corners.items; at < END_OF(finder->corners); at += 3) {
        uint32_t number = finder->shells.numbers[*at], covering = finder->mesh->vertices.items[*at].covering;
        wounded_shell *shell = &finder->found[number];
        dvec3 corners[3];
        load_wound_corners(finder->mesh, &finder->to_wound, at, corners);
        double distance = length(su_nearest_on_triangle(corners, splat(0)));
        shell->has_flesh |= is_body_surface(covering);
        finder->nearest = distance < least && covering != SUNDER_COVERING_HAIR ? number : finder->nearest;
        least = covering != SUNDER_COVERING_HAIR ? minimum(least, distance) : least;
        if (su_intersect_z_axis(corners[0], corners[1], corners[2], &z) && z < 0.5 &&
            z > -finder->wound->layers.cover_height - 0.5)
            shell->top = minimum(shell->top, z);
    }
}

// Gives each shell its layer, and each layer the greatest height of its shells above the wound's centre.
static void rank_wounded_shells(layer_finder *finder, double heights[CARVE_LAYERS])
{
    const wound_layers *layers = &finder->wound->layers;
    wounded_shell *shells = finder->found, *end = shells + finder->shells.count;
    for (wounded_shell *shell = shells; shell < end; shell++)
        shell->layer = layers->is_dry || !(shell->has_flesh || (layers->covering != SUNDER_COVERING_FLESH &&
                                                                shell == shells + finder->nearest));
    for (wounded_shell *shell = shells; shell < end; shell++) {
        if (!shell->layer || shell->top == DBL_MAX)
            continue;
        for (const wounded_shell *other = shells; other < end && shell->layer < CARVE_LAYERS - 1; other++)
            shell->layer += other->layer && other->top < DBL_MAX && other->top > shell->top;
        heights[shell->layer] = maximum(heights[shell->layer], -shell->top);
    }
}

// A covering's hole is an ellipsoid along the wound's axis, which has its layer's width at that layer.
static wound_shape shape_of_layer(const shader_wound *wound, const affine *to_model, uint32_t layer,
                                  double height)
{
    wound_shape shape = {*to_model, .sharpness = wound->sharpness,
                         .seed = 23 * wound->to_core.offset.x + 1.3 * layer};
    if (layer && !wound->layers.is_dry) {
        double radius = (height + HOLE_TOP + HOLE_BOTTOM) / 2, middle = HOLE_BOTTOM - radius,
               width = LAYER_WIDTHS[layer] / sqrt(1 - square((height + middle) / radius));
        shape.to_model =
            affine_mul(*to_model, (affine){{{width, 0, 0}, {0, width, 0}, {0, 0, radius}}, {0, 0, middle}});
    }
    shape.flare = !layer && wound->layers.covering == SUNDER_COVERING_CLOTH ? HOLDER_FLARE : 0;
    shape.teeth = (layer || shape.flare > 0 ? COVERING_TEETH : FLESH_TEETH) * (1 - 0.6 * wound->sharpness);
    shape.to_wound = affine_inverse(shape.to_model);
    return shape;
}

sunder_result su_find_carve_layers(posed_mesh *mesh, const shader_wound *wound, const affine *to_model,
                                   carve_layer layers[CARVE_LAYERS])
{
    layer_finder finder = {mesh, wound, affine_inverse(*to_model), .nearest = 0};
    double heights[CARVE_LAYERS] = {0};
    bool is_plain;
    TRY(list_wounded_corners(&finder, &is_plain));
    if (!is_plain) {
        TRY(su_find_skin_shells(mesh, &finder.corners, &finder.shells));
        TRY(ALLOCATE(mesh->memory, finder.found, finder.shells.count));
        measure_wounded_shells(&finder);
        rank_wounded_shells(&finder, heights);
    }
    for (uint32_t i = 0; i < CARVE_LAYERS; i++)
        layers[i] = (carve_layer){shape_of_layer(wound, to_model, i, heights[i]), .is_body = !i};
    for (uint32_t i = 0; finder.corners.count && i < mesh->triangles.count; i++) {
        const posed_triangle *triangle = &mesh->triangles.items[i];
        uint32_t shell = is_plain ? 0 : finder.shells.numbers[triangle->corners[0]];
        if (triangle->section == NONE || shell == NONE)
            continue;
        carve_layer *layer = &layers[is_plain ? 0 : finder.found[shell].layer];
        dvec3 corners[3];
        if (su_may_refine_for_wound(
                layer, load_wound_corners(mesh, &layer->shape.to_wound, triangle->corners, corners)))
            TRY(PUSH(mesh->memory, &layer->triangles, i));
    }
    return SUNDER_OK;
}
