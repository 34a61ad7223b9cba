// Tells whether a character can still stand.
#include "character/runtime/character.h"

// A leg carries weight until it has lost this fraction of its height at the foot, or half of its mass.
#define MAX_LEG_SHORTENING 0.04

// With less than this fraction of the mass of its trunk, a figure has been cut in two.
#define MIN_STANDING_MASS (2.0 / 3)

static bool is_leg_sound(const sunder_character *character, const figure_leg *leg)
{
    subtree_extent left = EMPTY_EXTENT;
    for (uint32_t i = leg->site; i < character->asset->sites.items[leg->site].end; i++)
        if (!character->sites[i].gone)
            su_add_site_to_extent(character->asset, i, site_hull(character, i), &left);
    return 2 * left.mass >= leg->whole.mass &&
           left.lowest.y - leg->whole.lowest.y <= MAX_LEG_SHORTENING * (leg->whole.top - leg->whole.lowest.y);
}

bool sunder_character_can_stand(const sunder_character *character)
{
    const sunder_character_asset *asset = character ? character->asset : NULL;
    if (!asset || !asset->leg_count)
        return asset != NULL;
    double mass = 0;
    uint32_t lost_legs = 0;
    for (uint32_t i = 0; i < asset->sites.count; i++) {
        if (asset->sites.items[i].is_trunk && character->sites[i].gone)
            return false;
        mass += asset->sites.items[i].is_trunk ? site_hull(character, i)->mass : 0;
    }
    for (uint32_t i = 0; i < asset->leg_count; i++)
        lost_legs += !is_leg_sound(character, &asset->legs[i]);
    return mass >= MIN_STANDING_MASS * asset->trunk_mass && 2 * lost_legs < asset->leg_count;
}
