#include "images.h"

#include "isolation.h"

#include <limits.h>
#include <stb_image.h>
#include <stb_image_write.h>

#define DECODER "the image decoder"

enum {
    MAX_SIDE = 16384
};

const char *sio_image_type(bytes image)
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

typedef struct encoding {
    pool *memory;
    bytes png;
} encoding;

// stb hands over a PNG in one piece.
static void keep_png(void *user, void *data, int size)
{
    encoding *result = user;
    void *copy = sio_allocate(result->memory, (size_t)size, 1);
    if (copy)
        result->png = (bytes){memcpy(copy, data, (size_t)size), (size_t)size};
}

static sunder_result encode(pool *memory, const uint8_t *pixels, int width, int height, int channels,
                            bytes *image)
{
    encoding result = {memory, {0}};
    stbi_write_png_to_func(keep_png, &result, width, height, channels, pixels, 0);
    *image = result.png;
    return ALLOCATED(result.png.data);
}

typedef struct decoding {
    bytes file;
    int width, height, channels;
} decoding;

// No format packs its pixels tighter than this, so a header that claims more is wrong.
static uint64_t most_pixels(bytes file)
{
    return (uint64_t)file.size * (sio_image_type(file) || starts_with(file, "GIF8") ? 8300 : 64);
}

static bool read_header(bytes file, decoding *found)
{
    *found = (decoding){.file = file};
    bool known = file.size < INT_MAX && stbi_info_from_memory(file.data, (int)file.size, &found->width,
                                                              &found->height, &found->channels);
    found->height = (int)(llabs(found->height) & INT_MAX);
    return known && found->width > 0 && found->height > 0;
}

static uint64_t pixel_count(const decoding *found)
{
    return (uint64_t)found->width * (uint64_t)found->height;
}

static sunder_result measure(sunder_context *context, bytes file, int max_side, decoding *found)
{
    CHECK(context, read_header(file, found), "it is not a PNG, JPEG, TGA, BMP, GIF or PSD image");
    CHECK(context, found->width <= max_side && found->height <= max_side, "it is over %d pixels across",
          max_side);
    CHECK(context, pixel_count(found) <= most_pixels(file),
          "the image is cut off: its %zu bytes are too few for %d by %d pixels", file.size, found->width,
          found->height);
    return SUNDER_OK;
}

sunder_result sio_check_image(sunder_context *context, bytes file, uint64_t *pixels)
{
    decoding found;
    bool is_portable = sio_image_type(file);
    *pixels = 0;
    if (is_portable && !read_header(file, &found))
        return SUNDER_OK;
    TRY(measure(context, file, is_portable ? INT_MAX : MAX_SIDE, &found));
    *pixels = pixel_count(&found);
    return SUNDER_OK;
}

// stb makes up what a cut-off file lacks, so it is fed by callbacks that notice. It asks for a few bytes at a
// time into one buffer of its own, where fewer will do, and for whole rows anywhere else.
typedef struct feed {
    bytes rest;
    const char *own_buffer;
    bool starved;
} feed;

static int feed_bytes(void *user, char *target, int wanted)
{
    feed *source = user;
    size_t size = (size_t)wanted < source->rest.size ? (size_t)wanted : source->rest.size;
    source->own_buffer = source->own_buffer ? source->own_buffer : target;
    source->starved |= size < (size_t)wanted && (size == 0 || target != source->own_buffer);
    memcpy(target, source->rest.data, size);
    source->rest = (bytes){source->rest.data + size, source->rest.size - size};
    return (int)size;
}

static void skip_bytes(void *user, int count)
{
    feed *source = user;
    size_t size = (size_t)count < source->rest.size ? (size_t)count : source->rest.size;
    source->rest = (bytes){source->rest.data + size, source->rest.size - size};
}

static int is_empty(void *user)
{
    return ((const feed *)user)->rest.size == 0;
}

// Free the pixels with stbi_image_free(), whatever the result.
static sunder_result decode(sunder_context *context, const decoding *image, int channels, uint8_t **pixels)
{
    decoding found = *image;
    feed source = {.rest = image->file};
    sio_begin_limits(image->file.size + (size_t)(pixel_count(image) / 32));
    *pixels = stbi_load_from_callbacks(&(stbi_io_callbacks){feed_bytes, skip_bytes, is_empty}, &source,
                                       &found.width, &found.height, &found.channels, channels);
    sio_end_limits();
    CHECK(context, *pixels && !source.starved && found.width == image->width && found.height == image->height,
          "the image is damaged or cut off");
    return SUNDER_OK;
}

