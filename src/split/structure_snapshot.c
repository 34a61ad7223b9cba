// Saves and loads a structure; docs/blobs.md gives the layout.
#include "split/structure_snapshot.h"

#include "fracture/breakable.h"
#include "split/split_job.h"

// Version 3 adds the splits' pieces.
static const blob_format STRUCTURE_SNAPSHOT = {{'S', 'T', 'R', 'C'}, 3, "structure snapshot"};

sunder_result su_code_split_pieces(codec *stream, sunder_context *context, split_record *split)
{
    TRY(stream->result);
    if (stream->source) {
        TRY(su_new_shared_breakable(context, &split->shared_pieces));
        TRY(CREATE(context, split->shared_pieces->breakable));
        split->info.pieces = split->shared_pieces->breakable;
    }
    su_code_packed_breakable(stream, (sunder_breakable *)split->info.pieces);
    su_expect(stream, split->info.pieces && split->info.pieces->chunks.count == split->info.chunk_count);
    return stream->result;
}

static sunder_result code_all_pieces(codec *stream, sunder_context *context,
                                     const sunder_structure *structure)
{
    for (uint32_t i = 0; i < split_count(structure); i++) {
        split_record *split = &structure->grown->splits.items[i];
        uint32_t has_pieces = split->info.pieces != NULL;
        su_code_small(stream, &has_pieces, 2);
        TRY(has_pieces ? su_code_split_pieces(stream, context, split) : stream->result);
    }
    return SUNDER_OK;
}

static void write_structure_snapshot(codec *stream, void *structure)
{
    su_write_structure(stream, structure);
    code_all_pieces(stream, NULL, structure);
}

void su_nest_structure(codec *stream, const sunder_structure *structure)
{
    su_nest_blob(stream, &STRUCTURE_SNAPSHOT, write_structure_snapshot, structure);
}

size_t sunder_structure_snapshot_size(const sunder_structure *structure)
{
    return su_blob_size(&STRUCTURE_SNAPSHOT, write_structure_snapshot, structure);
}

sunder_result sunder_structure_save(sunder_context *context, const sunder_structure *structure,
                                    void *snapshot, size_t capacity)
{
    return su_save_blob(context, &STRUCTURE_SNAPSHOT, write_structure_snapshot, structure, snapshot,
                        capacity);
}

sunder_result su_load_structure(sunder_context *context, const sunder_bond_graph *graph, const void *snapshot,
                                size_t size, bool adapts, sunder_structure **structure)
{
    codec stream;
    sunder_structure *created = NULL;
    TRY(su_begin_reading(context, &STRUCTURE_SNAPSHOT, snapshot, size, NULL, &stream));
    sunder_result result = su_read_structure(context, &stream, graph, adapts, &created);
    if (result == SUNDER_OK && stream.version > 2)
        result = code_all_pieces(&stream, context, created);
    if (result == SUNDER_OK || (created && stream.result != SUNDER_OK))
        result = su_end_reading(context, &STRUCTURE_SNAPSHOT, &stream);
    return su_return_structure(context, result, created, structure);
}

sunder_result sunder_structure_load(sunder_context *context, const sunder_bond_graph *graph,
                                    const void *snapshot, size_t size, sunder_structure **structure)
{
    REQUIRE_ARGUMENTS(context, context && graph && snapshot && structure);
    return su_load_structure(context, graph, snapshot, size, false, structure);
}
