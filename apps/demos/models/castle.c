// The stone parts of a castle, laid in courses (horizontal rows) of blocks.
#include "demos/models/castle.h"

#include "demos/models/layout.h"
#include "demos/models/masonry.h"

#define STONE_LENGTH 0.8
#define THICKNESS 0.7
#define OVERHANG 0.3 // How far a parapet stands out.
#define RAMPART_COURSES 10
#define GATEHOUSE_COURSES 14
#define TOWER_STONES 16

// The mortar's strength, in pascals. It is weak, so that a falling tower cracks on its way down.
#define MORTAR_TENSION 1.6e5f
#define MORTAR_SHEAR 5e5f

// A straight wall. `from` and `to` are along X, or along Z if `is_along_z`. `back` and `front` are across it.
typedef struct wall_segment {
    block_list *blocks;
    double from, to, back, front;
    bool is_along_z;
} wall_segment;

static void add_stone(const wall_segment *wall, double from, double to, int course, bool is_snowy)
{
    uint32_t index = wall->blocks->count;
    double y = course * COURSE_HEIGHT;
    // The lowest courses are damp.
    float tone = (0.72f + 0.5f * hash01(index, 4)) * (float)(0.62 + 0.38 * smoothstep(0, 7, course)),
          warmth = hash01(index, 5);
    sunder_box bounds = wall->is_along_z
                            ? (sunder_box){{wall->back, y, from}, {wall->front, y + COURSE_HEIGHT, to}}
                            : (sunder_box){{from, y, wall->back}, {to, y + COURSE_HEIGHT, wall->front}};
    APPEND(*wall->blocks, (masonry_block){bounds,
                                          {(0.21f + 0.07f * warmth) * tone, (0.195f + 0.03f * warmth) * tone,
                                           0.18f * tone, 1},
                                          0,
                                          is_snowy});
}

// Lays one row in running bond, around an opening that reaches `gap` each way from the middle.
static void lay_course(const wall_segment *wall, int course, double gap, bool is_snowy)
{
    double middle = (wall->from + wall->to) / 2;
    for (int side = 0; side <= (gap > 0); side++) {
        double from = side ? middle + gap : wall->from, to = gap > 0 && !side ? middle - gap : wall->to;
        int count = (int)fmax(round((to - from) / STONE_LENGTH), 1);
        double length = (to - from) / count, start = from - length / 2 * (course % 2);
        for (int i = 0; i < count + course % 2; i++)
            add_stone(wall, fmax(start + i * length, from), fmin(start + (i + 1) * length, to), course,
                      is_snowy);
    }
}

static void lay_battlements(wall_segment wall, int course)
{
    int count = 2 * (int)((wall.to - wall.from) / STONE_LENGTH / 2) + 1;
    double length = (wall.to - wall.from) / count;
    for (int i = 0; i < count; i++)
        for (int rise = 0, top = i % 2 ? 0 : 2; rise <= top; rise++)
            add_stone(&wall, wall.from + i * length, wall.from + (i + 1) * length, course + rise,
                      rise == top);
}

// Lays one row of four walls, whose corners interlock.
static void lay_square_course(block_list *blocks, double width, double depth, int course, double gap)
{
    double inset = course % 2 * THICKNESS, x = width / 2, z = depth / 2;
    for (int side = 0; side < 2; side++) {
        double front = side ? z : THICKNESS - z, right = side ? x : THICKNESS - x;
        lay_course(&(wall_segment){blocks, inset - x, x - inset, front - THICKNESS, front, false}, course,
                   gap, false);
        lay_course(&(wall_segment){blocks, THICKNESS - inset - z, z + inset - THICKNESS, right - THICKNESS,
                                   right, true},
                   course, width == depth ? gap : 0, false);
    }
}

// Creates a breakable of the blocks, and frees them.
static sunder_result create_stonework(sunder_context *context, block_list *blocks, double ring_length,
                                      sunder_breakable **breakable)
{
    sunder_material stone = sunder_material_default();
    sunder_material_preset(context, "stone", &stone);
    stone.tensile_strength = MORTAR_TENSION;
    stone.shear_strength = MORTAR_SHEAR;
    masonry_style style = {&stone, 1, .bevel = 0.028f, .mortar = {0.15f, 0.135f, 0.12f, 1}, ring_length};
    return create_masonry(context, blocks, &style, breakable);
}

sunder_result create_rampart(sunder_context *context, double length, sunder_breakable **breakable)
{
    block_list blocks = {0};
    wall_segment wall = {&blocks, -length / 2, length / 2, -THICKNESS / 2, THICKNESS / 2, false};
    for (int course = 0; course < RAMPART_COURSES - 1; course++)
        lay_course(&wall, course, 0, false);
    wall.front += OVERHANG / 2;
    lay_battlements(wall, RAMPART_COURSES - 1);
    return create_stonework(context, &blocks, 0, breakable);
}

