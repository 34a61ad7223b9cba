#include "images.h"

#include <limits.h>
#include <stb_image.h>
#include <stb_image_write.h>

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
    int size, width, height, channels;
    uint8_t *pixels; // From stb.
} decoding;

static sunder_result read_header(sunder_context *context, bytes file, decoding *found)
{
    *found = (decoding){.size = file.size < INT_MAX ? (int)file.size : 0};
    CHECK(context,
          stbi_info_from_memory(file.data, found->size, &found->width, &found->height, &found->channels),
          "it is not a PNG, JPEG, TGA, BMP, GIF or PSD image");
    return SUNDER_OK;
}

// With 0 `channels`, it keeps those that it has.
static sunder_result decode(sunder_context *context, bytes file, int max_side, int channels, decoding *found)
{
    CHECK(context, found->width <= max_side && abs(found->height) <= max_side, "it is over %d pixels across",
          max_side);
    found->pixels = stbi_load_from_memory(file.data, found->size, &found->width, &found->height,
                                          &found->channels, channels);
    CHECK(context, found->pixels, "the image is damaged");
    return SUNDER_OK;
}

sunder_result sio_portable_image(sunder_context *context, pool *memory, bytes *image)
{
    decoding found;
    TRY(read_header(context, *image, &found));
    if (sio_image_type(*image))
        return SUNDER_OK;
    TRY(decode(context, *image, MAX_SIDE, 0, &found));
    sunder_result result = encode(memory, found.pixels, found.width, found.height, found.channels, image);
    stbi_image_free(found.pixels);
    return result;
}

sunder_result sio_decode_image(sunder_context *context, pool *memory, bytes file, int max_side,
                               picture *image)
{
    decoding found;
    TRY(read_header(context, file, &found));
    TRY(decode(context, file, max_side, 4, &found));
    size_t count = (size_t)found.width * (size_t)found.height;
    uint8_t *pixels = sio_allocate(memory, count, 3);
    for (size_t i = 0; pixels && i < 3 * count; i++)
        pixels[i] =
            (uint8_t)(255 - (255 - found.pixels[i / 3 * 4 + i % 3]) * found.pixels[i / 3 * 4 + 3] / 255);
    stbi_image_free(found.pixels);
    *image = (picture){pixels, (uint32_t)found.width, (uint32_t)found.height};
    return ALLOCATED(pixels);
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
