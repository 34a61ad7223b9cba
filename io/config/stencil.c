// Reads a stencil: a picture whose colours or dark lines mark regions, or text with one outline a line.
#include "config/config.h"
#include "util/images.h"

enum {
    MAX_SIDE = 4096,
    // Per channel, out of 255: how far one colour may vary, and the brightest value that counts as dark.
    COLOR_TOLERANCE = 32,
    DARK = 96,
    // Smaller images are drawn pixel by pixel, so they have no blurred edges, and the smallest have no lines.
    MIN_BLURRED_SIZE = 64,
    MIN_LINED_SIZE = 16
};

// A patch thinner than this many pixels is the blur between two others.
#define MAX_BLUR_WIDTH 1.7

// A dark patch thinner than this fraction of the image is a line.
#define MAX_LINE_WIDTH 0.03

typedef struct flood_fill {
    rgb_image image;
    uint32_t *regions; // 0 until a pixel is reached.
    uint32_t *queue;
} flood_fill;

static bool is_similar_color(const uint8_t *a, const uint8_t *b)
{
    return abs(a[0] - b[0]) <= COLOR_TOLERANCE && abs(a[1] - b[1]) <= COLOR_TOLERANCE &&
           abs(a[2] - b[2]) <= COLOR_TOLERANCE;
}

// Whether a patch is a border between regions, and not a region itself.
static bool is_line(rgb_image image, const uint8_t *color, double thickness)
{
    uint32_t size = image.width > image.height ? image.width : image.height;
    bool dark = color[0] <= DARK && color[1] <= DARK && color[2] <= DARK;
    return (size >= MIN_BLURRED_SIZE && thickness < MAX_BLUR_WIDTH) ||
           (size >= MIN_LINED_SIZE && dark && thickness < fmax(MAX_LINE_WIDTH * size, MAX_BLUR_WIDTH));
}

// Flood-fills the patch of one colour at `start` with `region`. A line gets SUNDER_NONE, and gives false.
static bool fill_patch(const flood_fill *flood, uint32_t start, uint32_t region)
{
    static const int STEPS[4][2] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    uint32_t width = flood->image.width, area = 1, perimeter = 0;
    const uint8_t *color = flood->image.pixels + 3 * (size_t)start;
    flood->regions[flood->queue[0] = start] = region;
    for (uint32_t next = 0; next < area; next++) {
        for (int side = 0; side < 4; side++) {
            uint32_t x = flood->queue[next] % width + (uint32_t)STEPS[side][0];
            uint32_t y = flood->queue[next] / width + (uint32_t)STEPS[side][1], pixel = y * width + x;
            if (x >= width || y >= flood->image.height)
                continue;
            if (!flood->regions[pixel] && is_similar_color(color, flood->image.pixels + 3 * (size_t)pixel))
                flood->regions[flood->queue[area++] = pixel] = region;
            perimeter += flood->regions[pixel] != region;
        }
    }
    bool line = perimeter && is_line(flood->image, color, 2.0 * area / perimeter);
    for (uint32_t i = 0; line && i < area; i++)
        flood->regions[flood->queue[i]] = SUNDER_NONE;
    return !line;
}

static sunder_result read_image_regions(sunder_context *context, pool *memory, bytes file,
                                        sunder_stencil *stencil)
{
    flood_fill flood;
    TRY(sio_decode_image(context, memory, file, MAX_SIDE, &flood.image));
    uint32_t pixels = flood.image.width * flood.image.height, count = 0;
    TRY(ALLOCATE(memory, flood.regions, pixels));
    TRY(ALLOCATE(memory, flood.queue, pixels));
    for (uint32_t i = 0; i < pixels; i++)
        if (!flood.regions[i])
            count += fill_patch(&flood, i, count + 1);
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
    TRY(sio_decode_text(memory, file, &text));
    TRY(ALLOCATE(memory, values, strlen(text) / 2 + 1));
    TRY(ALLOCATE(memory, counts, strlen(text) / 11 + 1));
    stencil->corners = values;
    stencil->corner_counts = counts;
    for (size_t number = 1; *text; number++) {
        uint32_t count;
        const char *where = LABEL("line %zu", number);
        TRY(prefix_error(context, where, parse_outline(context, sio_take_line(&text), values, &count)));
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
    static const char *const IMAGE_EXTENSIONS[] = {".png", ".jpg", ".jpeg", ".tga", ".bmp", ".gif", ".psd"};
    bytes file;
    *stencil = sunder_stencil_default();
    TRY(sio_read_file(context, memory, path, &file));
    bool is_image = sio_image_mime_type(file) != NULL;
    for (size_t i = 0; i < COUNT_OF(IMAGE_EXTENSIONS); i++)
        is_image |= sio_has_extension(path, IMAGE_EXTENSIONS[i]);
    return (is_image ? read_image_regions : read_outlines)(context, memory, file, stencil);
}
