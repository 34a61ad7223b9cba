// Indexes the objects of an FBX, and connects them.
#include "import/fbx_objects.h"

#include <strings.h>

// Text has "Class::name". Binary has the name, a zero and the class, so its string is already the name.
static const char *get_object_name(const fbx_record *record, bool is_binary)
{
    const char *name = sio_fbx_text(record, 1), *colons = strstr(name, "::");
    return colons && !is_binary ? colons + 2 : name;
}

static const fbx_record *find_template(const fbx_record *definitions, const char *type)
{
    for (const fbx_record *child = definitions ? definitions->children : NULL; child; child = child->next)
        if (strcmp(sio_fbx_text(child, 0), type) == 0)
            return sio_fbx_child(sio_fbx_child(child, "PropertyTemplate"), "Properties70");
    return NULL;
}

static sunder_result list_objects(loader *load, bool is_binary, fbx_document *document)
{
    const fbx_record *list = sio_fbx_child(&document->root, "Objects"),
                     *definitions = sio_fbx_child(&document->root, "Definitions"),
                     *settings = sio_fbx_child(&document->root, "GlobalSettings");
    size_t count = 1;
    for (const fbx_record *record = list ? list->children : NULL; record; record = record->next)
        count++;
    TRY(ALLOCATE(&load->scratch, document->objects, count));
    document->objects[document->object_count++] = (fbx_object){
        .record = &document->root, .name = "RootNode", .properties = sio_fbx_child(settings, "Properties70")};
    for (const fbx_record *record = list ? list->children : NULL; record; record = record->next)
        if (record->value_count && record->values[0].integer)
            document->objects[document->object_count++] =
                (fbx_object){record->values[0].integer,
                             record,
                             get_object_name(record, is_binary),
                             sio_fbx_child(record, "Properties70"),
                             find_template(definitions, record->name),
                             .node = SUNDER_NONE};
    return SUNDER_OK;
}

static sunder_result append_link(loader *load, fbx_links *links, fbx_object *object, const char *property)
{
    fbx_link *link;
    TRY(ALLOCATE(&load->scratch, link, 1));
    *link = (fbx_link){object, property, NULL};
    *(links->last ? &links->last->next : &links->first) = link;
    links->last = link;
    return SUNDER_OK;
}

static fbx_object *find_object(const fbx_document *document, const json_t *indices, int64_t id)
{
    const json_t *index = json_object_getn(indices, (const char *)&id, sizeof id);
    return index ? &document->objects[json_integer_value(index)] : NULL;
}

static sunder_result connect_objects(loader *load, fbx_document *document)
{
    json_t *indices = sio_adopt_json(&load->scratch, json_object());
    TRY(ALLOCATED(indices));
    for (size_t i = 0; i < document->object_count; i++)
        TRY(JSON_RESULT(json_object_setn_new_nocheck(indices, (const char *)&document->objects[i].id,
                                                     sizeof(int64_t), json_integer((json_int_t)i))));
    const fbx_record *list = sio_fbx_child(&document->root, "Connections");
    for (const fbx_record *record = list ? list->children : NULL; record; record = record->next) {
        // Connections from a property ("PO" and "PP") serve only constraints.
        if (record->value_count < 3 || sio_fbx_text(record, 0)[0] != 'O')
            continue;
        fbx_object *source = find_object(document, indices, record->values[1].integer),
                   *target = find_object(document, indices, record->values[2].integer);
        if (!source || !target)
            continue;
        TRY(append_link(load, &target->sources, source, sio_fbx_text(record, 3)));
        TRY(append_link(load, &source->targets, target, sio_fbx_text(record, 3)));
    }
    return SUNDER_OK;
}

sunder_result sio_read_fbx_document(loader *load, bytes file, fbx_document *document)
{
    *document = (fbx_document){0};
    TRY(sio_parse_fbx(load, file, &document->root));
    const fbx_record *creator =
        sio_fbx_child(sio_fbx_child(&document->root, "FBXHeaderExtension"), "Creator");
    document->is_from_blender = strstr(sio_fbx_text(creator, 0), "Blender");
    TRY(list_objects(load, is_binary_fbx(file), document));
    return connect_objects(load, document);
}

bool sio_fbx_is(const fbx_object *object, const char *type, const char *subtype)
{
    return strcmp(object->record->name, type) == 0 &&
           (!subtype || strcmp(sio_fbx_text(object->record, 2), subtype) == 0);
}

const fbx_link *sio_fbx_find_link(const fbx_link *link, const char *type, const char *subtype)
{
    while (link && !sio_fbx_is(link->object, type, subtype))
        link = link->next;
    return link;
}

fbx_object *sio_fbx_find_source(const fbx_object *object, const char *type, const char *subtype)
{
    const fbx_link *link = sio_fbx_find_link(object ? object->sources.first : NULL, type, subtype);
    return link ? link->object : NULL;
}

static const fbx_record *find_property(const fbx_record *list, const char *name)
{
    const fbx_record *property = list ? list->children : NULL;
    while (property && strcasecmp(sio_fbx_text(property, 0), name) != 0)
        property = property->next;
    return property;
}

const fbx_record *sio_fbx_property(const fbx_object *object, const char *name)
{
    const fbx_record *property = find_property(object->properties, name);
    return property ? property : find_property(object->defaults, name);
}

double sio_fbx_number_property(const fbx_object *object, const char *name, double fallback)
{
    return sio_fbx_number(sio_fbx_property(object, name), FBX_PROPERTY_VALUE, fallback);
}

dvec3 sio_fbx_vector_property(const fbx_object *object, const char *name, dvec3 fallback)
{
    const fbx_record *property = sio_fbx_property(object, name);
    if (!property || property->value_count <= FBX_PROPERTY_VALUE)
        return fallback;
    double x = property->values[FBX_PROPERTY_VALUE].number;
    return (dvec3){x, sio_fbx_number(property, FBX_PROPERTY_VALUE + 1, x),
                   sio_fbx_number(property, FBX_PROPERTY_VALUE + 2, x)};
}
