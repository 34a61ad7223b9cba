// An OpenGL 3.3 context, in a window or with no display at all.
#pragma once

#include "shared/common.h"

typedef struct display display;

// Opens a window, or with a NULL `title` a headless context. The error says what is missing.
sunder_result display_open(sunder_context *context, const char *title, display **opened);
void display_close(display *screen);

// Returns NULL for a headless display.
struct SDL_Window *display_window(const display *screen);

// What the user did since the last frame. Positions are in window heights from the centre, with Y up.
typedef struct user_input {
    int width, height; // In pixels.
    bool quit, clicked, toggled_pause;
    double click_x, click_y, drag_x, drag_y, wheel;
    double steering; // 1 while a key for left is down, and -1 for right.
    double seconds;
} user_input;

// Shows what was drawn to the window, and reads the input.
user_input display_next_frame(display *screen);
