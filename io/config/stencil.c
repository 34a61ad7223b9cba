// Reads a stencil: a picture whose colours or dark lines mark regions, or text with one outline a line.
#include "config/config.h"
#include "util/images.h"

static sunder_result read_image_regions(sunder_context *context, pool *memory, bytes file,
                                        sunder_stencil *stencil)
{
    rgb_image image;
    uint32_t *regions;
    TRY(sio_decode_image(context, memory, file, SUNDER_MAX_STENCIL_SIDE, &image));
    TRY(ALLOCATE(memory, regions, (size_t)image.width * image.height));
    sunder_result result =
        sunder_stencil_find_regions(context, image.pixels, image.width, image.height, regions);
    TRY(result == SUNDER_INVALID_ARGUMENT ? SUNDER_INVALID_DATA : result);
    stencil->regions = regions;
    stencil->width = image.width;
    stencil->height = image.height;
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