sunder_result create_tower(sunder_context *context, int courses, sunder_breakable **breakable)
{
    block_list blocks = {0};
    const double ring_length = 2 * PI * (TOWER_RADIUS - THICKNESS / 2), length = ring_length / TOWER_STONES;
    for (int course = 0; course < courses; course++) {
        int below_top = courses - 1 - course;
        bool is_band = course == 2 || course == RAMPART_COURSES + 3;
        double overhang = below_top < 5 ? OVERHANG : below_top == 5 || is_band ? OVERHANG / 2 : 0;
        wall_segment ring = {&blocks, .back = TOWER_RADIUS - THICKNESS, .front = TOWER_RADIUS + overhang};
        for (int i = 0; i < TOWER_STONES; i++) {
            bool is_window = (below_top == 1 || below_top == 2) && i % 2;
            bool is_loophole =
                course > 6 && below_top > 6 && course % 8 < 3 && i % 4 == 3 - course / 8 % 2 * 2;
            // The stones beside an opening lie one above another.
            bool is_staggered = course % 2 && below_top != 1 && below_top != 2;
            double from = (i + (is_staggered ? 0.5 : 0)) * length;
            if (!is_window)
                add_stone(&ring, from + (is_loophole ? length * (is_staggered ? 0 : 0.5) : 0),
                          from + length * (is_loophole && is_staggered ? 0.5 : 1), course, false);
        }
    }
    return create_stonework(context, &blocks, ring_length, breakable);
}

// Returns half the width of a round arch at a course's middle. The curve starts at height `springing`.
static double arch_gap(double radius, double springing, int course)
{
    double rise = fmax((course + 0.5) * COURSE_HEIGHT - springing, 0);
    return sqrt(fmax(radius * radius - rise * rise, 0));
}

sunder_result create_gatehouse(sunder_context *context, sunder_breakable **breakable)
{
    block_list blocks = {0};
    const double x = GATEHOUSE_WIDTH / 2, z = 1.6;
    for (int course = 0; course < GATEHOUSE_COURSES; course++)
        lay_square_course(&blocks, 2 * x, 2 * z, course,
                          course == 10 || course == 11 ? 0.25 : arch_gap(GATE_WIDTH / 2, 2.4, course));
    for (int side = -1; side <= 1; side += 2) {
        double middle = side * (z - (THICKNESS - OVERHANG) / 2), half = (THICKNESS + OVERHANG) / 2;
        lay_battlements(
            (wall_segment){&blocks, -x - OVERHANG, x + OVERHANG, middle - half, middle + half, false},
            GATEHOUSE_COURSES);
        middle = side * (x - (THICKNESS - OVERHANG) / 2);
        lay_course(&(wall_segment){&blocks, THICKNESS - z, z - THICKNESS, middle - half, middle + half, true},
                   GATEHOUSE_COURSES, 0, true);
    }
    return create_stonework(context, &blocks, 0, breakable);
}

sunder_result create_hall(sunder_context *context, double width, int courses, sunder_breakable **breakable)
{
    block_list blocks = {0};
    // Half the width of the windows, by course from the top of each storey.
    static const double WINDOW_GAPS[7] = {0, 0, 0.3, 0.5, 0.5, 0, 0};
    for (int course = 0; course < courses; course++)
        lay_square_course(&blocks, width, width, course, WINDOW_GAPS[(courses - 1 - course) % 7]);
    return create_stonework(context, &blocks, 0, breakable);
}

sunder_result create_bridge(sunder_context *context, sunder_breakable **breakable)
{
    block_list blocks = {0};
    const int deck = (int)(BRIDGE_HEIGHT / COURSE_HEIGHT) - 1, lanes = 5;
    for (int lane = 0; lane < lanes; lane++) {
        double left = 0.9 * (lane - lanes / 2.0);
        wall_segment wall = {&blocks, -BRIDGE_LENGTH / 2, BRIDGE_LENGTH / 2, left, left + 0.9, true};
        bool is_edge = lane == 0 || lane == lanes - 1;
        for (int course = 0; course <= deck; course++)
            lay_course(&wall, course, course == deck ? 0 : arch_gap(1.9, 0, course),
                       course == deck && !is_edge);
        *(lane ? &wall.back : &wall.front) += lane ? 0.45 : -0.45;
        if (is_edge)
            lay_course(&wall, deck + 1, 0, true);
    }
    return create_stonework(context, &blocks, 0, breakable);
}
