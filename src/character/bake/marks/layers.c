// Cuts a mark through each layer of a site: the body first, and then each covering a little wider.
#include "character/bake/marks/marks.h"

// How much wider a hole is than the one under it, and how far blood spreads round it, in a mark's widths.
#define LAYER_MARGIN 0.42
#define BLOOD_MARGIN 0.7
// Blood runs this much further down.
#define BLOOD_RUN 0.9
// Holes widen no further after this many coverings.
#define MAX_WIDER_LAYERS 3

// The faces of one shell near a mark.
typedef struct mark_layer {
    uint32_t shell;
    double top; // Their greatest height.
    bool is_body, is_hair, is_armour;
} mark_layer;

typedef struct mark_cutter {
    marked_skin *skin;
    const damage_mark *mark;
    face_array near;           // What the mark may reach, of the layers that are not cut yet.
    face_array faces, removed; // Of the layer that is being cut.
    face_array torn_off;       // What the coverings have lost.
    ARRAY(mark_layer) layers;  // From the inside out.
    map lookup;                // Scratch, for edges or vertices.
} mark_cutter;

static bool is_face_in_outline(const mark_cutter *cutter, const skin_face *face, const mark_outline *outline)
{
    dvec3 centre = to_mark_space(cutter->mark, face_centre(cutter->skin->mesh, face));
    return centre.z > cutter->mark->floor && outline_distance(outline, centre) < 0;
}

static sunder_result note_mark_layer(mark_cutter *cutter, const skin_face *face, box bounds)
{
    const damage_mark *mark = cutter->mark;
    mark_layer *layer = cutter->layers.items;
    while (layer < END_OF(cutter->layers) && layer->shell != face->shell)
        layer++;
    if (layer == END_OF(cutter->layers)) {
        TRY(PUSH(cutter->skin->mesh->memory, &cutter->layers,
                 (mark_layer){face->shell, -DBL_MAX, .is_hair = true}));
        layer = END_OF(cutter->layers) - 1;
    }
    layer->is_hair &= face->covering == SUNDER_COVERING_HAIR;
    layer->is_armour |= face->covering == SUNDER_COVERING_ARMOUR;
    layer->is_body |=
        !mark->is_dry && (is_body_surface(face->covering) || face->shell == mark->body_covering);
    dvec3 radii = {mark->radii.x, mark->radii.y, DBL_MAX};
    if (boxes_overlap(bounds, (box){negate(radii), radii}))
        layer->top = maximum(layer->top, bounds.max.z);
    return SUNDER_OK;
}

// Moves the faces that the mark may reach from the skin to `near`, and lists their layers.
static sunder_result take_faces_near_mark(mark_cutter *cutter)
{
    marked_skin *skin = cutter->skin;
    const damage_mark *mark = cutter->mark;
    double margin = (BLOOD_MARGIN + BLOOD_RUN + 0.1) * mark->radii.y;
    dvec3 radii = {1.2 * mark->radii.x + margin, 1.2 * mark->radii.y + margin, DBL_MAX};
    uint32_t kept = 0;
    for (const skin_face *face = skin->faces.items; face < END_OF(skin->faces); face++) {
        box bounds = empty_box();
        for (uint32_t k = 0; k < 3; k++)
            bounds = box_including(bounds, to_mark_space(mark, face_vertex(skin->mesh, face, k)->rest));
        if (face->when.zone != mark->zone ||
            !boxes_overlap(bounds, (box){{-radii.x, -radii.y, mark->floor}, radii})) {
            skin->faces.items[kept++] = *face;
            continue;
        }
        TRY(PUSH(skin->mesh->memory, &cutter->near, *face));
        TRY(note_mark_layer(cutter, face, bounds));
    }
    skin->faces.count = kept;
    for (uint32_t i = 1; i < cutter->layers.count; i++)
        for (mark_layer *at = cutter->layers.items + i; at > cutter->layers.items && at[-1].top > at->top;
             at--)
            SWAP(mark_layer, at[-1], *at);
    return SUNDER_OK;
}

static sunder_result add_layer_faces(mark_cutter *cutter, uint32_t shell)
{
    uint32_t kept = 0;
    for (const skin_face *face = cutter->near.items; face < END_OF(cutter->near); face++)
        if (face->shell == shell)
            TRY(PUSH(cutter->skin->mesh->memory, &cutter->faces, *face));
        else
            cutter->near.items[kept++] = *face;
    cutter->near.count = kept;
    return SUNDER_OK;
}

static uint64_t directed_edge_key(const skin_mesh *mesh, const skin_face *face, uint32_t from, uint32_t to)
{
    return pair_key(face_vertex(mesh, face, from)->point, face_vertex(mesh, face, to)->point);
}

