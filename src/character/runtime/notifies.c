// Fires the notifies that a stretch of a clip has passed.
#include "character/runtime/deeds.h"

#define MOST_PASSES 100000

// One at the very end of a clip comes this share of it early, so that it belongs to its own pass.
#define END_MARGIN 1e-9

// Returns false if its feature is switched off, or if the log that it follows will bring the outcome.
static bool fire(sunder_context *context, sunder_character *self, const sunder_notify *notify)
{
    uint32_t index;
    if (self->follows)
        return false;
    if (notify->kind == SUNDER_NOTIFY_SEVER
            ? su_find_cut(NULL, self->asset, notify->bone, &index)
            : su_find_levels(NULL, self->asset, notify->bone, notify->level, &index))
        return false;
    if (notify->kind == SUNDER_NOTIFY_SEVER)
        su_sever(context, self, index, &notify->kick);
    else if (notify->kind == SUNDER_NOTIFY_DEGRADE)
        su_degrade(self, index);
    else
        su_set_level(self, index, notify->level);
    return true;
}

static sunder_result find_duration(sunder_context *context, const sunder_part *part,
                                   const sunder_playback *playback, double *duration)
{
    REQUIRE(context, playback->duration == 0 || is_positive(playback->duration),
            "the playback's duration is negative or not finite");
    *duration = playback->duration;
    for (uint32_t i = 0; *duration == 0 && i < part->clips.count; i++)
        if (strcmp(part->clips.items[i].name, playback->clip) == 0)
            *duration = maximum(part->clips.items[i].duration, 1e-6);
    REQUIRE(context, *duration > 0, "the asset has no clip \"%s\", so the playback needs its duration",
            playback->clip);
    return SUNDER_OK;
}

// Each notify in each pass of a clip, in the order of playing.
typedef struct programme {
    const sunder_character_asset_desc *settings;
    const sunder_playback *playback;
    double duration, first_pass;
    uint64_t length;
} programme;

// NULL unless the playback passes it.
static const sunder_notify *notify_at(const programme *own, uint64_t index)
{
    const sunder_playback *playback = own->playback;
    uint64_t place = playback->to < playback->from ? own->length - 1 - index : index,
             pass = place / own->settings->notify_count;
    const sunder_notify *notify = &own->settings->notifies[place % own->settings->notify_count];
    double time = (own->first_pass + (double)pass) * own->duration +
                  minimum(notify->time, own->duration * (1 - END_MARGIN));
    return time >= minimum(playback->from, playback->to) && time < maximum(playback->from, playback->to) &&
                   strcmp(notify->clip, playback->clip) == 0
               ? notify
               : NULL;
}

static sunder_result expect_notifies(sunder_context *context, const sunder_character *self,
                                     const programme *all)
{
    size_t bytes = 0;
    uint32_t limb_count = 0;
    for (uint64_t i = 0; self->world && !self->follows && i < all->length; i++) {
        const sunder_notify *notify = notify_at(all, i);
        bytes += notify ? su_deed_bytes(self, (deed){DEED_SEVER, .kick = notify->kick}) : 0;
        limb_count += notify && notify->kind == SUNDER_NOTIFY_SEVER && limb_count < self->asset->sites.count;
    }
    return bytes ? su_expect_deeds(context, self, bytes, limb_count) : SUNDER_OK;
}

sunder_result sunder_character_play(sunder_context *context, sunder_character *character,
                                    const sunder_playback *playback, uint32_t *fired)
{
    double duration;
    TRY(su_check_character(context, character));
    REQUIRE(context, playback && playback->clip && fabs(playback->from) <= 1e12 && fabs(playback->to) <= 1e12,
            "the playback needs a clip and finite times");
    TRY(find_duration(context, character->asset->part, playback, &duration));
    const sunder_character_asset_desc *settings = &character->asset->settings;
    double low = minimum(playback->from, playback->to), high = maximum(playback->from, playback->to);
    // One more each way, since rounding may put a notify on either side of a pass's end.
    double first = playback->loops ? floor(low / duration) - 1 : 0,
           passes = playback->loops ? floor(high / duration) + 2 - first : 1;
    REQUIRE(context, passes <= MOST_PASSES || !settings->notify_count,
            "the playback spans more than %d passes of its clip", MOST_PASSES);
    programme all = {settings, playback, duration, first,
                     settings->notify_count ? (uint64_t)passes * settings->notify_count : 0};
    TRY(expect_notifies(context, character, &all));
    uint32_t count = 0;
    for (uint64_t i = 0; i < all.length; i++) {
        const sunder_notify *notify = notify_at(&all, i);
        count += notify && fire(context, character, notify);
    }
    if (fired)
        *fired = count;
    return SUNDER_OK;
}
