// Finds the curves of a clip, and blends its layers.
#include "import/fbx_layers.h"

// The values of the property BlendMode.
enum {
    BLEND_ADD,
    BLEND_REPLACE,
    BLEND_MIX
};

typedef struct fbx_layer {
    const fbx_object *object;
    int mode;
    double percent;                           // Its weight at rest.
    bool composes_rotation, multiplies_scale; // Otherwise angles and scales are blended as plain numbers.
} fbx_layer;

// A curve node's components are "d|X", "d|Y" and "d|Z", or "d|" and the name of a property of one number.
static sunder_result read_curves(loader *load, const fbx_object *curve_node, double ticks_per_second,
                                 fbx_track *track)
{
    for (int i = 0; i < (track->property == FBX_NUMBER ? 1 : 3); i++) {
        char name[LABEL_BYTES];
        sio_format_label(name, "d|%s",
                         track->property == FBX_NUMBER ? track->name : (char[]){"XYZ"[i], '\0'});
        track->defaults[i] = sio_fbx_number_property(curve_node, name, NAN);
        FOR_EACH_SOURCE (link, curve_node, "AnimationCurve", NULL) {
            if (strcmp(link->property, name) != 0)
                continue;
            TRY(sio_read_fbx_curve(load, link->object, ticks_per_second));
            track->curves[i] = link->object->curve;
        }
    }
    return SUNDER_OK;
}

// Adds a track for each transform or percentage that a curve node drives.
static sunder_result add_tracks(loader *load, const fbx_object *curve_node, const fbx_layer *layer,
                                double ticks_per_second, fbx_clip *clip)
{
    static const char *const TRANSFORM_PROPERTIES[FBX_NUMBER] = {"Lcl Translation", "Lcl Rotation",
                                                                 "Lcl Scaling"};
    for (const fbx_link *link = curve_node->targets.first; link; link = link->next) {
        fbx_animated_property property = FBX_TRANSLATION;
        while (property < FBX_NUMBER && strcmp(link->property, TRANSFORM_PROPERTIES[property]) != 0)
            property++;
        bool has_percentages = sio_fbx_is(link->object, "Deformer", "BlendShapeChannel") ||
                               sio_fbx_is(link->object, "Geometry", "Mesh") || link->object == layer->object;
        if (!*link->property || (property == FBX_NUMBER && !has_percentages))
            continue;
        fbx_track *track;
        TRY(ALLOCATE_BUDGETED(load, &load->scratch, track, 1));
        *track = (fbx_track){property, link->property, .layer = layer, .target = link->object,
                             .next_of_clip = clip->tracks};
        clip->tracks = track;
        TRY(read_curves(load, curve_node, ticks_per_second, track));
    }
    return SUNDER_OK;
}

sunder_result sio_read_fbx_tracks(loader *load, const fbx_object *stack, double ticks_per_second,
                                  fbx_clip *clip)
{
    *clip = (fbx_clip){.name = stack->name};
    const fbx_object *base = sio_fbx_find_source(stack, "AnimationLayer", NULL);
    FOR_EACH_SOURCE (link, stack, "AnimationLayer", NULL) {
        const fbx_object *object = link->object;
        double mode =
            object == base ? BLEND_REPLACE : sio_fbx_number_property(object, "BlendMode", BLEND_ADD);
        if (sio_fbx_number_property(object, "Mute", 0) != 0)
            continue;
        fbx_layer *layer;
        TRY(ALLOCATE(&load->scratch, layer, 1));
        *layer = (fbx_layer){object, mode == BLEND_ADD || mode == BLEND_MIX ? (int)mode : BLEND_REPLACE,
                             sio_fbx_number_property(object, "Weight", 100),
                             sio_fbx_number_property(object, "RotationAccumulationMode", 0) == 0,
                             sio_fbx_number_property(object, "ScaleAccumulationMode", 0) == 0};
        FOR_EACH_SOURCE (curve_node, object, "AnimationCurveNode", NULL)
            TRY(add_tracks(load, curve_node->object, layer, ticks_per_second, clip));
    }
    return SUNDER_OK;
}

// This reverses the order, so an object's tracks run from the base layer up.
void sio_bind_fbx_clip(const fbx_clip *clip)
{
    for (fbx_track *track = clip->tracks; track; track = track->next_of_clip) {
        track->next_of_target = track->target->tracks;
        track->target->tracks = track;
    }
}