// Lists the edges of removed faces beyond which a face stays. A shell's own open border is not among them.
static sunder_result find_hole_border(mark_cutter *cutter, mark_hole *hole)
{
    skin_mesh *mesh = cutter->skin->mesh;
    const face_array *staying[] = {&cutter->faces, &cutter->skin->faces};
    TRY(map_reset(mesh->memory, &cutter->lookup, 3 * (size_t)cutter->removed.count));
    for (const skin_face *face = cutter->removed.items; face < END_OF(cutter->removed); face++)
        for (uint32_t k = 0; k < 3; k++)
            map_at_or(&cutter->lookup, directed_edge_key(mesh, face, k, k + 1), 0);
    for (size_t i = 0; cutter->removed.count && i < COUNT_OF(staying); i++)
        for (const skin_face *face = staying[i]->items; face < END_OF(*staying[i]); face++)
            for (uint32_t k = 0; k < 3; k++)
                if (map_get(&cutter->lookup, directed_edge_key(mesh, face, k + 1, k)) != NONE)
                    ++*map_at(&cutter->lookup, directed_edge_key(mesh, face, k + 1, k));
    for (const skin_face *face = cutter->removed.items; face < END_OF(cutter->removed); face++) {
        for (uint32_t k = 0; k < 3; k++) {
            uint32_t *stays = map_at(&cutter->lookup, directed_edge_key(mesh, face, k, k + 1));
            skin_face rotated = *face;
            for (uint32_t i = 0; i < 3; i++)
                rotated.corners[i] = face->corners[(k + i) % 3];
            if (*stays || is_shared_edge(cutter->skin, rotated.corners[0], rotated.corners[1]))
                TRY(PUSH(mesh->memory, &hole->border, rotated));
            *stays -= *stays > 0;
        }
    }
    return SUNDER_OK;
}

// Moves the layer's faces inside an outline to `removed`.
static sunder_result remove_faces_in_outline(mark_cutter *cutter, const mark_outline *outline)
{
    uint32_t kept = cutter->removed.count = 0;
    for (const skin_face *face = cutter->faces.items; face < END_OF(cutter->faces); face++)
        if (is_face_in_outline(cutter, face, outline))
            TRY(PUSH(cutter->skin->mesh->memory, &cutter->removed, *face));
        else
            cutter->faces.items[kept++] = *face;
    cutter->faces.count = kept;
    return SUNDER_OK;
}

static sunder_result return_layer_faces(mark_cutter *cutter)
{
    for (const skin_face *face = cutter->faces.items; face < END_OF(cutter->faces); face++)
        TRY(PUSH(cutter->skin->mesh->memory, &cutter->skin->faces, *face));
    cutter->faces.count = 0;
    return SUNDER_OK;
}

static sunder_result cut_hole(mark_cutter *cutter, mark_hole hole)
{
    TRY(su_split_at_outline(cutter->skin, cutter->mark, &hole.outline, &cutter->faces));
    TRY(remove_faces_in_outline(cutter, &hole.outline));
    TRY(find_hole_border(cutter, &hole));
    TRY(hole.border.count ? su_line_hole(cutter->skin, &hole) : SUNDER_OK);
    su_free(cutter->skin->mesh->memory, hole.border.items);
    return SUNDER_OK;
}

// How much of the blood at a hole's edge lies at a vertex, which is below 0 beyond its reach.
static double blood_at_vertex(const mark_cutter *cutter, uint32_t vertex)
{
    const damage_mark *mark = cutter->mark;
    dvec3 rest = cutter->skin->mesh->vertices.items[vertex].rest, point = to_mark_space(mark, rest);
    double distance = outline_distance(&mark->outline, point) / mark->radii.y,
           downward = maximum(-normalize_or(sub(rest, mark->centre), splat(0)).y, 0),
           reach = (BLOOD_MARGIN + BLOOD_RUN * downward) *
                   random_between(&(random_stream){hash_point(rest)}, 0.6, 1);
    return point.z > mark->floor ? 1 - maximum(distance, 0) / reach : -1;
}

// Keeps the blood from spreading all over a large face.
static double split_beyond_blood(const void *data, uint32_t from, uint32_t to)
{
    const mark_cutter *cutter = data;
    double a = blood_at_vertex(cutter, from), b = blood_at_vertex(cutter, to);
    bool splits = maximum(a, b) > 0.3 && minimum(a, b) < -1 && !is_shared_edge(cutter->skin, from, to);
    return splits ? a / (a - b) : 0;
}

