// Identifies images, decodes them with stb and libwebp, encodes JPEGs with stb, and encodes PNGs with
// libspng.
#include "util/images.h"

#include "util/isolation.h"

#include <limits.h>
#include <spng.h>
#include <stb_image.h>
#include <stb_image_write.h>
#include <webp/decode.h>

#define DECODER "the image decoder"
#define JPEG_QUALITY 91 // The lowest at which stb does not subsample.
#define MAX_SIDE 16384
#define PADDING_BYTES (1 << 20)

const char *sio_image_mime_type(bytes image)
{
    static const struct {
        size_t offset;
        const char *magic, *type;
    } KINDS[] = {{0, "\x89PNG", "image/png"},   {0, "\xff\xd8\xff", "image/jpeg"},
                 {8, "WEBP", "image/webp"},     {1, "KTX 20", "image/ktx2"},
                 {4, "ftypavif", "image/avif"}, {0, "DDS ", "image/vnd-ms.dds"}};
    for (size_t i = 0; i < COUNT_OF(KINDS) && image.size > 16; i++)
        if (starts_with((bytes){image.data + KINDS[i].offset, image.size - KINDS[i].offset}, KINDS[i].magic))
            return KINDS[i].type;
    return NULL;
}

sunder_result sio_encode_png(pool *memory, const void *pixels, uint32_t width, uint32_t height,
                             uint32_t channels, uint8_t bit_depth, bytes *png)
{
    static const uint8_t COLOR_TYPES[] = {SPNG_COLOR_TYPE_GRAYSCALE, SPNG_COLOR_TYPE_GRAYSCALE_ALPHA,
                                          SPNG_COLOR_TYPE_TRUECOLOR, SPNG_COLOR_TYPE_TRUECOLOR_ALPHA};
    struct spng_ihdr header = {width, height, bit_depth, .color_type = COLOR_TYPES[channels - 1]};
    size_t size = (size_t)width * height * channels * (bit_depth / 8u);
    spng_ctx *encoder = spng_ctx_new(SPNG_CTX_ENCODER);
    bool failed = !encoder || spng_set_option(encoder, SPNG_ENCODE_TO_BUFFER, 1) ||
                  spng_set_ihdr(encoder, &header) ||
                  spng_encode_image(encoder, pixels, size, SPNG_FMT_PNG, SPNG_ENCODE_FINALIZE);
    png->data = failed ? NULL : sio_adopt(memory, spng_get_png_buffer(encoder, &png->size, &(int){0}));
    spng_ctx_free(encoder);
    return ALLOCATED(png->data);
}

typedef struct jpeg_sink {
    buffer file;
    sunder_result result;
} jpeg_sink;

static void append_jpeg_bytes(void *user, void *data, int size)
{
    jpeg_sink *sink = user;
    sink->result = sink->result == SUNDER_OK ? sio_append(&sink->file, data, (size_t)size) : sink->result;
}

sunder_result sio_encode_jpeg(pool *memory, const rgba_image *image, bytes *jpeg)
{
    jpeg_sink sink = {0};
    stbi_write_jpg_to_func(append_jpeg_bytes, &sink, (int)image->width, (int)image->height, 4, image->pixels,
                           JPEG_QUALITY);
    *jpeg = (bytes){sio_adopt(memory, sink.file.data), sink.file.size};
    TRY(sink.result);
    return ALLOCATED(jpeg->data);
}

typedef struct image_header {
    bytes file;
    int width, height, channels;
} image_header;

// No format packs its pixels tighter than this, so a header that claims more is wrong.
static uint64_t max_pixels_for_size(bytes file)
{
    return (uint64_t)file.size * (sio_image_mime_type(file) || starts_with(file, "GIF8") ? 8300 : 64);
}

static bool read_header(bytes file, image_header *header)
{
    *header = (image_header){.file = file};
    bool known = file.size < INT_MAX && stbi_info_from_memory(file.data, (int)file.size, &header->width,
                                                              &header->height, &header->channels);
    header->height = (int)(llabs(header->height) & INT_MAX);
    return known && header->width > 0 && header->height > 0;
}

