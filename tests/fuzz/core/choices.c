// Turns the bytes of a fuzzer's input into numbers, vectors and options.
#include "choices.h"

#include "base/random.h"

// The ranges of a byte that choose unusual and extreme values.
enum {
    FIRST_UNUSUAL = 192,
    FIRST_EXTREME = 250
};

static const uint8_t *next_byte, *end;

void begin_choices(const uint8_t *data, size_t size)
{
    next_byte = data;
    end = data + size;
}

void begin_seeded_choices(uint64_t seed)
{
    static uint8_t noise[1024];
    random_stream rng = {seed};
    for (size_t i = 0; i < sizeof noise; i++)
        noise[i] = (uint8_t)(random_bits(&rng) % FIRST_EXTREME);
    begin_choices(noise, sizeof noise);
}

bool choices_left(void)
{
    return next_byte < end;
}

void write_noise_seeds(uint32_t count, size_t longest)
{
    random_stream rng = {1};
    uint8_t noise[4096];
    FUZZ_ASSERT(longest <= sizeof noise);
    for (uint32_t seed = 1; seed <= count; seed++) {
        for (size_t i = 0; i < longest; i++)
            noise[i] = (uint8_t)random_bits(&rng);
        write_seed(noise, longest * seed / count);
    }
}

uint32_t choose(uint32_t count)
{
    return next_byte < end && count ? *next_byte++ % count : 0;
}

double extreme_number(uint32_t which)
{
    static const double SIZES[] = {0,     DBL_TRUE_MIN, 1e-300, 1e-150, 1e-44,   1e-38, 1e-30,    1e-20,
                                   1e-12, 1e-9,         1e-6,   1e-4,   1e-2,    100,   1e3,      1e4,
                                   1e6,   1e9,          0x1p31, 0x1p32, 1e12,    1e15,  1e19,     1e25,
                                   9e29,  3e38,         1e150,  1e300,  DBL_MAX, 1,     INFINITY, NAN};
    return (which / COUNT_OF(SIZES) % 4 == 3 ? -1 : 1) * SIZES[which % COUNT_OF(SIZES)];
}

static double choose_between(double low, double high)
{
    uint32_t code = choose(256);
    if (code < FIRST_UNUSUAL)
        return low + (high - low) * ((code + 8) % 17) / 16;
    if (code < FIRST_EXTREME)
        return low +
               (high - low) * (code - FIRST_UNUSUAL + choose(256) / 256.0) / (FIRST_EXTREME - FIRST_UNUSUAL);
    if (code < 254)
        return extreme_number(choose(256));
    double fraction = choose(256) / 251.0;
    return fraction * extreme_number(choose(256));
}

double choose_number(double usual)
{
    return choose_between(-usual, usual);
}

dvec3 choose_point(double usual)
{
    double x = choose_number(usual), y = choose_number(usual);
    return (dvec3){x, y, choose_number(usual)};
}

quat choose_rotation(void)
{
    if (!varies())
        return QUAT_IDENTITY;
    dvec3 axis = choose_point(1);
    double w = choose_number(1);
    return choose(32) < 31 ? unit_quat(axis, w)
                           : (quat){(float)axis.x, (float)axis.y, (float)axis.z, (float)w};
}

transform choose_transform(double usual)
{
    transform result = translation(choose_point(usual));
    result.rotation = choose_rotation();
    VARY(result.scale, 2);
    return result;
}

sunder_blade choose_blade(void)
{
    sunder_blade blade = sunder_blade_default();
    blade.point = add(choose_point(0.5), unit_axis(1));
    blade.normal = add(choose_point(2), unit_axis(1));
    VARY(blade.radius, 2);
    VARY(blade.sweep, 2);
    VARY(blade.parting_speed, 10);
    return blade;
}

void finish_job(sunder_job *job)
{
    for (uint32_t steps = job ? choose(4) : 0; steps--;)
        succeeds(sunder_job_step(fuzz_context, job, NULL));
    for (uint32_t times = job ? (1 + choose(7)) % 3 : 0; times--;)
        succeeds(sunder_job_apply(fuzz_context, job, NULL));
    sunder_job_destroy(job);
}

uint32_t choose_index(uint32_t usual)
{
    static const uint32_t LARGE[] = {NONE, NONE - 1, 1u << 31, (1u << 31) - 1, 1u << 30, 1u << 24};
    uint32_t code = choose(256);
    return code < FIRST_EXTREME ? code % max_u32(usual, 1) : code < 253 ? usual : CHOOSE_FROM(LARGE);
}

bool seldom_varies(void)
{
    return varies() ? varies() : false;
}

bool varies(void)
{
    return choose(256) >= FIRST_UNUSUAL;
}

void vary_float(float *field, double usual)
{
    if (varies())
        *field = (float)choose_between(0, usual);
}

void vary_double(double *field, double usual)
{
    if (varies())
        *field = choose_between(0, usual);
}

void vary_index(uint32_t *field, uint32_t usual)
{
    if (varies())
        *field = choose_index(usual);
}

void vary_vector(sunder_vec3 *field, double usual)
{
    if (varies())
        *field = to_vec3(choose_point(usual));
}

void vary_point(dvec3 *field, double usual)
{
    if (varies())
        *field = choose_point(usual);
}