// Spreads blood over the flesh round the hole, through the vertex colours of copies of its vertices.
static sunder_result stain_flesh(mark_cutter *cutter)
{
    skin_mesh *mesh = cutter->skin->mesh;
    uint32_t first_beyond = mesh->vertices.count;
    TRY(su_split_edges(mesh, &cutter->faces, split_beyond_blood, cutter));
    TRY(map_reset(mesh->memory, &cutter->lookup, 3 * (size_t)cutter->faces.count));
    for (uint32_t i = 0; i < 3 * cutter->faces.count; i++) {
        skin_face *face = &cutter->faces.items[i / 3];
        uint32_t *corner = &face->corners[i % 3];
        double blood = *corner < first_beyond ? blood_at_vertex(cutter, *corner) : 0;
        if (blood < 0.1 || face->covering != SUNDER_COVERING_FLESH || is_tissue_section(face->section))
            continue;
        uint32_t *copy = map_at_or(&cutter->lookup, *corner, NONE);
        if (*copy == NONE) {
            TRY(su_copy_vertex(mesh, *corner, copy));
            float *color = mesh->vertices.items[*copy].attributes + mesh->layout.offsets[ATTRIBUTE_COLOR];
            store3(color, mul(load3(color), su_blood_tint(&cutter->skin->tissues, blood)));
        }
        *corner = *copy;
    }
    return SUNDER_OK;
}

// All shells of the body share one hole. `outline` gets that hole's.
static sunder_result cut_body_layers(mark_cutter *cutter, mark_outline *outline)
{
    const damage_mark *mark = cutter->mark;
    bool is_closed = true;
    for (const mark_layer *layer = cutter->layers.items; layer < END_OF(cutter->layers); layer++) {
        is_closed &= !layer->is_body || !cutter->skin->shell_borders[layer->shell];
        TRY(layer->is_body ? add_layer_faces(cutter, layer->shell) : SUNDER_OK);
    }
    *outline = mark->body_covering == NONE
                   ? mark->outline
                   : su_widen_outline(&mark->outline, LAYER_MARGIN * mark->radii.y, &cutter->skin->rng);
    TRY(cut_hole(cutter, (mark_hole){mark, *outline, .is_body = true, .is_closed = is_closed}));
    TRY(mark->body_covering == NONE ? stain_flesh(cutter) : SUNDER_OK);
    return return_layer_faces(cutter);
}

// A sheet of cloth needs no lining. Cards of hair are many and narrow, so they only lose whole faces. Solid
// hair is cut where it hides the mark.
static sunder_result cut_covering(mark_cutter *cutter, const mark_layer *layer, const mark_outline *outline)
{
    bool is_closed = !cutter->skin->shell_borders[layer->shell];
    TRY(add_layer_faces(cutter, layer->shell));
    cutter->removed.count = 0;
    if (!is_closed && !layer->is_armour) {
        TRY(layer->is_hair ? SUNDER_OK
                           : su_split_at_outline(cutter->skin, cutter->mark, outline, &cutter->faces));
        TRY(remove_faces_in_outline(cutter, outline));
    } else if (!layer->is_hair || cutter->mark->is_under_hair) {
        TRY(cut_hole(cutter, (mark_hole){cutter->mark, *outline, .is_closed = is_closed}));
    }
    for (const skin_face *face = cutter->removed.items; face < END_OF(cutter->removed); face++)
        TRY(PUSH(cutter->skin->mesh->memory, &cutter->torn_off, *face));
    return return_layer_faces(cutter);
}

sunder_result su_apply_mark(marked_skin *skin, const damage_mark *mark)
{
    mark_cutter cutter = {skin, .mark = mark};
    mark_outline outline;
    uint32_t widened = 0;
    TRY(take_faces_near_mark(&cutter));
    TRY(cut_body_layers(&cutter, &outline));
    for (const mark_layer *layer = cutter.layers.items; layer < END_OF(cutter.layers); layer++) {
        if (layer->is_body)
            continue;
        double margin = widened < MAX_WIDER_LAYERS ? LAYER_MARGIN * mark->radii.y / (1 + widened) : 0;
        mark_outline wider = su_widen_outline(&outline, margin, &skin->rng);
        TRY(cut_covering(&cutter, layer, &wider));
        if (cutter.removed.count && !layer->is_hair) {
            outline = wider;
            widened++;
        }
    }
    TRY(su_remove_floating_fragments(skin, mark, &cutter.torn_off));
    void *const blocks[] = {cutter.torn_off.items, cutter.near.items,   cutter.faces.items,
                            cutter.removed.items,  cutter.layers.items, cutter.lookup.entries};
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        su_free(skin->mesh->memory, blocks[i]);
    return PUSH(skin->mesh->memory, &skin->marks, *mark);
}
