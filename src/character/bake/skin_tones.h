// Learns the colours of a figure's bare skin from its face and its hands.
#pragma once

#include "math/vector.h"

#include <stdbool.h>

#define MAX_SKIN_TONES 3

// How many colours stand for each place of a figure.
#define TONE_SAMPLES 64

// Colours at even steps of area. Here a colour is the square root of a linear one, which is near to sRGB.
typedef struct tone_samples {
    dvec3 colors[TONE_SAMPLES];
    uint32_t count;
} tone_samples;

// What a figure shows of the surface that may be skin.
typedef struct figure_tones {
    tone_samples face, hands, body;
    bool is_masked; // Modelled armour or cloth covers much of the face.
} figure_tones;

typedef struct skin_tones {
    dvec3 colors[MAX_SKIN_TONES];
    uint32_t count;    // 0 if the figure shows no skin.
    bool is_face_bare; // Otherwise only its hands are.
} skin_tones;

// Whether nearly all of a body has one tone of its face, so that the rest are markings.
bool su_is_plain_figure(const figure_tones *figure);

skin_tones su_learn_skin_tones(const figure_tones *figure);

bool su_is_skin_tone(const skin_tones *tones, dvec3 color);
