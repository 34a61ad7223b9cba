// Refuses files that are cut off or miscounted, and rewrites what Assimp would misread.
#include "import/fbx_records.h"
#include "import/import.h"

#include <ctype.h>
#include <strings.h>

enum {
    STL_HEADER = 84,
    STL_TRIANGLE = 50,
    MAX_PLY_ELEMENTS = 16,
    MAX_PLY_PROPERTIES = 128
};

static size_t count_words(const char *line)
{
    size_t count = 0;
    for (line += strspn(line, " \t"); *line && *line != '\n' && *line != '#'; line += strspn(line, " \t")) {
        line += strcspn(line, " \t\n");
        count++;
    }
    return count;
}

static const char *find_last_line(bytes text)
{
    size_t start = text.size ? text.size - 1 : 0;
    while (start > 0 && text.data[start - 1] != '\n')
        start--;
    return (const char *)text.data + start;
}

// Blanks a trailing comment, which Assimp reads as a corner. Refuses "1.#QNAN", which Assimp reads as 1.
static sunder_result strip_obj_comment(loader *load, char *line)
{
    size_t size = strcspn(line, "\n"), hash = strcspn(line, "#\n");
    if (hash == size || !strchr("vflp", line[0]) || !isblank((unsigned char)line[1]))
        return SUNDER_OK;
    CHECK(load->context, line[hash - 1] != '.' || !isupper((unsigned char)line[hash + 1]),
          "a position is not finite: %.*s", (int)(size < 80 ? size : 80), line);
    memset(line + hash, ' ', size - hash);
    return SUNDER_OK;
}

// Whether a UTF-8 or UTF-16 text ends with a line break, so that its last line is whole.
static bool ends_in_line_break(bytes file)
{
    while (file.size && strchr(" \t\x1a", file.data[file.size - 1]))
        file.size--;
    return file.size && strchr("\r\n", file.data[file.size - 1]);
}

// Whether a vertex or a face lacks its end. Some exporters end every corner with slashes, as in "1//".
static bool is_obj_line_short(const char *line)
{
    if (!strchr("vf", line[0]) || !isspace((unsigned char)line[1]))
        return false;
    if (count_words(line) < 4)
        return true;
    const char *first = line + 1 + strspn(line + 1, " \t");
    return line[strcspn(line, "\n") - 1] == '/' && first[strcspn(first, " \t") - 1] != '/';
}

// OBJ has no counts, so truncation shows only in the last line.
// Puts a 0 before each number of a vertex that begins with its point, since Assimp would drop that vertex.
static sunder_result complete_obj_fractions(loader *load, bytes *file)
{
    const char *text = (const char *)file->data;
    char *copy;
    size_t size = 0;
    if (!strstr(text, " .") && !strstr(text, "\t."))
        return SUNDER_OK;
    TRY(ALLOCATE(&load->scratch, copy, file->size + file->size / 2 + 1));
    for (const char *line = text, *at = text; *at; at++) {
        if (*line == 'v' && *at == '.' && isblank((unsigned char)at[-1]))
            copy[size++] = '0';
        copy[size++] = *at;
        line = *at == '\n' ? at + 1 : line;
    }
    *file = (bytes){(const uint8_t *)copy, size};
    return SUNDER_OK;
}

static sunder_result validate_obj(loader *load, bytes *file)
{
    bool is_last_line_whole = ends_in_line_break(*file), has_elements = false, has_vertices = false;
    TRY(sio_trim_lines(&load->scratch, file));
    for (const char *line = (const char *)file->data; *line; line = next_line(line)) {
        TRY(strip_obj_comment(load, (char *)line));
        has_elements = has_elements || (strchr("flp", line[0]) && isblank((unsigned char)line[1]));
        has_vertices = has_vertices || (line[0] == 'v' && isblank((unsigned char)line[1]));
    }
    CHECK(load->context, is_last_line_whole || !file->size || !is_obj_line_short(find_last_line(*file)),
          "the file is cut off in its last line");
    for (const char *line = (const char *)file->data; *line; line = next_line(line))
        if (line[0] == 'f' && isblank((unsigned char)line[1]) && count_words(line) < 4 &&
            line[strcspn(line, "\n") - 1] != '\\')
            *(char *)line = '#'; // Assimp refuses a face that has collapsed to a line or a point.
    CHECK(load->context, has_elements, "it has no faces%s",
          has_vertices ? "" : "; it may not be an OBJ file");
    return complete_obj_fractions(load, file);
}

