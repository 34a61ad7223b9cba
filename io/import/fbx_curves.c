// Reads and evaluates animation curves, whose segments are constant, linear or cubic Bezier curves.
#include "import/fbx_curves.h"

// A key's flags describe its tangents, and the segment after it.
enum {
    KEY_CONSTANT = 0x2,
    KEY_CUBIC = 0x8,
    KEY_HOLDS_NEXT = 0x100, // A constant segment has the next key's value.
    KEY_TCB = 0x200,
    KEY_USER_TANGENTS = 0x400,
    KEY_FLAT_BESIDE_EQUAL = 0x1000,
    KEY_TIME_INDEPENDENT = 0x2000,
    KEY_NO_OVERSHOOT = 0x4000,
    KEY_WEIGHTED = 0x1000000,
    KEY_NEXT_WEIGHTED = 0x2000000
};

#define PLAIN_WEIGHT (1.0 / 3)
#define WEIGHT_UNIT 1e-4
// In seconds. Times closer than this are the same frame, and differ by rounding.
#define SAME_TIME 1e-7
#define BEZIER_BISECTIONS 32

static uint32_t to_bits(double integer)
{
    return fabs(integer) <= UINT32_MAX ? (uint32_t)(int64_t)integer : 0;
}

static double to_float(double bits)
{
    float value;
    memcpy(&value, &(uint32_t){to_bits(bits)}, sizeof value);
    return isfinite(value) ? value : 0;
}

// The slope of the line from a key to the next.
static double chord_slope(const fbx_key *key)
{
    return key[1].time > key->time ? (key[1].value - key->value) / (key[1].time - key->time) : 0;
}

// The slope of a key between two others, if the file leaves it to the reader.
static double automatic_slope(const fbx_key *key)
{
    double before = chord_slope(key - 1), after = chord_slope(key), span = key[1].time - key[-1].time;
    if (!(span > 0) || (key->flags & KEY_FLAT_BESIDE_EQUAL && before * after == 0))
        return 0;
    // Catmull-Rom's slope weights each chord by its duration. The other kind is the plain mean of the chords.
    double slope =
        key->flags & KEY_TIME_INDEPENDENT ? (key[1].value - key[-1].value) / span : (before + after) / 2;
    if (!(key->flags & KEY_NO_OVERSHOOT))
        return slope;
    double limit = fmin(fabs(before) / key->weights[BEFORE], fabs(after) / key->weights[AFTER]);
    return before * after > 0 ? clamp(slope, -limit, limit) : 0;
}

// Sets the slopes of a cubic key that has none stored. `data` is the bits of its four floats.
static void derive_slopes(const fbx_curve *curve, fbx_key *key, const double *data)
{
    bool is_first = key == curve->keys, is_last = key + 1 == curve->keys + curve->key_count;
    double before = is_first ? 0 : chord_slope(key - 1), after = is_last ? 0 : chord_slope(key);
    if (key->flags & KEY_TCB) {
        // Kochanek and Bartels, 1984.
        double tension = to_float(data[0]), continuity = to_float(data[1]), bias = to_float(data[2]),
               share = (1 - tension) / (is_first || is_last ? 1 : 2);
        before *= share * (1 + bias);
        after *= share * (1 - bias);
        key->slopes[BEFORE] = before * (1 - continuity) + after * (1 + continuity);
        key->slopes[AFTER] = before * (1 + continuity) + after * (1 - continuity);
        return;
    }
    key->slopes[BEFORE] = key->slopes[AFTER] = !is_first && !is_last           ? automatic_slope(key)
                                               : key->flags & KEY_NO_OVERSHOOT ? 0
                                                                               : before + after;
}

// `data` has the slopes after the key and before the next, and then both their weights packed in one word.
static void set_tangents(const fbx_curve *curve, fbx_key *key, const double *data)
{
    uint32_t weights = to_bits(data[2]);
    bool is_cubic = key->flags & KEY_CUBIC, has_next = key + 1 < curve->keys + curve->key_count;
    double chord = has_next && !(key->flags & KEY_CONSTANT) ? chord_slope(key) : 0;
    key->slopes[AFTER] = is_cubic ? to_float(data[0]) : chord;
    if (key->flags & KEY_WEIGHTED)
        key->weights[AFTER] = fmin((weights & 0xffff) * WEIGHT_UNIT, 1);
    if (has_next)
        key[1].slopes[BEFORE] = !is_cubic ? chord : key->flags & KEY_TCB ? 0 : to_float(data[1]);
    if (has_next && key->flags & KEY_NEXT_WEIGHTED)
        key[1].weights[BEFORE] = fmin((weights >> 16) * WEIGHT_UNIT, 1);
    if (is_cubic && (key->flags & KEY_TCB || !(key->flags & KEY_USER_TANGENTS)))
        derive_slopes(curve, key, data);
}

// Runs of keys share their flags and tangent data. Keys that have none are linear.
static sunder_result read_tangents(loader *load, const fbx_record *record, fbx_curve *curve)
{
    fbx_numbers flags, data, run_lengths;
    TRY(sio_read_fbx_array(load, record, "KeyAttrFlags", &flags));
    TRY(sio_read_fbx_float_bits(load, record, "KeyAttrDataFloat", &data));
    TRY(sio_read_fbx_array(load, record, "KeyAttrRefCount", &run_lengths));
    fbx_key *key = curve->keys, *end = key + curve->key_count;
    for (size_t run = 0; run < flags.count && run < run_lengths.count && run < data.count / 4; run++) {
        for (uint32_t left = to_bits(run_lengths.values[run]); left > 0 && key < end; left--, key++) {
            key->flags = to_bits(flags.values[run]);
            set_tangents(curve, key, data.values + 4 * run);
        }
    }
    return SUNDER_OK;
}

