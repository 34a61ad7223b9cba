// Describes the materials of an OBJ's MTL files.
#include "import/import.h"

#include <ctype.h>
#include <strings.h>

// Beside its statements, a material has the comment at the top of its file, which names the exporter.
#define HEADER_KEY "#"
#define MAX_HEADER 200

// Blender's Ns for a perfectly smooth surface.
#define BLENDER_EXPONENT 1000

// The statements that may give a channel's map, in lower case. Later rows replace what earlier ones gave.
static const struct {
    const char *keyword;
    material_channel channel;
    bool is_bump, is_only_for_blender;
} MAP_STATEMENTS[] = {{"map_kd", .channel = CHANNEL_COLOR},
                      {"map_emissive", .channel = CHANNEL_EMISSION},
                      {"map_ke", .channel = CHANNEL_EMISSION},
                      {"bump", CHANNEL_NORMAL, .is_bump = true},
                      {"map_bump", CHANNEL_NORMAL, .is_bump = true},
                      {"map_kn", .channel = CHANNEL_NORMAL},
                      {"map_normal", .channel = CHANNEL_NORMAL},
                      {"norm", .channel = CHANNEL_NORMAL},
                      {"map_ns", CHANNEL_ROUGHNESS, .is_only_for_blender = true},
                      {"map_pr", .channel = CHANNEL_ROUGHNESS},
                      {"refl", CHANNEL_METALNESS, .is_only_for_blender = true},
                      {"map_refl", CHANNEL_METALNESS, .is_only_for_blender = true},
                      {"map_pm", .channel = CHANNEL_METALNESS},
                      {"map_d", .channel = CHANNEL_OPACITY}};

static const char *skip_word(const char *text)
{
    text += strcspn(text, " \t");
    return text + strspn(text, " \t");
}

sunder_result sio_index_mtl(importer *import, bytes file)
{
    TRY(sio_trim_lines(&import->load->scratch, &file));
    char *text = (char *)file.data, *rest;
    // A backslash continues a line, unless it ends a folder's name.
    for (char *joint = text; (joint = strstr(joint, " \\\n"));)
        memset(joint, ' ', 3);
    size_t header_size = 0;
    while (text[header_size] == '#' && header_size < MAX_HEADER)
        header_size = (size_t)(next_line(text + header_size) - text);
    json_t *header = sio_adopt_json(&import->load->scratch, json_stringn_nocheck(text, header_size)),
           *material = NULL;
    TRY(ALLOCATED(header));
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        const char *arguments = skip_word(line);
        line[strcspn(line, " \t")] = '\0';
        for (char *letter = line; *letter; letter++)
            *letter = (char)tolower((unsigned char)*letter);
        if (strcmp(line, "newmtl") == 0)
            TRY(JSON_RESULT(json_object_set_new_nocheck(import->mtl_statements, arguments,
                                                        material = json_pack("{sO}", HEADER_KEY, header))));
        else if (material && *line != '#' && *arguments)
            TRY(JSON_RESULT(json_object_set_new_nocheck(material, line, json_string_nocheck(arguments))));
    }
    return SUNDER_OK;
}

// Reads up to `count` numbers, steps over them, and returns how many there were.
static int take_numbers(const char **text, double *numbers, int count)
{
    int taken = 0;
    for (double number; taken < count && sio_parse_number(*text, strcspn(*text, " \t#"), &number);
         *text = skip_word(*text))
        numbers[taken++] = number;
    return taken;
}

// Leaves `value` as it is, and returns false, unless the statement has numbers. One number is a grey.
static bool read_values(const json_t *statements, const char *keyword, dvec3 *value)
{
    double numbers[3];
    const char *text = get_string(statements, keyword);
    text = strncmp(text, "-halo", 5) == 0 ? skip_word(text) : text;
    int count = take_numbers(&text, numbers, 3);
    if (count)
        *value = count == 3 ? (dvec3){numbers[0], numbers[1], numbers[2]} : splat(numbers[0]);
    return count;
}

static bool is_word(const char *text, const char *word)
{
    return strcspn(text, " \t") == strlen(word) && strncasecmp(text, word, strlen(word)) == 0;
}

