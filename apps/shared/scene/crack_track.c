#include "shared/scene/crack_track.h"

#include "shared/scene/cracks.h"

// A chunk gets a new mesh only when a crack has grown by one of this many steps. Below the first it is not
// recorded, since it would be too thin to see.
#define WEAR_STEPS 5

static uint32_t wear_step(const sunder_crack *edge)
{
    return (uint32_t)(WEAR_STEPS * sqrtf(sqrtf(edge->wear)));
}

// Ends the chunk's span and begins another, if its edges have changed.
static void record_chunk(crack_track *track, struct shown_cracks *shown, const sunder_cracks_info *info,
                         uint32_t first, uint32_t end, uint32_t frame)
{
    uint64_t pattern = 0;
    for (uint32_t i = first; i < end; i++)
        pattern = wear_step(&info->edges[i]) ? (2 * WEAR_STEPS - 1) * pattern + wear_step(&info->edges[i])
                                             : pattern;
    if (pattern == shown->pattern)
        return;
    if (shown->span)
        track->spans.items[shown->span - 1].end_frame = frame;
    *shown = (struct shown_cracks){pattern ? track->spans.count + 1 : 0, pattern};
    if (!pattern)
        return;
    sunder_crack *edges = xcalloc(end - first, sizeof *edges);
    sunder_recorded_cracks span = {
        edges, 0, frame, SUNDER_NONE, {info->color[0], info->color[1], info->color[2]}};
    for (uint32_t i = first; i < end; i++)
        if (wear_step(&info->edges[i]))
            edges[span.edge_count++] = info->edges[i];
    APPEND(track->spans, span);
}

void crack_track_add_frame(crack_track *track, sunder_context *context, const sunder_instance_info *instance,
                           uint32_t frame)
{
    const sunder_cracks_info *info = follow_cracks(context, instance, &track->cracks);
    if (!info || info->version == track->version)
        return;
    track->version = info->version;
    if (!track->chunks)
        track->chunks = xcalloc(instance->chunk_count, sizeof *track->chunks);
    for (uint32_t chunk = 0, first = 0, end = 0; chunk < instance->chunk_count; chunk++, first = end) {
        while (end < info->edge_count && info->edges[end].chunk == chunk)
            end++;
        record_chunk(track, &track->chunks[chunk], info, first, end, frame);
    }
}

void crack_track_free(crack_track *track)
{
    for (uint32_t i = 0; i < track->spans.count; i++)
        free((void *)track->spans.items[i].edges);
    free(track->spans.items);
    free(track->chunks);
    sunder_cracks_destroy(track->cracks);
}