static uint64_t pixel_count(const image_header *header)
{
    return (uint64_t)header->width * (uint64_t)header->height;
}

// Reads a header. Fails if it is unknown, is over `max_side`, or claims more pixels than the file can hold.
static sunder_result read_checked_header(sunder_context *context, bytes file, int max_side,
                                         image_header *header)
{
    CHECK(context, read_header(file, header), "it is not a PNG, JPEG, TGA, BMP, GIF or PSD image");
    CHECK(context, header->width <= max_side && header->height <= max_side, "it is over %d pixels across",
          max_side);
    CHECK(context, pixel_count(header) <= max_pixels_for_size(file),
          "the image is cut off: its %zu bytes are too few for %d by %d pixels", file.size, header->width,
          header->height);
    return SUNDER_OK;
}

sunder_result sio_check_image(sunder_context *context, bytes file, uint64_t *pixels)
{
    image_header header;
    bool passes_through = sio_image_mime_type(file);
    *pixels = 0;
    if (passes_through && !read_header(file, &header))
        return SUNDER_OK;
    TRY(read_checked_header(context, file, passes_through ? INT_MAX : MAX_SIDE, &header));
    *pixels = pixel_count(&header);
    return SUNDER_OK;
}

// The bytes that pad a BMP's row to a multiple of 4. A file that lacks the last of them has all its pixels.
static size_t bmp_row_padding(const image_header *image)
{
    if (!starts_with(image->file, "BM") || image->file.size < 30)
        return 0;
    size_t bits_per_pixel = image->file.data[read_u32(image->file.data + 14) == 12 ? 24 : 28];
    return (0 - ((size_t)image->width * bits_per_pixel + 7) / 8) % 4;
}

// stb invents what a cut-off file lacks, but leaves its stream just after the image. So the file is padded,
// and is cut off if the image ends in the padding. `pixels` belong to `memory`.
static sunder_result decode_pixels(sunder_context *context, pool *memory, const image_header *image,
                                   int channels, uint8_t **pixels)
{
    uint8_t *padded;
    int width, height;
    TRY(ALLOCATE(memory, padded, image->file.size + PADDING_BYTES));
    FILE *stream =
        fmemopen(memcpy(padded, image->file.data, image->file.size), image->file.size + PADDING_BYTES, "rb");
    TRY(ALLOCATED(stream));
    sio_begin_limits(image->file.size + (size_t)(pixel_count(image) / 32));
    *pixels = sio_adopt(memory, stbi_load_from_file(stream, &width, &height, &(int){0}, channels));
    sio_end_limits();
    bool is_complete = (size_t)ftell(stream) <= image->file.size + bmp_row_padding(image);
    fclose(stream);
    CHECK(context, *pixels && is_complete && width == image->width && height == image->height,
          "the image is damaged or cut off");
    return SUNDER_OK;
}

// An isolated_task. `data` is an image_header.
static sunder_result convert_to_png(sunder_context *context, pool *memory, const void *data, bytes *output)
{
    const image_header *image = data;
    uint8_t *pixels;
    TRY(decode_pixels(context, memory, image, image->channels, &pixels));
    return sio_encode_png(memory, pixels, (uint32_t)image->width, (uint32_t)image->height,
                          (uint32_t)image->channels, 8, output);
}

sunder_result sio_make_gltf_image(sunder_context *context, pool *memory, bytes *image)
{
    image_header header;
    bool passes_through = sio_image_mime_type(*image);
    TRY(read_checked_header(context, *image, passes_through ? INT_MAX : MAX_SIDE, &header));
    return passes_through ? SUNDER_OK
                          : sio_run_isolated(context, memory, DECODER, convert_to_png, &header, image);
}

