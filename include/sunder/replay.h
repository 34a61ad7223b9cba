/// Logs for replays and multiplayer, and snapshots of whole worlds.
///
/// A log has each destruction command as it came out: the bonds that broke, the seeds of splits, levels and
/// cuts. So a world that follows it breaks alike on any backend, while its debris falls by its own physics.
/// Both worlds must add the same instances in the same order, and the same characters by their keys.
#ifndef SUNDER_REPLAY_H
#define SUNDER_REPLAY_H

#include "world.h"

/// Of what is broken, split, cut, wounded and removed; not of motion, snow or the wear on bonds. After a
/// step, it is the same in a world that has followed the log that far. It reads every chunk and bond.
SUNDER_API uint64_t sunder_world_hash(const sunder_world *world);

/// The bytes that sunder_world_take_log() would write, or 0 if nothing has happened since it last did.
SUNDER_API size_t sunder_world_log_size(const sunder_world *world);

/// Writes what has happened since the last call, as one packet, and forgets it. Packets laid end to end are
/// a replay. Fails if `capacity` is too small, or unless the world's `log` is SUNDER_LOG_WRITE.
SUNDER_API sunder_result sunder_world_take_log(sunder_context *context, sunder_world *world, void *log,
                                               size_t capacity);

/// Gives one or more packets to a world whose `log` is SUNDER_LOG_FOLLOW. Each thing happens in the step in
/// which it did, or in the next if that has passed. What the world has had already, in a snapshot too, is
/// passed over. Fails with SUNDER_INVALID_DATA if a packet is damaged or one before it is missing; a step
/// fails so if the log does not fit the world.
SUNDER_API sunder_result sunder_world_follow_log(sunder_context *context, sunder_world *world,
                                                 const void *log, size_t size);

/// The bytes that sunder_world_save() writes.
SUNDER_API size_t sunder_world_snapshot_size(const sunder_world *world);

/// Writes its instances, props, debris and limbs, its characters' damage and ragdolls, its snow, and its
/// place in its log. Fails if `capacity` is too small.
SUNDER_API sunder_result sunder_world_save(sunder_context *context, const sunder_world *world, void *snapshot,
                                           size_t capacity);

/// Replaces all instances, props and limbs by a snapshot's, with the ids that they had there. The world may
/// be on any backend. It needs the snapshot's assets, in any order; its characters, by their keys; and a snow
/// with the same surfaces. Jobs that were begun before change nothing.
///
/// Fails with SUNDER_INVALID_DATA if the snapshot is damaged or one of those is missing. If the engine runs
/// out of bodies or memory, the world is restored without them, and the call says so.
SUNDER_API sunder_result sunder_world_restore(sunder_context *context, sunder_world *world,
                                              const void *snapshot, size_t size);

#endif
