// Finds the image files of imported materials, and packs separate maps into glTF's channels.
#include "import/textures.h"

#include "util/images.h"

// A normal map is blue: on average, that channel is this far above both others, of 255.
#define NORMAL_MAP_BLUENESS 32
// White stands this share of a bump map's width above black. The formats give heights no unit.
#define BUMP_DEPTH (1.0 / 128)
// An alpha within this of 0 or 255 counts as clear or opaque.
#define ALPHA_MARGIN 16
// An image is a cut-out if less than this share of what shows is partly clear: its soft edges.
#define CUT_OUT_EDGE_SHARE 0.25

static const char *get_file_name(const char *path)
{
    const char *name = path;
    for (; *path; path++)
        name = *path == '/' || *path == '\\' ? path + 1 : name;
    return name;
}

static const struct aiTexture *find_embedded_texture(const struct aiScene *scene, const char *path)
{
    for (unsigned i = 0; i < scene->mNumTextures; i++)
        if (*path == '*'
                ? strtoul(path + 1, NULL, 10) == i
                : strcmp(get_file_name(scene->mTextures[i]->mFilename.data), get_file_name(path)) == 0)
            return scene->mTextures[i];
    return NULL;
}

// Reads an embedded texture or a file. Exporters write paths from the artist's machine, so the bare file name
// is also tried beside the model and in textures/.
static sunder_result read_texture(loader *load, const struct aiScene *scene, const char *path,
                                  bytes *contents)
{
    pool *memory = &load->model->memory;
    const struct aiTexture *embedded = find_embedded_texture(scene, path);
    if (embedded && embedded->mHeight == 0) {
        uint8_t *copy;
        TRY(ALLOCATE(memory, copy, embedded->mWidth));
        *contents = (bytes){memcpy(copy, embedded->pcData, embedded->mWidth), embedded->mWidth};
        return SUNDER_OK;
    }
    const char *candidates[] = {path, get_file_name(path),
                                sio_format(&load->scratch, "textures/%s", get_file_name(path)), path};
    sunder_result result = ALLOCATED(candidates[2]);
    // The original path is also tried last, so that the error message is about it.
    for (size_t i = 0; candidates[2] && i < COUNT_OF(candidates) && (i == 0 || result != SUNDER_OK); i++)
        result = sio_read_reference(load->context, memory, load->path, candidates[i], load->allow_outside,
                                    contents);
    return result;
}

// Tries `path` as it is, then unquoted and as UTF-8, since some exporters write quotes or Latin-1.
static sunder_result read_texture_leniently(loader *load, const struct aiScene *scene, const char *path,
                                            bytes *contents)
{
    sunder_result result = read_texture(load, scene, path, contents);
    if (result == SUNDER_OK)
        return SUNDER_OK;
    json_t *text = sio_json_string(path);
    TRY(ALLOCATED(text));
    const char *plain = json_string_value(text);
    size_t size = strlen(plain), quotes = size > 2 && plain[0] == '"' && plain[size - 1] == '"';
    plain = sio_format(&load->scratch, "%.*s", (int)(size - 2 * quotes), plain + quotes);
    json_decref(text);
    TRY(ALLOCATED(plain));
    return strcmp(plain, path) == 0 ? result : read_texture(load, scene, plain, contents);
}

// Sets `contents` to an image file that glTF can hold, or else to no data, with one warning for each path.
static sunder_result read_image(importer *import, const char *path, bytes *contents)
{
    loader *load = import->load;
    json_t *known = path ? json_object_get(import->images, path) : json_null();
    *contents = referenced_view(load->model, item_at(load->model, "images", to_size(known, SIZE_MAX)));
    if (known)
        return SUNDER_OK;
    if (read_texture_leniently(load, import->scene, path, contents) == SUNDER_OK &&
        sio_make_gltf_image(load->context, &load->model->memory, contents) == SUNDER_OK)
        return SUNDER_OK;
    *contents = (bytes){0};
    sio_report_missing_image(load, path);
    return JSON_RESULT(json_object_set_new_nocheck(import->images, path, json_null()));
}

// Sets `image` to no pixels if there are none to be had. They are allocated in `memory`.
static sunder_result decode_image(importer *import, pool *memory, const char *path, rgba_image *image)
{
    bytes contents;
    *image = (rgba_image){0};
    TRY(read_image(import, path, &contents));
    if (contents.data && sio_decode_rgba(import->load->context, memory, contents, image) != SUNDER_OK)
        sio_report_missing_image(import->load, path);
    return SUNDER_OK;
}

static sunder_result add_image(sunder_model *model, const char *path, bytes contents, uint32_t *image)
{
    uint32_t view;
    TRY(sio_add_view(model, contents, 0, &view));
    return sio_push(model->root, "images",
                    json_pack("{sosiss}", "name", sio_json_string(get_file_name(path)), "bufferView", view,
                              "mimeType", sio_image_mime_type(contents)),
                    image);
}