static bool looks_like_text(bytes file)
{
    return has_utf16_bom(file) || !memchr(file.data, 0, file.size < 512 ? file.size : 512);
}

// Zeroes a facet's normal. Normals are unused, and Assimp refuses how some exporters write degenerate ones.
static void clear_stl_normal(char *line)
{
    if (strncmp(line, "facet", 5) != 0 || count_words(line) != 5)
        return;
    static const char PLAIN[] = "facet normal 0 0 0";
    size_t size = strcspn(line, "\n");
    if (size >= sizeof PLAIN - 1)
        memcpy(memset(line, ' ', size), PLAIN, sizeof PLAIN - 1);
}

// Some exporters pad a file to a whole block.
static bool is_only_padding(bytes rest)
{
    for (size_t i = 1; i < rest.size; i++)
        if (rest.data[i] != rest.data[0] && !isspace(rest.data[i]))
            return false;
    return true;
}

// Whether a binary STL has whole triangles after its first `counted` bytes.
static bool holds_more_triangles(bytes file, size_t counted)
{
    bytes rest = {file.data + counted, file.size - counted};
    return rest.size % STL_TRIANGLE == 0 && !is_only_padding(rest);
}

static sunder_result validate_stl(loader *load, bytes *file)
{
    uint64_t stated = file->size >= STL_HEADER
                          ? STL_HEADER + (uint64_t)read_u32(file->data + 80) * STL_TRIANGLE
                          : UINT64_MAX;
    if (stated == file->size || !looks_like_text(*file)) {
        CHECK(load->context, stated <= file->size,
              "the file is cut off: its %zu bytes are too few for the triangles that it counts", file->size);
        CHECK(load->context, !holds_more_triangles(*file, (size_t)stated),
              "it holds more triangles than the %u that its header counts", read_u32(file->data + 80));
        file->size = (size_t)stated;
        return SUNDER_OK;
    }
    TRY(sio_trim_lines(&load->scratch, file));
    for (uint8_t *cursor = (uint8_t *)file->data; *cursor;) {
        // Keywords may be capitals, but a solid's name keeps its case.
        size_t size = strcspn((char *)cursor, strncasecmp((char *)cursor, "solid", 5) == 0 ? " \n" : "\n");
        for (size_t i = 0; i < size; i++)
            cursor[i] = (uint8_t)tolower(cursor[i]);
        clear_stl_normal((char *)cursor);
        cursor = (uint8_t *)next_line((char *)cursor);
    }
    CHECK(load->context, starts_with(*file, "solid"), "it is cut off, or not an STL file");
    CHECK(load->context,
          strncmp(find_last_line(*file), "end", 3) == 0 && strstr(find_last_line(*file), "solid"),
          "the file is cut off: it does not end with \"endsolid\"");
    return SUNDER_OK;
}

typedef struct ply_property {
    uint8_t count_size, size; // In bytes. `count_size` is 0 unless the property is a list.
    bool is_corners;
} ply_property;

typedef struct ply_element {
    unsigned long long count;
    size_t property_count;
    ply_property properties[MAX_PLY_PROPERTIES];
} ply_element;

typedef struct ply_header {
    ply_element elements[MAX_PLY_ELEMENTS];
    size_t element_count;
    unsigned long long vertex_count;
    bool ascii, big_endian, has_faces, has_strips;
} ply_header;

static uint8_t ply_type_size(const char *type)
{
    return strstr(type, "char") || strstr(type, "8")      ? 1
           : strstr(type, "short") || strstr(type, "16")  ? 2
           : strstr(type, "double") || strstr(type, "64") ? 8
                                                          : 4;
}

