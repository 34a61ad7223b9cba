/// Logs for replays and multiplayer, and snapshots of whole worlds and of single buildings.
///
/// A log records the outcome of each destruction command: the bonds that broke, the seeds of splits, damage
/// levels and cuts. So a world that follows it breaks the same way on any backend. It also records the motion
/// of all that is solid, while small debris falls by each world's own physics. It names things by their keys,
/// and a world that follows may add and remove them at any time. For a server with many clients, see
/// sunder/stream.h.
#ifndef SUNDER_REPLAY_H
#define SUNDER_REPLAY_H

#include "world.h"

/// A hash of what is broken, split, cut, wounded and removed; not of motion, snow or the wear on bonds. After
/// a step, it is the same in a world that has followed the log that far. It reads every chunk and bond.
SUNDER_API uint64_t sunder_world_hash(const sunder_world *world);

/// Like sunder_world_hash(), for one instance and all that are bonded to it. 0 for a bad id.
SUNDER_API uint64_t sunder_world_instance_hash(const sunder_world *world, sunder_instance_id instance);

/// Changes a world's `log`, a sunder_log_mode, as when a running game begins to host or joins a server. What
/// is broken stays so: a server sends it to its clients, and a client's gives way to the server's. The old
/// log is dropped. Fails with SUNDER_INVALID_ARGUMENT while the world has streams.
SUNDER_API sunder_result sunder_world_set_log(sunder_context *context, sunder_world *world, uint32_t log);

/// Gives an instance, and all that are bonded to it, another key. Followers then get its damage under that
/// key. It serves after you restore a snapshot from before keys, whose instances get 1, 2 and so on. Fails
/// with SUNDER_INVALID_ARGUMENT if the key is 0 or another's, or the world follows a log.
SUNDER_API sunder_result sunder_world_set_instance_key(sunder_context *context, sunder_world *world,
                                                       sunder_instance_id instance, uint64_t key);

/// The bytes that sunder_world_take_log() would write: 0 if nothing has been logged since its last call.
SUNDER_API size_t sunder_world_log_size(const sunder_world *world);

/// Writes what has been logged since the last call as one packet, and drops it from the world. Packets laid
/// end to end are a replay. Fails if `capacity` is less than sunder_world_log_size(), or if the world's `log`
/// is not SUNDER_LOG_WRITE.
SUNDER_API sunder_result sunder_world_take_log(sunder_context *context, sunder_world *world, void *log,
                                               size_t capacity);

/// Copies one or more packets into a world whose `log` is SUNDER_LOG_FOLLOW. Each record is replayed in the
/// step in which it was written, or in the next step if that one has passed. Records that the world already
/// has, through a snapshot too, are skipped. Those about what the world lacks are kept until that is added.
/// Fails with SUNDER_INVALID_DATA if a packet is damaged, an earlier one is missing, or more than
/// `max_backlog_bytes` are waiting already. A step fails likewise if a record does not fit the world.
SUNDER_API sunder_result sunder_world_follow_log(sunder_context *context, sunder_world *world,
                                                 const void *log, size_t size);

/// The bytes that sunder_world_save() would write now.
SUNDER_API size_t sunder_world_snapshot_size(const sunder_world *world);

/// Writes the world's instances, props, debris and limbs, its characters' damage and ragdolls, its snow, and
/// its position in its log. Fails if `capacity` is less than sunder_world_snapshot_size().
SUNDER_API sunder_result sunder_world_save(sunder_context *context, const sunder_world *world, void *snapshot,
                                           size_t capacity);

/// Replaces all instances, props and limbs by a snapshot's, with the ids that they had there. The world may
/// be on any backend. It needs the snapshot's assets, added in any order; its characters, by their keys; and
/// a snow with the same surfaces. Jobs that began before the restore then change nothing.
///
/// Fails with SUNDER_INVALID_DATA, and changes nothing, if the snapshot is damaged or one of those is
/// missing. If the engine runs out of bodies or memory, it restores the rest and fails.
SUNDER_API sunder_result sunder_world_restore(sunder_context *context, sunder_world *world,
                                              const void *snapshot, size_t size);

/// The bytes that sunder_world_save_instance() would write now, or 0 for a bad id.
SUNDER_API size_t sunder_world_instance_snapshot_size(const sunder_world *world, sunder_instance_id instance);

/// Writes an instance and all that are bonded to it: their damage, stress and loads, their split chunks with
/// their meshes, and their debris with its motion, in absolute coordinates. Fails if `capacity` is less than
/// sunder_world_instance_snapshot_size().
SUNDER_API sunder_result sunder_world_save_instance(sunder_context *context, const sunder_world *world,
                                                    sunder_instance_id instance, void *snapshot,
                                                    size_t capacity);

/// Gives an instance, and all that are bonded to it, the state and the place that a snapshot has. They keep
/// their ids, key and carrier. The snapshot may be from any world, of the same breakables, scaled and bonded
/// alike, whatever the assets' stress settings. Jobs on them that began before then change nothing. Worlds
/// that follow this one get the new state.
///
/// Fails with SUNDER_INVALID_DATA, and changes nothing, if the snapshot is damaged or of another model; and
/// with SUNDER_INVALID_ARGUMENT in a world that follows a log.
SUNDER_API sunder_result sunder_world_restore_instance(sunder_context *context, sunder_world *world,
                                                       sunder_instance_id instance, const void *snapshot,
                                                       size_t size);

#endif
