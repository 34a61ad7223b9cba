// Dear ImGui for C, in a window of SDL and OpenGL. There is one at a time. Places are in the window's units,
// from its top left, and colours are 0xRRGGBBAA.
#ifndef SUNDER_APPS_SANDBOX_UI_UI_H
#define SUNDER_APPS_SANDBOX_UI_UI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct SDL_Window;

typedef struct ui_point {
    float x, y;
} ui_point;

typedef struct ui_rect {
    float x, y, width, height;
} ui_rect;

// What happened since the last frame, beside what the widgets took.
typedef struct ui_input {
    ui_point size;
    float density; // Pixels to a unit.
    double seconds;
    bool quit;
    const char *dropped; // A file's path, or NULL.
    int key;             // In ASCII and lower case, or 0.
    bool control, shift, alt;
    bool has_more;     // Further events wait for the next frame.
    bool is_idle;      // Nothing has happened for some frames.
    uint32_t releases; // Of mouse buttons and of keys that typed nothing, in all.
} ui_input;

// The window's OpenGL context must be current.
void ui_open(struct SDL_Window *window);
void ui_close(void);
void ui_set_title(const char *title);

// An idle window waits up to this long for an event.
ui_input ui_begin_frame(int milliseconds);

// Something has changed without an event, so the window is not idle.
void ui_wake(ui_input *input);

// Stretches so many pixels of the framebuffer that is bound for reading over `view`, and draws the panels. It
// does neither if they look as they did, unless the framebuffer `is_new`.
void ui_end_frame(ui_rect view, int columns, int rows, bool is_new);

// Waits for what has been drawn, so that it can be timed.
void ui_finish_drawing(void);

// Tells `note` of each widget that can be seen, as it is laid out.
void ui_watch(void (*note)(void *user, const char *label, ui_rect place), void *user);

// Panels. End a dialog or a combo only if its beginning returned true.

typedef enum ui_panel_kind {
    UI_PANEL,
    UI_BAR,  // It does not scroll,
    UI_CLEAR // and this has no background or margin either.
} ui_panel_kind;

void ui_begin_panel(const char *name, ui_rect place, ui_panel_kind kind);
void ui_end_panel(void);
bool ui_begin_dialog(const char *title, float width);
void ui_end_dialog(bool closes);

// It scrolls. A height of 0 or less leaves that much room below it.
void ui_begin_list(const char *name, float height);
void ui_end_list(void);
void ui_scroll_here(void);

bool ui_section(const char *title, bool starts_open);
void ui_same_line(float gap);
void ui_push_id(size_t id);
void ui_pop_id(void);
void ui_begin_disabled(bool disabled);
void ui_end_disabled(void);

// Whether the user is in the middle of changing a widget.
bool ui_is_editing(void);

// Widgets return whether they were used. What follows "##" in a label is not shown.

#define UI_PLAIN 0xE6E8EBFFu
#define UI_DIM 0x9AA0A8FFu
#define UI_ACCENT 0xF5A142FFu

#ifdef __GNUC__
__attribute__((format(printf, 2, 3)))
#endif
void ui_text(uint32_t color, const char *format, ...);
void ui_progress(float share, float width, const char *text);

// These two are about the last widget.
void ui_tip(const char *text);
bool ui_right_clicked(void);

// A `width` of 0 fits the label, and one up to 1 is a share of the panel's.
bool ui_button(const char *label, bool is_lit, float width);
bool ui_tick(const char *label, bool *value);
bool ui_item(const char *label, bool is_selected, uint32_t color);
bool ui_double_clicked(void);

typedef struct ui_branch {
    bool is_leaf, is_selected, starts_open, must_open;
    uint32_t color;
} ui_branch;

// If it returns true, list the children and end it.
bool ui_begin_branch(const char *label, ui_branch style, bool *clicked);
void ui_end_branch(void);

// These have their label on the left, and fill the line unless a width was set.
void ui_next_width(float width);
bool ui_flag(const char *label, bool *value);
bool ui_slider(const char *label, double *value, double low, double high, const char *format,
               bool logarithmic);
bool ui_numbers(const char *label, double *values, int count, double step);
bool ui_color(const char *label, float srgb[3]);
bool ui_begin_combo(const char *label, const char *shown);
void ui_end_combo(void);

// It returns true on any change; or with `is_entry`, only on Enter. `focus` takes the keyboard.
bool ui_line_edit(const char *label, char *text, size_t size, bool is_entry, bool focus);

// An area to draw in, and what the mouse does there.
typedef struct ui_pointer {
    ui_rect area;
    ui_point at, moved, start;
    bool is_over, pressed, is_down, released;
    bool has_dragged;
    int button; // 0 is the left one, 1 the right and 2 the middle.
    float wheel;
} ui_pointer;

// A `height` of 0 fills the panel.
ui_pointer ui_canvas(const char *name, float height);
void ui_fill(ui_rect area, uint32_t color);
void ui_line(ui_point from, ui_point to, float width, uint32_t color);
void ui_disc(ui_point centre, float radius, uint32_t color);

// A `width` of 0 does not wrap. With a `color` of 0 it only measures.
ui_point ui_write(ui_point at, float width, uint32_t color, const char *text);

#ifdef __cplusplus
}
#endif

#endif