static sunder_result convert_to_png(sunder_context *context, pool *memory, const void *data, bytes *output)
{
    const decoding *image = data;
    uint8_t *pixels;
    sunder_result result = decode(context, image, image->channels, &pixels);
    if (result == SUNDER_OK)
        result = encode(memory, pixels, image->width, image->height, image->channels, output);
    stbi_image_free(pixels);
    return result;
}

sunder_result sio_portable_image(sunder_context *context, pool *memory, bytes *image)
{
    decoding found;
    TRY(measure(context, *image, sio_image_type(*image) ? INT_MAX : MAX_SIDE, &found));
    return sio_image_type(*image) ? SUNDER_OK
                                  : sio_isolate(context, memory, DECODER, convert_to_png, &found, image);
}

static sunder_result convert_to_rgb(sunder_context *context, pool *memory, const void *data, bytes *output)
{
    size_t size = 3 * (size_t)pixel_count(data);
    uint8_t *given, *pixels = NULL;
    sunder_result result = decode(context, data, 4, &given);
    result = result == SUNDER_OK ? ALLOCATE(memory, pixels, size) : result;
    for (size_t i = 0; pixels && i < size; i++)
        pixels[i] = (uint8_t)(255 - (255 - given[i / 3 * 4 + i % 3]) * given[i / 3 * 4 + 3] / 255);
    stbi_image_free(given);
    *output = (bytes){pixels, size};
    return result;
}

sunder_result sio_decode_image(sunder_context *context, pool *memory, bytes file, int max_side,
                               picture *image)
{
    decoding found;
    bytes pixels;
    TRY(measure(context, file, max_side, &found));
    TRY(sio_isolate(context, memory, DECODER, convert_to_rgb, &found, &pixels));
    *image = (picture){pixels.data, (uint32_t)found.width, (uint32_t)found.height};
    return SUNDER_OK;
}

sunder_result sio_blank_image(pool *memory, bytes *image)
{
    return encode(memory, (const uint8_t[]){255, 255, 255}, 1, 1, 3, image);
}

// stb writes only 8 bits. Grey with alpha has the same rows and filters, so only the header needs changing.
sunder_result sio_encode_deep_grey(pool *memory, const uint8_t *pixels, int width, int height, bytes *image)
{
    enum {
        CHUNK_TYPE = 12,
        BIT_DEPTH = 24,
        COLOR_TYPE = 25,
        CHECKSUM = 29
    };
    TRY(encode(memory, pixels, width, height, 2, image));
    uint8_t *file = (uint8_t *)image->data;
    uint32_t crc = UINT32_MAX;
    file[BIT_DEPTH] = 16;
    file[COLOR_TYPE] = 0;
    for (int bit = 8 * CHUNK_TYPE; bit < 8 * CHECKSUM; bit++)
        crc = crc >> 1 ^ ((crc ^ (uint32_t)file[bit / 8] >> bit % 8) & 1 ? 0xedb88320 : 0);
    for (int i = 0; i < 4; i++)
        file[CHECKSUM + i] = (uint8_t)(~crc >> (24 - 8 * i));
    return SUNDER_OK;
}

void sio_report_missing_image(loader *load, const char *name)
{
    load->model->info.missing_image_count++;
    sio_warn(load->context, "%s: texture \"%.300s\" is left out: %s", load->path, name,
             sunder_error_message(load->context));
}

sunder_result sunder_png_export(sunder_context *context, const uint8_t *pixels, uint32_t width,
                                uint32_t height, const char *path)
{
    if (!pixels || !path || width < 1 || height < 1 || width > MAX_SIDE || height > MAX_SIDE)
        return FAIL(context, SUNDER_INVALID_ARGUMENT,
                    "a picture needs pixels, a path, and sides from 1 to %d", MAX_SIDE);
    pool memory = {0};
    bytes png;
    sunder_result result = encode(&memory, pixels, (int)width, (int)height, 3, &png);
    if (result == SUNDER_OK)
        result = sio_write_file(context, path, png);
    sio_release(&memory);
    return within(context, path, result);
}
