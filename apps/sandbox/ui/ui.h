// A C interface to Dear ImGui, in one SDL and OpenGL window at a time. Positions are in the window's units,
// from its top left, and colours are 0xRRGGBBAA.
#pragma once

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

// The input since the last frame, apart from what the widgets consumed.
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
    uint32_t releases; // The total of released mouse buttons, and keys that typed nothing.
} ui_input;

// The window's OpenGL context must be current.
void ui_open(struct SDL_Window *window);
void ui_close(void);
void ui_set_title(const char *title);

// Reads the input and begins a frame. An idle window first waits up to this long for an event.
ui_input ui_begin_frame(int milliseconds);

// Marks the window as not idle, when something has changed without an event.
void ui_wake(ui_input *input);

// Stretches `columns` by `rows` pixels of the read framebuffer over `view`, draws the panels and swaps. It
// does nothing if the panels are unchanged and `is_new` is false.
void ui_end_frame(ui_rect view, int columns, int rows, bool is_new);

// Waits for what has been drawn, so that it can be timed.
void ui_finish_drawing(void);

// Calls `on_widget` for each visible widget, as it is laid out.
void ui_watch(void (*on_widget)(void *user, const char *label, ui_rect rect), void *user);

// Panels. End a dialog or a combo only if its beginning returned true.

typedef enum ui_panel_kind {
    UI_PANEL,
    UI_BAR,  // Does not scroll.
    UI_CLEAR // Does not scroll, and has no background or margin.
} ui_panel_kind;

void ui_begin_panel(const char *name, ui_rect rect, ui_panel_kind kind);
void ui_end_panel(void);
bool ui_begin_dialog(const char *title, float width);
void ui_end_dialog(bool closes);

// Begins a scrolling region. A height of 0 or less leaves that much space below it.
void ui_begin_list(const char *name, float height);
void ui_end_list(void);
void ui_scroll_here(void);

bool ui_section(const char *title, bool starts_open); // A collapsing header. Returns whether it is open.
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
void ui_progress(float fraction, float width, const char *text);

// These three apply to the last widget.
void ui_tooltip(const char *text);
bool ui_right_clicked(void);
bool ui_double_clicked(void);

// A `width` of 0 fits the label, and one up to 1 is a fraction of the panel's width.
bool ui_button(const char *label, bool is_active, float width);
// Draws button `index` of a grid of equal buttons, which is filled row by row.
bool ui_grid_button(const char *label, bool is_active, size_t index, size_t columns);
bool ui_checkbox(const char *label, bool *value);
bool ui_selectable(const char *label, bool is_selected, uint32_t color);

typedef struct ui_tree_style {
    bool is_leaf, is_selected, must_open;
    uint32_t color;
} ui_tree_style;

// A node starts open. If this returns true, draw the children and call ui_end_tree_node().
bool ui_begin_tree_node(const char *label, ui_tree_style style, bool *clicked);
void ui_end_tree_node(void);

// These have their label on the left, and fill the line unless a width was set.
void ui_next_width(float width);
bool ui_labelled_checkbox(const char *label, bool *value);
bool ui_slider(const char *label, double *value, double low, double high, const char *format,
               bool logarithmic);
bool ui_numbers(const char *label, double *values, int count, double step);
bool ui_color(const char *label, float srgb[3]);
bool ui_begin_combo(const char *label, const char *current);
void ui_end_combo(void);

// Returns true on any change, or with `needs_enter` only on Enter. `focus` takes the keyboard.
bool ui_line_edit(const char *label, char *text, size_t size, bool needs_enter, bool focus);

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
void ui_draw_rect(ui_rect area, uint32_t color);
void ui_draw_line(ui_point from, ui_point to, float width, uint32_t color);
void ui_draw_disc(ui_point centre, float radius, uint32_t color);

// A `width` of 0 does not wrap. With a `color` of 0 it only measures.
ui_point ui_draw_text(ui_point at, float width, uint32_t color, const char *text);

#ifdef __cplusplus
}
#endif
