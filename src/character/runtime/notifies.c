// Finds the notifies that a stretch of a clip has passed.
#include "character/runtime/character.h"

#define MAX_CLIP_PASSES 100000
// A notify at the very end of a clip comes this fraction of the clip early, so that it is in its own pass.
#define CLIP_END_MARGIN 1e-9

sunder_result su_make_notify_timeline(sunder_context *context, const sunder_character_asset *asset,
                                      const sunder_playback *playback, notify_timeline *timeline)
{
    REQUIRE(context, playback && playback->clip && fabs(playback->from) <= 1e12 && fabs(playback->to) <= 1e12,
            "the playback needs a clip and finite times");
    double duration = playback->duration;
    REQUIRE(context, duration == 0 || is_positive(duration),
            "the playback's duration is negative or not finite");
    for (uint32_t i = 0; duration == 0 && i < asset->part->clips.count; i++)
        if (strcmp(asset->part->clips.items[i].name, playback->clip) == 0)
            duration = maximum(asset->part->clips.items[i].duration, 1e-6);
    REQUIRE(context, duration > 0, "the asset has no clip \"%s\", so the playback needs its duration",
            playback->clip);
    uint32_t notify_count = asset->settings.notify_count;
    double low = minimum(playback->from, playback->to), high = maximum(playback->from, playback->to);
    // One more pass at each end, since rounding may put a notify on either side of a pass's end.
    double first_pass = playback->loops ? floor(low / duration) - 1 : 0,
           passes = playback->loops ? floor(high / duration) + 2 - first_pass : 1;
    REQUIRE(context, passes <= MAX_CLIP_PASSES || !notify_count,
            "the playback spans more than %d passes of its clip", MAX_CLIP_PASSES);
    *timeline = (notify_timeline){&asset->settings, playback, duration, first_pass,
                                  notify_count ? (uint64_t)passes * notify_count : 0};
    return SUNDER_OK;
}

const sunder_notify *su_get_passed_notify(const notify_timeline *timeline, uint64_t index)
{
    const sunder_playback *playback = timeline->playback;
    uint64_t forward_index = playback->to < playback->from ? timeline->length - 1 - index : index,
             pass = forward_index / timeline->settings->notify_count;
    const sunder_notify *notify =
        &timeline->settings->notifies[forward_index % timeline->settings->notify_count];
    double time = (timeline->first_pass + (double)pass) * timeline->duration +
                  minimum(notify->time, timeline->duration * (1 - CLIP_END_MARGIN));
    bool is_passed =
        time >= minimum(playback->from, playback->to) && time < maximum(playback->from, playback->to);
    return is_passed && strcmp(notify->clip, playback->clip) == 0 ? notify : NULL;
}