// Returns false if the header has too many elements or properties.
static bool parse_ply_header_line(ply_header *header, const char *line)
{
    char copy[128], words[4][32] = {{0}};
    snprintf(copy, sizeof copy, "%.*s", (int)strcspn(line, "\n"), line);
    if (sscanf(copy, "%31s %31s %31s %31s", words[0], words[1], words[2], words[3]) < 1)
        return true;
    if (strcmp(words[0], "format") == 0) {
        header->ascii = strcmp(words[1], "ascii") == 0;
        header->big_endian = strstr(words[1], "big");
    } else if (strcmp(words[0], "element") == 0) {
        if (header->element_count == MAX_PLY_ELEMENTS)
            return false;
        unsigned long long count = header->elements[header->element_count++].count =
            strtoull(words[2], NULL, 10);
        header->vertex_count = strcmp(words[1], "vertex") == 0 ? count : header->vertex_count;
        header->has_faces |= count && strcmp(words[1], "face") == 0;
        header->has_strips |= count && strcmp(words[1], "tristrips") == 0;
    } else if (strcmp(words[0], "property") == 0) {
        ply_element *element = &header->elements[header->element_count ? header->element_count - 1 : 0];
        bool list = strcmp(words[1], "list") == 0;
        if (!header->element_count || element->property_count == MAX_PLY_PROPERTIES)
            return false;
        element->properties[element->property_count].count_size = list ? ply_type_size(words[2]) : 0;
        element->properties[element->property_count].is_corners = list && strstr(copy, "vertex_ind");
        element->properties[element->property_count++].size = ply_type_size(words[list ? 3 : 1]);
    }
    return true;
}

// Steps over one value, and reads it as an integer in case it is a list's count. False if the file ends.
static bool skip_ply_value(const ply_header *header, bytes *rest, size_t size, uint64_t *value)
{
    const char *text = (const char *)rest->data;
    *value = 0;
    if (header->ascii) {
        size_t start = strspn(text, " \t\n");
        size = start + strcspn(text + start, " \t\n");
        if (size == start)
            return false;
        *value = strtoull(text + start, NULL, 10);
    } else {
        if (size > rest->size)
            return false;
        for (size_t i = 0; i < size; i++)
            *value = *value << 8 | rest->data[header->big_endian ? i : size - 1 - i];
    }
    *rest = (bytes){rest->data + size, rest->size - size};
    return true;
}

// The faces of a PLY, as far as they show whether its last number is whole.
typedef struct ply_faces {
    uint64_t first, previous, last; // Corners of the latest face.
    const struct ply_faces *wanted; // If set, the edges at this face's last corner are counted.
    size_t edge_count;
} ply_faces;

static void count_wanted_edge(ply_faces *faces, uint64_t a, uint64_t b)
{
    const ply_faces *wanted = faces->wanted;
    uint64_t other = wanted && a == wanted->last ? b : a;
    faces->edge_count += wanted && (a == wanted->last || b == wanted->last) &&
                         (other == wanted->previous || other == wanted->first);
}

// Steps over a property's value, or its list of them. Returns false if the file ends first.
static bool skip_ply_property(const ply_header *header, const ply_property *property, bytes *rest,
                              ply_faces *faces)
{
    uint64_t count = 1, value;
    if (property->count_size && !skip_ply_value(header, rest, property->count_size, &count))
        return false;
    for (uint64_t i = 0; i < count; i++) {
        if (!skip_ply_value(header, rest, property->size, &value))
            return false;
        if (!property->is_corners)
            continue;
        faces->first = i ? faces->first : value;
        faces->previous = faces->last;
        faces->last = value;
        if (i)
            count_wanted_edge(faces, faces->previous, value);
        if (i + 1 == count)
            count_wanted_edge(faces, value, faces->first);
    }
    return true;
}

// Steps over all the data that the header declares. Returns false if the file ends first.
static bool skip_ply_elements(const ply_header *header, bytes *rest, ply_faces *faces)
{
    for (const ply_element *element = header->elements; element < header->elements + header->element_count;
         element++) {
        if (element->property_count && element->count > rest->size)
            return false;
        for (uint64_t i = 0; i < element->count * element->property_count; i++)
            if (!skip_ply_property(header, &element->properties[i % element->property_count], rest, faces))
                return false;
    }
    return true;
}