sunder_result sio_read_fbx_curve(loader *load, fbx_object *object, double ticks_per_second)
{
    fbx_numbers times, values;
    if (object->curve)
        return SUNDER_OK;
    TRY(sio_read_fbx_array(load, object->record, "KeyTime", &times));
    TRY(sio_read_fbx_array(load, object->record, "KeyValueFloat", &values));
    if (!times.count || times.count != values.count)
        return SUNDER_OK;
    TRY(ALLOCATE(&load->scratch, object->curve, 1));
    fbx_curve *curve = object->curve;
    TRY(ALLOCATE_BUDGETED(load, &load->scratch, curve->keys, times.count));
    for (; curve->key_count < times.count; curve->key_count++) {
        size_t i = curve->key_count;
        CHECK(load->context, isfinite(times.values[i] + values.values[i]), "an animation key is not finite");
        curve->keys[i] = (fbx_key){times.values[i] / ticks_per_second, values.values[i],
                                   .weights = {PLAIN_WEIGHT, PLAIN_WEIGHT}};
    }
    for (int side = BEFORE; side <= AFTER; side++) {
        const fbx_record *settings =
                             sio_fbx_child(object->record, side ? "Post-Extrapolation" : "Pre-Extrapolation"),
                         *mode = sio_fbx_child(settings, "Type");
        double cycles = sio_fbx_number(sio_fbx_child(settings, "Repetition"), 0, -1);
        curve->extrapolation[side].mode = mode && mode->value_count ? mode->values[0].integer : 'C';
        curve->extrapolation[side].cycles = cycles >= 0 ? cycles : INFINITY;
    }
    return read_tangents(load, object->record, curve);
}

// A cubic Bezier curve from 0 to `end`.
static double bezier(double first_control, double second_control, double end, double t)
{
    return t * (3 * (1 - t) * ((1 - t) * first_control + t * second_control) + t * t * end);
}

static double evaluate_segment(const fbx_key *key, double time)
{
    const fbx_key *next = key + 1;
    double span = next->time - key->time, share = (time - key->time) / span, rise = next->value - key->value;
    if (time - key->time < SAME_TIME)
        return key->value;
    if (key->flags & KEY_CONSTANT)
        return key->flags & KEY_HOLDS_NEXT ? next->value : key->value;
    if (!(key->flags & KEY_CUBIC))
        return key->value + share * rise;
    // Time is a Bezier curve too, and a straight one unless the tangents are weighted.
    double t = share, low = 0, high = 1;
    for (int i = 0; key->flags & (KEY_WEIGHTED | KEY_NEXT_WEIGHTED) && i < BEZIER_BISECTIONS; i++) {
        *(bezier(key->weights[AFTER], 1 - next->weights[BEFORE], 1, t) < share ? &low : &high) = t;
        t = (low + high) / 2;
    }
    return key->value + bezier(key->slopes[AFTER] * key->weights[AFTER] * span,
                               rise - next->slopes[BEFORE] * next->weights[BEFORE] * span, rise, t);
}

static double interpolate(const fbx_curve *curve, double time)
{
    size_t low = 0, high = curve->key_count;
    while (high - low > 1)
        *(curve->keys[(low + high) / 2].time <= time + SAME_TIME ? &low : &high) = (low + high) / 2;
    return high < curve->key_count ? evaluate_segment(&curve->keys[low], time) : curve->keys[low].value;
}

double sio_evaluate_fbx_curve(const fbx_curve *curve, double time)
{
    const fbx_key *first = curve->keys, *last = first + curve->key_count - 1;
    int side = time < first->time ? BEFORE : AFTER;
    const fbx_key *edge = side == AFTER ? last : first;
    double direction = side == AFTER ? 1 : -1, beyond = direction * (time - edge->time),
           period = last->time - first->time;
    int64_t mode = curve->extrapolation[side].mode;
    if (beyond < SAME_TIME)
        return interpolate(curve, time);
    if (mode == 'K')
        return edge->value + edge->slopes[!side] * (time - edge->time);
    if ((mode != 'R' && mode != 'M' && mode != 'A') || period < SAME_TIME)
        return edge->value;
    // The first cycle outside the keys is 1.
    double limit = curve->extrapolation[side].cycles,
           cycle = fmin(floor((beyond + SAME_TIME) / period) + 1, limit),
           phase = fmin(beyond - (cycle - 1) * period, period);
    if (mode == 'M' && fmod(cycle, 2) == 1)
        phase = period - phase;
    double value = interpolate(curve, edge->time + direction * (phase - period));
    return mode == 'A' ? value + direction * cycle * (last->value - first->value) : value;
}

bool sio_fbx_curve_jumps(const fbx_curve *curve, size_t key, int side)
{
    if (side == BEFORE ? key == 0 : key + 1 == curve->key_count)
        return false;
    const fbx_key *start = &curve->keys[key - (side == BEFORE)];
    return start->flags & KEY_CONSTANT && start->value != start[1].value &&
           (start->flags & KEY_HOLDS_NEXT ? AFTER : BEFORE) == side;
}