// An isolated_task that composites an image over white. `data` is an image_header.
static sunder_result convert_to_rgb(sunder_context *context, pool *memory, const void *data, bytes *output)
{
    size_t size = 3 * (size_t)pixel_count(data);
    uint8_t *rgba, *pixels;
    TRY(decode_pixels(context, memory, data, 4, &rgba));
    TRY(ALLOCATE(memory, pixels, size));
    for (size_t i = 0; i < size; i++)
        pixels[i] = (uint8_t)(255 - (255 - rgba[i / 3 * 4 + i % 3]) * rgba[i / 3 * 4 + 3] / 255);
    *output = (bytes){pixels, size};
    return SUNDER_OK;
}

sunder_result sio_decode_image(sunder_context *context, pool *memory, bytes file, int max_side,
                               rgb_image *image)
{
    image_header header;
    bytes pixels;
    TRY(read_checked_header(context, file, max_side, &header));
    TRY(sio_run_isolated(context, memory, DECODER, convert_to_rgb, &header, &pixels));
    *image = (rgb_image){pixels.data, (uint32_t)header.width, (uint32_t)header.height};
    return SUNDER_OK;
}

// An isolated_task. `data` is an image_header.
static sunder_result convert_to_rgba(sunder_context *context, pool *memory, const void *data, bytes *output)
{
    output->size = 4 * (size_t)pixel_count(data);
    return decode_pixels(context, memory, data, 4, (uint8_t **)&output->data);
}

sunder_result sio_decode_rgba(sunder_context *context, pool *memory, bytes file, rgba_image *image)
{
    image_header header;
    bytes pixels;
    TRY(read_checked_header(context, file, MAX_SIDE, &header));
    TRY(sio_run_isolated(context, memory, DECODER, convert_to_rgba, &header, &pixels));
    *image = (rgba_image){pixels.data, (uint32_t)header.width, (uint32_t)header.height};
    return SUNDER_OK;
}

// An isolated_task. `data` is an image_header.
static sunder_result convert_webp_to_rgba(sunder_context *context, pool *memory, const void *data,
                                          bytes *output)
{
    const image_header *image = data;
    uint8_t *pixels;
    size_t size = 4 * (size_t)pixel_count(image);
    TRY(ALLOCATE(memory, pixels, size));
    CHECK(context, WebPDecodeRGBAInto(image->file.data, image->file.size, pixels, size, 4 * image->width),
          "the image is damaged or cut off");
    *output = (bytes){pixels, size};
    return SUNDER_OK;
}

sunder_result sio_decode_texture(sunder_context *context, pool *memory, bytes file, uint64_t *pixel_budget,
                                 rgba_image *image)
{
    image_header header = {.file = file};
    bytes pixels;
    bool is_webp = WebPGetInfo(file.data, file.size, &header.width, &header.height);
    TRY(is_webp ? SUNDER_OK : read_checked_header(context, file, MAX_SIDE, &header));
    CHECK(context, pixel_count(&header) <= *pixel_budget, "the model's textures have too many pixels");
    *pixel_budget -= pixel_count(&header);
    TRY(sio_run_isolated(context, memory, DECODER, is_webp ? convert_webp_to_rgba : convert_to_rgba, &header,
                         &pixels));
    *image = (rgba_image){pixels.data, (uint32_t)header.width, (uint32_t)header.height};
    return SUNDER_OK;
}

sunder_result sunder_png_export(sunder_context *context, const uint8_t *pixels, uint32_t width,
                                uint32_t height, const char *path)
{
    if (!pixels || !path || width < 1 || height < 1 || width > MAX_SIDE || height > MAX_SIDE)
        return FAIL(context, SUNDER_INVALID_ARGUMENT,
                    "a picture needs pixels, a path, and sides from 1 to %d", MAX_SIDE);
    pool memory = {0};
    bytes png;
    sunder_result result = sio_encode_png(&memory, pixels, width, height, 3, 8, &png);
    if (result == SUNDER_OK)
        result = sio_write_file(context, path, png);
    sio_free_pool(&memory);
    return prefix_error(context, path, result);
}