sunder_result sio_import_image(importer *import, const char *path, uint32_t *image)
{
    bytes contents;
    *image = path ? (uint32_t)get_size(import->images, path, SIZE_MAX) : SUNDER_NONE;
    if (!path || *image != SUNDER_NONE)
        return SUNDER_OK;
    TRY(read_image(import, path, &contents));
    if (!contents.data)
        return SUNDER_OK;
    TRY(add_image(import->load->model, path, contents, image));
    return JSON_RESULT(json_object_set_new_nocheck(import->images, path, json_integer(*image)));
}

// Makes an image from the maps at two paths. Pixels that it decodes go in `memory`.
typedef sunder_result image_packer(importer *import, pool *memory, const char *const paths[2],
                                   packed_image *image);

// Runs `pack` once for each pair of paths. `kind` tells packers apart.
static sunder_result pack_once(importer *import, const char *kind, image_packer *pack, const char *first,
                               const char *second, packed_image *image)
{
    const char *key =
        sio_format(&import->load->scratch, "%s\n%s\n%s", kind, first ? first : "", second ? second : "");
    TRY(ALLOCATED(key));
    const json_t *known = json_object_get(import->images, key);
    if (known) {
        memcpy(image, json_string_value(known), sizeof *image);
        return SUNDER_OK;
    }
    pool memory = {0};
    *image = (packed_image){.index = SUNDER_NONE};
    sunder_result result = pack(import, &memory, (const char *[]){first, second}, image);
    sio_free_pool(&memory);
    TRY(result);
    return JSON_RESULT(
        json_object_set_new_nocheck(import->images, key, json_stringn_nocheck((char *)image, sizeof *image)));
}

static size_t count_pixels(const rgba_image *image)
{
    return (size_t)image->width * image->height;
}

static bool is_normal_map(const rgba_image *map)
{
    dvec3 sum = splat(0);
    for (size_t i = 0; i < count_pixels(map); i++)
        sum = add(sum, (dvec3){map->pixels[4 * i], map->pixels[4 * i + 1], map->pixels[4 * i + 2]});
    return sum.z - fmax(sum.x, sum.y) > NORMAL_MAP_BLUENESS * (double)count_pixels(map);
}

// A pixel's brightness, from 0 to 1. The image repeats.
static double height_at(const rgba_image *map, size_t x, size_t y)
{
    const uint8_t *pixel = map->pixels + 4 * (y % map->height * map->width + x % map->width);
    return (pixel[0] + pixel[1] + pixel[2]) / (3.0 * UINT8_MAX);
}

// Keeps a normal map as it is, and makes one from the slopes of any other image.
static sunder_result pack_bump(importer *import, pool *memory, const char *const paths[2],
                               packed_image *image)
{
    rgba_image map;
    TRY(decode_image(import, memory, paths[0], &map));
    if (!map.pixels || is_normal_map(&map))
        return sio_import_image(import, map.pixels ? paths[0] : NULL, &image->index);
    uint8_t *pixels;
    TRY(ALLOCATE(memory, pixels, 3 * count_pixels(&map)));
    double depth = BUMP_DEPTH * fmax(map.width, map.height);
    for (size_t y = 0, at = 0; y < map.height; y++) {
        for (size_t x = 0; x < map.width; x++) {
            // Rows run down the image, and a normal map's green points up it.
            dvec3 normal = normalize(
                (dvec3){height_at(&map, x + map.width - 1, y) - height_at(&map, x + 1, y),
                        height_at(&map, x, y + 1) - height_at(&map, x, y + map.height - 1), 2 / depth});
            for (unsigned k = 0; k < 3; k++)
                pixels[at++] = (uint8_t)(128 + 127.5 * component(normal, k));
        }
    }
    bytes png;
    sunder_model *model = import->load->model;
    TRY(sio_encode_png(&model->memory, pixels, map.width, map.height, 3, 8, &png));
    return add_image(model, paths[0], png, &image->index);
}

sunder_result sio_import_bump_image(importer *import, const char *path, uint32_t *image)
{
    packed_image packed;
    TRY(pack_once(import, "bump", pack_bump, path, NULL, &packed));
    *image = packed.index;
    return SUNDER_OK;
}

// Where one channel of a packed image comes from. Without pixels it is 255.
typedef struct channel_origin {
    const rgba_image *image;
    int channel;
    bool is_inverted;
} channel_origin;

// The channel's value in the pixel that is nearest to (x, y) of an image of the given size.
static uint8_t sample_channel(const channel_origin *origin, size_t x, size_t y, size_t width, size_t height)
{
    const rgba_image *image = origin->image;
    if (!image || !image->pixels)
        return UINT8_MAX;
    size_t pixel = y * image->height / height * image->width + x * image->width / width;
    uint8_t value = image->pixels[4 * pixel + (size_t)origin->channel];
    return origin->is_inverted ? UINT8_MAX - value : value;
}

