// Reads a stencil: a picture whose colours or dark lines mark regions, or text with one outline a line.
#include "config/config.h"

#include "util/images.h"

enum {
    MAX_SIDE = 4096,
    // In each channel, of 255: how far one colour may vary, and the brightest that is dark.
    COLOR_TOLERANCE = 32,
    DARK = 96,
    // Smaller pictures are drawn pixel by pixel: they have no blurred edges, and the smallest no lines.
    LEAST_BLURRED = 64,
    LEAST_LINED = 16
};

// Thinner than this many pixels, a patch is the blur between two others.
#define BLUR 1.7

// Thinner than this share of the picture, a dark patch is a line.
#define LINE 0.03

typedef struct flooding {
    picture image;
    uint32_t *regions; // 0 until a pixel is reached.
    uint32_t *queue;
} flooding;

static bool is_alike(const uint8_t *a, const uint8_t *b)
{
    return abs(a[0] - b[0]) <= COLOR_TOLERANCE && abs(a[1] - b[1]) <= COLOR_TOLERANCE &&
           abs(a[2] - b[2]) <= COLOR_TOLERANCE;
}

static bool is_line(picture image, const uint8_t *color, double thickness)
{
    uint32_t size = image.width > image.height ? image.width : image.height;
    bool dark = color[0] <= DARK && color[1] <= DARK && color[2] <= DARK;
    return (size >= LEAST_BLURRED && thickness < BLUR) ||
           (size >= LEAST_LINED && dark && thickness < fmax(LINE * size, BLUR));
}

// Gives the patch of one colour around a pixel a region, or marks it as a line. Returns which.
static bool flood_patch(const flooding *flood, uint32_t start, uint32_t region)
{
    static const int STEPS[4][2] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    uint32_t width = flood->image.width, area = 1, rim = 0;
    const uint8_t *color = flood->image.pixels + 3 * (size_t)start;
    flood->regions[flood->queue[0] = start] = region;
    for (uint32_t next = 0; next < area; next++) {
        for (int way = 0; way < 4; way++) {
            uint32_t x = flood->queue[next] % width + (uint32_t)STEPS[way][0];
            uint32_t y = flood->queue[next] / width + (uint32_t)STEPS[way][1], pixel = y * width + x;
            if (x >= width || y >= flood->image.height)
                continue;
            if (!flood->regions[pixel] && is_alike(color, flood->image.pixels + 3 * (size_t)pixel))
                flood->regions[flood->queue[area++] = pixel] = region;
            rim += flood->regions[pixel] != region;
        }
    }
    bool line = rim && is_line(flood->image, color, 2.0 * area / rim);
    for (uint32_t i = 0; line && i < area; i++)
        flood->regions[flood->queue[i]] = SUNDER_NONE;
    return !line;
}

static sunder_result read_picture(sunder_context *context, pool *memory, bytes file, sunder_stencil *stencil)
{
    flooding flood;
    TRY(sio_decode_image(context, memory, file, MAX_SIDE, &flood.image));
    uint32_t pixels = flood.image.width * flood.image.height, count = 0;
    TRY(ALLOCATE(memory, flood.regions, pixels));
    TRY(ALLOCATE(memory, flood.queue, pixels));
    for (uint32_t i = 0; i < pixels; i++)
        if (!flood.regions[i])
            count += flood_patch(&flood, i, count + 1);
    CHECK(context, count >= 2, "it has %u regions; paint each chunk in one colour, or draw closed dark lines",
          count);
    stencil->regions = flood.regions;
    stencil->width = flood.image.width;
    stencil->height = flood.image.height;
    return SUNDER_OK;
}

// Whether a line would also be an outline as a spreadsheet with decimal commas writes it.
static bool may_have_decimal_commas(const char *line)
{
    size_t cells = 0;
    if (!strchr(line, ',') || strchr(line, '.'))
        return false;
    for (; *(line += strspn(line, ";\t")); line += strcspn(line, ";\t"))
        cells++;
    return cells >= 6 && cells % 2 == 0;
}

static sunder_result parse_outline(sunder_context *context, const char *line, float *values, uint32_t *count)
{
    static const char SEPARATORS[] = " \t,;|()[]\"'";
    *count = 0;
    CHECK(context, !may_have_decimal_commas(line),
          "its commas may be decimal ones; write decimals with a point, and put spaces between corners");
    for (size_t size; *(line += strspn(line, SEPARATORS)); line += size) {
        double number;
        size = strcspn(line, SEPARATORS);
        CHECK(context, sio_parse_number(line, size, &number) && fabs(number) <= FLT_MAX,
              "\"%.*s\" is not a finite number", size < 40 ? (int)size : 40, line);
        values[(*count)++] = (float)number;
    }
    CHECK(context, *count == 0 || (*count >= 6 && *count % 2 == 0),
          "it has %u numbers; an outline is the x and y of 3 or more corners, on one line", *count);
    return SUNDER_OK;
}

static sunder_result read_outlines(sunder_context *context, pool *memory, bytes file, sunder_stencil *stencil)
{
    char *text;
    float *values;
    uint32_t *counts;
    TRY(sio_plain_text(memory, file, &text));
    TRY(ALLOCATE(memory, values, strlen(text) / 2 + 1));
    TRY(ALLOCATE(memory, counts, strlen(text) / 11 + 1));
    stencil->corners = values;
    stencil->corner_counts = counts;
    for (size_t number = 1; *text; number++) {
        char where[32];
        uint32_t count;
        snprintf(where, sizeof where, "line %zu", number);
        TRY(within(context, where, parse_outline(context, sio_take_line(&text), values, &count)));
        values += count;
        if (count)
            counts[stencil->outline_count++] = count / 2;
    }
    CHECK(context, stencil->outline_count, "it has no outlines; write one \"x y  x y  x y ...\" a line");
    return SUNDER_OK;
}

sunder_result sio_read_stencil(sunder_context *context, pool *memory, const char *path,
                               sunder_stencil *stencil)
{
    static const char *const PICTURES[] = {".png", ".jpg", ".jpeg", ".tga", ".bmp", ".gif", ".psd"};
    bytes file;
    *stencil = sunder_stencil_default();
    TRY(within(context, path, sio_read_file(context, memory, path, &file)));
    bool pictured = sio_image_type(file) != NULL;
    for (size_t i = 0; i < COUNT_OF(PICTURES); i++)
        pictured |= sio_has_extension(path, PICTURES[i]);
    return within(context, path, (pictured ? read_picture : read_outlines)(context, memory, file, stencil));
}
