// Extends and stores the history of a cut mesh.
#include "character/runtime/cut_history.h"

sunder_result su_record_cut(arena *memory, const sunder_skeleton *skeleton, cut_record record,
                            cut_history *history)
{
    if (history->records.count == MAX_RECORDED_CUTS)
        *history = (cut_history){0};
    if (!history->is_complete)
        return SUNDER_OK;
    TRY(record.matrices ? DUPLICATE(memory, record.matrices, skeleton->info.bone_count) : SUNDER_OK);
    return PUSH(memory, &history->records, record);
}

static void code_cut_record(codec *stream, arena *memory, const sunder_part *part, cut_record *record)
{
    const size_t bone_count = part->skeleton->info.bone_count;
    bool is_slice = record->matrices;
    su_code_bool(stream, &is_slice);
    if (!is_slice) {
        CODE_FINITE(stream, record->wound_to_model);
        su_code_bool(stream, &record->is_slash);
        return;
    }
    su_code_blade(stream, &record->blade);
    if (stream->source && stream->result == SUNDER_OK)
        stream->result = ALLOCATE(memory, record->matrices, bone_count);
    if (stream->result == SUNDER_OK)
        su_code(stream, record->matrices, sizeof(float),
                bone_count * (sizeof(sunder_matrix) / sizeof(float)));
    transform origin = translation(splat(0));
    su_expect(stream, su_check_pose(NULL, part, &origin, record->matrices) == SUNDER_OK);
}

void su_code_cut_history(codec *stream, arena *memory, const sunder_part *part, cut_history *history)
{
    uint32_t count = history->records.count;
    su_code_bool(stream, &history->is_complete);
    su_code_small(stream, &count, history->is_complete ? MAX_RECORDED_CUTS + 1 : 1);
    for (uint32_t i = 0; i < count && stream->result == SUNDER_OK; i++) {
        if (stream->source)
            stream->result = PUSH(memory, &history->records, (cut_record){0});
        if (stream->result == SUNDER_OK)
            code_cut_record(stream, memory, part, &history->records.items[i]);
    }
}