// Reads one option of a map, and steps over it. Returns false if `text` starts with none.
static bool take_option(const char **text, source_channel *channel, bool is_normal_map)
{
    static const char *const WORD_OPTIONS[] = {"-clamp",   "-blendu", "-blendv",    "-cc",
                                               "-imfchan", "-type",   "-colorspace"};
    static const char *const NUMBER_OPTIONS[] = {"-s", "-o", "-bm", "-t", "-mm", "-boost", "-texres"};
    const char *option = *text, *arguments = skip_word(option);
    if (is_word(option, "-clamp"))
        channel->map.clamps[0] = channel->map.clamps[1] = is_word(arguments, "on");
    for (size_t i = 0; i < COUNT_OF(WORD_OPTIONS); i++)
        *text = is_word(option, WORD_OPTIONS[i]) ? skip_word(arguments) : *text;
    double numbers[3] = {1, is_word(option, "-s")};
    for (size_t i = 0; i < COUNT_OF(NUMBER_OPTIONS); i++)
        if (is_word(option, NUMBER_OPTIONS[i]) && take_numbers(&arguments, numbers, 3))
            *text = arguments;
    if (*text == option)
        return false;
    if (is_word(option, "-s") || is_word(option, "-o"))
        *(is_word(option, "-s") ? &channel->map.scale : &channel->map.offset) =
            (dvec2){numbers[0], numbers[1]};
    if (is_word(option, "-bm") && is_normal_map)
        channel->map_factor = splat(numbers[0]);
    return true;
}

static void read_maps(const json_t *statements, bool is_from_blender, source_material *material)
{
    for (size_t i = 0; i < COUNT_OF(MAP_STATEMENTS); i++) {
        const char *text = get_string(statements, MAP_STATEMENTS[i].keyword);
        if (!*text || (MAP_STATEMENTS[i].is_only_for_blender && !is_from_blender))
            continue;
        source_channel *channel = &material->channels[MAP_STATEMENTS[i].channel];
        channel->map = (source_map){.scale = {1, 1}, .may_be_heights = MAP_STATEMENTS[i].is_bump};
        channel->map_factor = splat(1);
        while (take_option(&text, channel, MAP_STATEMENTS[i].channel == CHANNEL_NORMAL))
            continue;
        // Blender writes "." for a texture without an image.
        channel->map.path = *text && strcmp(text, ".") != 0 ? text : NULL;
    }
}

// In the format, a colour multiplies its map. But these tools write the colour that the map has replaced, and
// Maya writes black.
static void apply_tint(const json_t *statements, const char *keyword, source_channel *channel)
{
    const char *header = get_string(statements, HEADER_KEY);
    bool replaces = strstr(header, "Blender") || strstr(header, "3ds Max") || strstr(header, "SketchUp");
    if (read_values(statements, keyword, &channel->value) && !replaces && max_component(channel->value) > 0)
        channel->map_factor = channel->value;
}

void sio_apply_mtl(const importer *import, source_material *material)
{
    const json_t *statements = json_object_get(import->mtl_statements, material->name);
    source_channel *channels = material->channels;
    bool is_from_blender = strstr(get_string(statements, HEADER_KEY), "Blender");
    read_maps(statements, is_from_blender, material);
    apply_tint(statements, "kd", &channels[CHANNEL_COLOR]);
    apply_tint(statements, "ke", &channels[CHANNEL_EMISSION]);
    material->has_default_color = !json_object_get(statements, "kd");
    dvec3 value;
    if (read_values(statements, "tr", &value))
        channels[CHANNEL_OPACITY].value = splat(1 - value.x);
    read_values(statements, "d", &channels[CHANNEL_OPACITY].value);
    if (read_values(statements, "ns", &value))
        channels[CHANNEL_ROUGHNESS].value =
            splat(is_from_blender ? blender_roughness(value.x / BLENDER_EXPONENT) : phong_roughness(value.x));
    // Blender writes a metal as a mirror, with its metalness as the ambient colour.
    if (is_from_blender && read_values(statements, "illum", &value) && (value.x == 3 || value.x == 6))
        read_values(statements, "ka", &channels[CHANNEL_METALNESS].value);
    read_values(statements, "pr", &channels[CHANNEL_ROUGHNESS].value);
    read_values(statements, "pm", &channels[CHANNEL_METALNESS].value);
}