// Whether the corner that ends a text PLY seems to have lost digits: with more it could be another vertex,
// and as it is, it shares neither of its edges with another face. `body` follows the header.
static bool lacks_digits(const ply_header *header, bytes body, const ply_faces *faces)
{
    const ply_element *last = header->elements + header->element_count - 1;
    while (!last->count)
        last--;
    if (!last->property_count || !last->properties[last->property_count - 1].is_corners || !faces->last ||
        faces->last > (header->vertex_count - 1) / 10)
        return false;
    ply_faces search = {.wanted = faces};
    skip_ply_elements(header, &body, &search);
    return search.edge_count <= 2;
}

// Assimp skips a line feed after the header even if it is binary data, so this ends the header with CR LF.
static sunder_result protect_leading_line_feed(loader *load, bytes *file, size_t start)
{
    uint8_t *copy;
    if (start == file->size || file->data[start] != '\n' || file->data[start - 2] == '\r')
        return SUNDER_OK;
    TRY(ALLOCATE(&load->scratch, copy, file->size + 2));
    memcpy(copy, file->data, start - 1);
    copy[start - 1] = '\r';
    memcpy(copy + start, file->data + start - 1, file->size - start + 1);
    *file = (bytes){copy, file->size + 1};
    return SUNDER_OK;
}

// Whether a UTF-8 or UTF-16 file ends inside a number, with no line break after it.
static bool ends_in_digit(bytes file)
{
    uint8_t last = file.data[file.size - (file.size > 1 && !file.data[file.size - 1] ? 2 : 1)];
    return isdigit(last) || last == '.' || last == '-';
}

static sunder_result validate_ply(loader *load, bytes *file, bool *only_points)
{
    bool is_text = !strstr((const char *)file->data, "format binary"),
         ends_in_number = is_text && ends_in_digit(*file);
    if (is_text)
        TRY(sio_trim_lines(&load->scratch, file));
    CHECK(load->context, strncasecmp((const char *)file->data, "ply", 3) == 0,
          "it is cut off, or not a PLY file");
    ply_header header = {0};
    const char *line = (const char *)file->data;
    for (; strncmp(line, "end_header", 10) != 0; line = next_line(line)) {
        CHECK(load->context, *line, "the file is cut off inside its PLY header");
        CHECK(load->context, parse_ply_header_line(&header, line),
              "its PLY header has too many elements or properties");
    }
    size_t start = (size_t)(next_line(line) - (const char *)file->data);
    bytes body = {file->data + start, file->size - start}, rest = body;
    ply_faces faces = {0};
    CHECK(load->context, skip_ply_elements(&header, &rest, &faces),
          "the file is cut off: it holds less than its header counts");
    CHECK(load->context,
          header.ascii ? !isdigit(rest.data[strspn((const char *)rest.data, " \t\n")])
                       : is_only_padding(rest),
          "it holds more than its header counts");
    CHECK(load->context, !ends_in_number || !header.has_faces || !lacks_digits(&header, body, &faces),
          "the file may be cut off inside its last number; if it is whole, end it with a line break");
    CHECK(load->context, !header.has_strips, "it holds triangle strips; save it again with plain faces");
    *only_points = !header.has_faces;
    return protect_leading_line_feed(load, file, start);
}

static sunder_result validate_fbx(loader *load, bytes *file)
{
    TRY(is_binary_fbx(*file) ? SUNDER_OK : sio_trim_lines(&load->scratch, file));
    return sio_parse_fbx(load, *file, &(fbx_record){0});
}

sunder_result sio_validate_import(loader *load, bytes *file, bool *only_points)
{
    return sio_has_extension(load->path, ".obj")   ? validate_obj(load, file)
           : sio_has_extension(load->path, ".stl") ? validate_stl(load, file)
           : sio_has_extension(load->path, ".ply") ? validate_ply(load, file, only_points)
                                                   : validate_fbx(load, file);
}