// Adds a PNG that is as large as the larger of two maps, and is named after the first that could be read.
static sunder_result add_packed_image(importer *import, pool *memory, const char *const paths[2],
                                      const rgba_image maps[2], const channel_origin *origins,
                                      uint32_t channels, packed_image *image)
{
    image->has_map[0] = maps[0].pixels;
    image->has_map[1] = maps[1].pixels;
    if (!maps[0].pixels && !maps[1].pixels)
        return SUNDER_OK;
    const rgba_image *larger = &maps[count_pixels(&maps[1]) > count_pixels(&maps[0])];
    uint8_t *pixels;
    TRY(ALLOCATE(memory, pixels, count_pixels(larger) * channels));
    for (size_t y = 0, at = 0; y < larger->height; y++)
        for (size_t x = 0; x < larger->width; x++)
            for (size_t k = 0; k < channels; k++)
                pixels[at++] = sample_channel(&origins[k], x, y, larger->width, larger->height);
    bytes png;
    sunder_model *model = import->load->model;
    TRY(sio_encode_png(&model->memory, pixels, larger->width, larger->height, channels, 8, &png));
    return add_image(model, paths[!maps[0].pixels], png, &image->index);
}

// glTF's alpha mode for a channel of opacities, or NULL if it is opaque.
static const char *choose_alpha_mode(const rgba_image *image, size_t channel)
{
    size_t clear = 0, partial = 0, count = count_pixels(image);
    for (size_t i = 0; i < count; i++) {
        uint8_t alpha = image->pixels[4 * i + channel];
        clear += alpha < ALPHA_MARGIN;
        partial += alpha >= ALPHA_MARGIN && alpha <= UINT8_MAX - ALPHA_MARGIN;
    }
    // Nobody means a model to be invisible.
    if (clear + partial == 0 || clear == count)
        return NULL;
    return clear && (double)partial < CUT_OUT_EDGE_SHARE * (double)(count - clear) ? "MASK" : "BLEND";
}

// An opacity map gives its alpha. If it has none, and is not the colour map itself, it gives its brightness.
static sunder_result pack_color(importer *import, pool *memory, const char *const paths[2],
                                packed_image *image)
{
    rgba_image maps[2];
    TRY(decode_image(import, memory, paths[1], &maps[1]));
    bool is_same = paths[0] && paths[1] && strcmp(paths[0], paths[1]) == 0;
    const char *by_alpha = choose_alpha_mode(&maps[1], 3);
    image->alpha_mode = by_alpha || is_same ? by_alpha : choose_alpha_mode(&maps[1], 1);
    if (is_same || !image->alpha_mode) {
        TRY(sio_import_image(import, paths[0], &image->index));
        image->has_map[0] = image->index != SUNDER_NONE;
        image->has_map[1] = image->alpha_mode;
        return SUNDER_OK;
    }
    TRY(decode_image(import, memory, paths[0], &maps[0]));
    const channel_origin origins[4] = {{maps, .channel = 0},
                                       {maps, .channel = 1},
                                       {maps, .channel = 2},
                                       {maps + 1, .channel = by_alpha ? 3 : 1}};
    return add_packed_image(import, memory, paths, maps, origins, 4, image);
}

sunder_result sio_import_color_image(importer *import, const char *color, const char *opacity,
                                     packed_image *image)
{
    return pack_once(import, "color", pack_color, color, opacity, image);
}

static sunder_result pack_surface(importer *import, pool *memory, const char *const paths[2],
                                  bool is_glossiness, packed_image *image)
{
    rgba_image maps[2];
    for (int i = 0; i < 2; i++)
        TRY(decode_image(import, memory, paths[i], &maps[i]));
    const channel_origin origins[3] = {{0}, {maps, 1, is_glossiness}, {maps + 1, 2, false}};
    return add_packed_image(import, memory, paths, maps, origins, 3, image);
}

static sunder_result pack_roughness(importer *import, pool *memory, const char *const paths[2],
                                    packed_image *image)
{
    if (!paths[0] || !paths[1] || strcmp(paths[0], paths[1]) != 0)
        return pack_surface(import, memory, paths, false, image);
    // One image for both is already packed.
    TRY(sio_import_image(import, paths[0], &image->index));
    image->has_map[0] = image->has_map[1] = image->index != SUNDER_NONE;
    return SUNDER_OK;
}

static sunder_result pack_glossiness(importer *import, pool *memory, const char *const paths[2],
                                     packed_image *image)
{
    return pack_surface(import, memory, paths, true, image);
}

sunder_result sio_import_surface_image(importer *import, const char *roughness, const char *metalness,
                                       bool is_glossiness, packed_image *image)
{
    return is_glossiness ? pack_once(import, "glossiness", pack_glossiness, roughness, metalness, image)
                         : pack_once(import, "roughness", pack_roughness, roughness, metalness, image);
}
