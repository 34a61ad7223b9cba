/// Streams keep clients in step with a server, in a world that none of them loads whole.
///
/// Each end of a connection has one stream. The client's tells the server what the client has loaded. The
/// server's sends the damage and the motion of those things, the nearest first, within a budget of bytes.
/// Carrying the packets is up to you.
#ifndef SUNDER_STREAM_H
#define SUNDER_STREAM_H

#include "world.h"

/// One end of the connection between a server's world and a client's.
typedef struct sunder_stream sunder_stream;

/// Options for sunder_stream_create().
typedef struct sunder_stream_desc {
    /// The most that it sends in any second of the world's time, with 48 bytes for the network's own headers
    /// on each packet. At least 8,000; 32,000 by default, which is 256 kbit/s.
    uint32_t bytes_per_second;
    /// The largest packet, from 576 to 65,000; 1,200 by default, which no router has to divide.
    uint32_t packet_bytes;
} sunder_stream_desc;

/// The defaults that are listed above.
SUNDER_API sunder_stream_desc sunder_stream_desc_default(void);

/// Creates a stream. In a world whose `log` is SUNDER_LOG_SERVE or SUNDER_LOG_WRITE it serves one client. In
/// a world that follows, it is the client's end; such a world has one stream at a time, and follows no other
/// log afterwards. A client needs no snapshot, however late it joins. After a lost connection, make a new
/// stream at both ends. `desc` may be NULL.
SUNDER_API sunder_result sunder_stream_create(sunder_context *context, sunder_world *world,
                                              const sunder_stream_desc *desc, sunder_stream **stream);

/// Frees a stream, before or after its world. NULL does nothing.
SUNDER_API void sunder_stream_destroy(sunder_stream *stream);

/// Sets the client's area of interest, usually around its player. The client hears nothing of what is further
/// than `radius` metres from `centre`, until that is in the area again. At first the area is the whole world.
/// Either end may set it; once the server has, the client's calls are ignored. `radius` may be infinite.
SUNDER_API sunder_result sunder_stream_set_interest(sunder_context *context, sunder_stream *stream,
                                                    sunder_dvec3 centre, double radius);

/// A packet for the other end of a stream.
typedef struct sunder_packet {
    const uint8_t *bytes; ///< They belong to the stream, and last until it next gives a packet.
    uint32_t byte_count;  ///< 0 if there is nothing to send.
    /// It must arrive, and in order with the other reliable ones. The rest may be lost, repeated or
    /// reordered.
    bool is_reliable;
} sunder_packet;

/// An empty packet.
SUNDER_API sunder_packet sunder_packet_default(void);

/// Gives the next packet to send. After each update or step, call it until the packet is empty. A stream of a
/// quiet world has none.
SUNDER_API sunder_result sunder_stream_take_packet(sunder_context *context, sunder_stream *stream,
                                                   sunder_packet *packet);

/// Gives a stream one packet from its other end, and copies it. A client's world applies it in its next step.
/// A repeated packet is ignored. Fails with SUNDER_INVALID_DATA if the packet is damaged, an earlier reliable
/// one is missing, or the other end asks for more memory than it may; then close the connection.
SUNDER_API sunder_result sunder_stream_receive(sunder_context *context, sunder_stream *stream,
                                               const void *packet, size_t size);

/// What a stream has sent, and has yet to.
typedef struct sunder_stream_info {
    uint64_t sent_bytes, received_bytes; ///< Those sent are counted as for `bytes_per_second`.
    uint32_t loaded_count;               ///< The instances, characters and props that the client has.
    /// Those in the area of interest of which the client has yet to be told all. Only a server knows.
    uint32_t behind_count;
    uint32_t queued_bytes; ///< Reliable bytes that wait for the budget.
} sunder_stream_info;

/// The struct lives as long as the stream, and is brought up to date as packets are taken and received.
SUNDER_API const sunder_stream_info *sunder_stream_get_info(const sunder_stream *stream);

#endif
