// Learns the colours of a figure's bare skin from its face and its hands.
//
// Hair, a mask or gloves may outweigh the skin in either place. So a colour counts for more if both places
// have it, and if people have it. It need not be human: a green face is enough.
#include "character/bake/skin_tones.h"

// How far the shares of red, green and blue may stray within one tone, and by what factor its brightness may.
#define TONE_CHROMA_TOLERANCE 0.05
#define TONE_BRIGHTNESS_RATIO 1.5

// Added to each channel, since the hue of a very dark colour is noise.
#define TONE_LIFT 0.04

// Below this, a colour that no people have is a visor, a glove or a shadow.
#define MIN_SKIN_BRIGHTNESS 0.27

// The least shares of a place that make a tone skin: of the face alone, of the hands alone, and of both.
#define BARE_FACE_SHARE 0.4
#define BARE_HANDS_SHARE 0.6
#define BARE_COMMON_SHARE 0.25

// A tone on this much of the body may be that of a suit.
#define SUIT_SHARE 0.35

// A body that has one tone on this much of its area is bare.
#define PLAIN_BODY_SHARE 0.85

// Whether two colours may be those of one material, with shading painted on it.
static bool is_same_tone(dvec3 color, dvec3 tone)
{
    color = add(color, splat(TONE_LIFT));
    tone = add(tone, splat(TONE_LIFT));
    double a = dot(color, splat(1)), b = dot(tone, splat(1));
    return maximum(a, b) < TONE_BRIGHTNESS_RATIO * minimum(a, b) &&
           distance_squared(scale(color, 1 / a), scale(tone, 1 / b)) < square(TONE_CHROMA_TOLERANCE);
}

bool su_is_skin_tone(const skin_tones *tones, dvec3 color)
{
    bool is_skin = false;
    for (uint32_t i = 0; i < tones->count; i++)
        is_skin |= is_same_tone(color, tones->colors[i]);
    return is_skin;
}

// From the palest to the darkest, human skin has a hue between red and orange, and is neither grey nor vivid.
static bool is_human_tone(dvec3 color)
{
    double chroma = color.x - color.z, hue = color.y - color.z;
    return color.x > 0.12 && chroma > 0.06 * color.x && chroma < 0.72 * color.x && hue > -0.1 * chroma &&
           hue < 0.75 * chroma;
}

// The share of a place that has a tone, and none of those that are known.
static double share_of_new_tone(const tone_samples *place, const skin_tones *known, dvec3 tone)
{
    uint32_t count = 0;
    for (const dvec3 *color = place->colors; color < place->colors + place->count; color++)
        count += is_same_tone(*color, tone) && !su_is_skin_tone(known, *color);
    return count / maximum(place->count, 1);
}

bool su_is_plain_figure(const figure_tones *figure)
{
    const tone_samples *bare = figure->face.count ? &figure->face : &figure->hands;
    bool is_plain = false;
    for (uint32_t i = 0; i < bare->count && !is_plain; i++)
        is_plain = share_of_new_tone(&figure->body, &(skin_tones){0}, bare->colors[i]) > PLAIN_BODY_SHARE;
    return is_plain;
}

// How much of a face must have a tone that the hands lack. Little will do for a human one, as beside a beard.
// One that much of the body has too may be that of a helmet, and most likely is if it goes with a mask.
static double least_face_share(const figure_tones *figure, dvec3 tone)
{
    if (share_of_new_tone(&figure->body, &(skin_tones){0}, tone) > SUIT_SHARE)
        return (figure->is_masked ? 2 : 1) * BARE_FACE_SHARE;
    return (is_human_tone(tone) ? 0.5 : 1) * BARE_FACE_SHARE;
}

// How likely a tone is to be skin besides those that are known, or 0 if it is not.
static double score_skin_tone(const figure_tones *figure, const skin_tones *known, dvec3 tone)
{
    double of_face = share_of_new_tone(&figure->face, known, tone),
           of_hands = share_of_new_tone(&figure->hands, known, tone);
    bool is_human = is_human_tone(tone), is_common = minimum(of_face, of_hands) > BARE_COMMON_SHARE,
         is_alone = !known->count &&
                    (of_face > least_face_share(figure, tone) || (is_human && of_hands > BARE_HANDS_SHARE));
    if (!(is_human || max_component(tone) > MIN_SKIN_BRIGHTNESS) || !(is_common || is_alone))
        return 0;
    return (of_face + 0.05) * (of_hands + 0.3) * (is_human ? 3 : 1);
}

skin_tones su_learn_skin_tones(const figure_tones *figure)
{
    const tone_samples *face = &figure->face, *hands = &figure->hands;
    skin_tones tones = {0};
    while (tones.count < MAX_SKIN_TONES) {
        double best = 0;
        for (uint32_t i = 0; i < face->count + hands->count; i++) {
            dvec3 tone = i < face->count ? face->colors[i] : hands->colors[i - face->count];
            double score = score_skin_tone(figure, &tones, tone);
            tones.colors[tones.count] = score > best ? tone : tones.colors[tones.count];
            best = maximum(best, score);
        }
        if (best == 0)
            break;
        tones.is_face_bare |=
            share_of_new_tone(face, &tones, tones.colors[tones.count]) > BARE_FACE_SHARE / 2;
        tones.count++;
    }
    return tones;
}