void sio_unbind_fbx_clip(const fbx_clip *clip)
{
    for (const fbx_track *track = clip->tracks; track; track = track->next_of_clip)
        track->target->tracks = NULL;
}

static double evaluate_component(const fbx_track *track, int i, double rest, double time)
{
    return track->curves[i]            ? sio_evaluate_fbx_curve(track->curves[i], time)
           : isnan(track->defaults[i]) ? rest
                                       : track->defaults[i];
}

static dvec3 evaluate_vector(const fbx_track *track, dvec3 rest, double time)
{
    return (dvec3){evaluate_component(track, 0, rest.x, time), evaluate_component(track, 1, rest.y, time),
                   evaluate_component(track, 2, rest.z, time)};
}

// A layer gives `kept` times the value of the layers below it, plus `added` times its own.
typedef struct blend_weights {
    double kept, added;
} blend_weights;

static blend_weights get_blend_weights(const fbx_layer *layer, double time)
{
    if (layer->mode == BLEND_REPLACE)
        return (blend_weights){0, 1};
    double percent = layer->percent;
    for (const fbx_track *track = layer->object->tracks; track; track = track->next_of_target)
        percent = strcmp(track->name, "Weight") == 0 ? evaluate_component(track, 0, percent, time) : percent;
    double weight = clamp(percent / 100, 0, 1);
    return (blend_weights){layer->mode == BLEND_ADD ? 1 : 1 - weight, weight};
}

static dvec3 blend_vectors(dvec3 below, dvec3 own, blend_weights weights)
{
    return add_scaled(scale(below, weights.kept), own, weights.added);
}

static double signed_power(double base, double exponent)
{
    return exponent > 0 ? copysign(pow(fabs(base), exponent), base) : 1;
}

static dvec3 raise_scale(dvec3 v, double exponent)
{
    return (dvec3){signed_power(v.x, exponent), signed_power(v.y, exponent), signed_power(v.z, exponent)};
}

// The rotation so far is that of `angles`, after `composed`.
static void blend_rotation(const fbx_layer *layer, blend_weights weights, dvec3 own, uint32_t order,
                           dvec3 *angles, quat *composed)
{
    if (layer->mode == BLEND_REPLACE || !layer->composes_rotation) {
        *angles = blend_vectors(*angles, own, weights);
        *composed = quat_slerp(QUAT_IDENTITY, *composed, weights.kept);
    } else if (layer->mode == BLEND_ADD) {
        *composed =
            quat_mul(*composed, quat_slerp(QUAT_IDENTITY, sio_fbx_euler_to_quat(own, order), weights.added));
    } else {
        *composed = quat_slerp(quat_mul(sio_fbx_euler_to_quat(*angles, order), *composed),
                               sio_fbx_euler_to_quat(own, order), weights.added);
        *angles = splat(0);
    }
}

fbx_pose sio_evaluate_fbx_pose(const fbx_object *model, const fbx_transform *rest, double time)
{
    fbx_pose pose = {rest->translation, rest->scale, QUAT_IDENTITY};
    dvec3 angles = rest->angles;
    for (const fbx_track *track = model->tracks; track; track = track->next_of_target) {
        blend_weights weights = get_blend_weights(track->layer, time);
        if (track->property == FBX_TRANSLATION) {
            pose.translation =
                blend_vectors(pose.translation, evaluate_vector(track, rest->translation, time), weights);
        } else if (track->property == FBX_ROTATION) {
            blend_rotation(track->layer, weights, evaluate_vector(track, rest->angles, time),
                           rest->rotation_order, &angles, &pose.rotation);
        } else if (track->property == FBX_SCALE) {
            dvec3 own = evaluate_vector(track, rest->scale, time);
            pose.scale = track->layer->multiplies_scale
                             ? mul(raise_scale(pose.scale, weights.kept), raise_scale(own, weights.added))
                             : blend_vectors(pose.scale, own, weights);
        }
    }
    pose.rotation = quat_mul(sio_fbx_euler_to_quat(angles, rest->rotation_order), pose.rotation);
    return pose;
}

double sio_evaluate_fbx_number(const fbx_object *object, const char *property, double rest, double time)
{
    double value = rest;
    for (const fbx_track *track = object->tracks; track; track = track->next_of_target) {
        blend_weights weights = get_blend_weights(track->layer, time);
        if (strcmp(track->name, property) == 0)
            value = weights.kept * value + weights.added * evaluate_component(track, 0, rest, time);
    }
    return value;
}
