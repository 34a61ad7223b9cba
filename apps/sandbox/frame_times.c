// The graph of frame times, by subsystem.
#include "sandbox/editor.h"

#define GRAPH_HEIGHT 96

static const uint32_t COLORS[SERIES_COUNT] = {0,           0x56B4E9FFu, 0xF0E442FFu, 0xE6752EFFu, 0xD98CB8FFu,
                                              0xF2F2F2FFu, 0x2EB88AFFu, 0x7A82A8FFu, 0xB39B72FFu};

// Frames in which nothing was drawn are not kept, since they would push the others out of the graph.
void frame_times_end_frame(frame_times *times, bool is_kept)
{
    if (is_kept)
        memcpy(times->spent[times->count++ % GRAPH_FRAMES], times->now, sizeof times->now);
    memset(times->now, 0, sizeof times->now);
}

// Longer frames are clipped, so that slow drawing does not flatten the other series.
#define MAX_GRAPH_MS 40

// Returns a round number of milliseconds that all frames stay under.
static float graph_range(const frame_times *times)
{
    float worst = 0, ceiling = 0.1f;
    for (int i = 0; i < GRAPH_FRAMES; i++) {
        float total = 0;
        for (int series = 1; series < SERIES_COUNT; series++)
            total += times->hidden[series] ? 0 : times->spent[i][series];
        worst = fmaxf(worst, total);
    }
    for (int step = 0; ceiling < fminf(worst, MAX_GRAPH_MS); step++)
        ceiling *= step % 3 == 1 ? 2.5f : 2;
    return ceiling;
}

static void draw_graph(const frame_times *times)
{
    ui_rect area = ui_canvas("graph", GRAPH_HEIGHT).area;
    float ceiling = graph_range(times), width = area.width / GRAPH_FRAMES,
          sixtieth = area.y + area.height * (1 - 1000.f / 60 / ceiling);
    char text[32];
    ui_draw_rect(area, 0x16171BFFu);
    for (uint32_t i = 0; i < GRAPH_FRAMES; i++) {
        float top = area.y + area.height;
        for (int series = 1; series < SERIES_COUNT; series++) {
            float spent = times->hidden[series] ? 0 : times->spent[(times->count + i) % GRAPH_FRAMES][series];
            float height = fminf(spent / ceiling * area.height, top - area.y);
            top -= height;
            if (height > 0)
                ui_draw_rect((ui_rect){area.x + (float)i * width, top, width, height}, COLORS[series]);
        }
    }
    if (sixtieth > area.y)
        ui_draw_line((ui_point){area.x, sixtieth}, (ui_point){area.x + area.width, sixtieth}, 1, 0xFFFFFF70u);
    snprintf(text, sizeof text, "%.4g ms", ceiling);
    ui_draw_text((ui_point){area.x + 4, area.y + 2}, 0, UI_PLAIN, text);
    ui_tooltip("The line is 60 frames a second. Click a subsystem below to hide it.");
}

void frame_times_panel(frame_times *times)
{
    uint32_t frames = times->count < GRAPH_FRAMES ? times->count : GRAPH_FRAMES;
    draw_graph(times);
    for (uint32_t series = 0; series < SERIES_COUNT; series++) {
        float sum = 0, worst = 0;
        for (uint32_t i = 0; i < frames; i++) {
            sum += times->spent[i][series];
            worst = fmaxf(worst, times->spent[i][series]);
        }
        const char *name = series == SERIES_DRAWING  ? "drawing"
                           : series == SERIES_PANELS ? "panels"
                                                     : phase_name(series);
        ui_pointer row = ui_canvas(series ? name : "heading", 14);
        times->hidden[series] ^= row.pressed;
        uint32_t color = series && !times->hidden[series] ? UI_PLAIN : UI_DIM;
        ui_draw_rect((ui_rect){row.area.x, row.area.y + 2, 11, 11},
                     times->hidden[series] ? SHADE_COLOR : COLORS[series]);
        ui_draw_text((ui_point){row.area.x + 17, row.area.y}, 0, color, series ? name : "ms");
        char texts[2][32] = {"mean", "worst"};
        const float values[2] = {sum / fmaxf((float)frames, 1), worst};
        for (int column = 0; column < 2; column++) {
            if (series)
                snprintf(texts[column], sizeof texts[column], "%.2f", values[column]);
            float right = row.area.x + row.area.width - (column ? 0.f : 62.f);
            float width = ui_draw_text(row.at, 0, 0, texts[column]).x;
            ui_draw_text((ui_point){right - width, row.area.y}, 0, color, texts[column]);
        }
    }
}
