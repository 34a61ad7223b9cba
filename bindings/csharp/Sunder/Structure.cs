using System;
using System.Collections.Generic;
using Sunder.Native;

namespace Sunder
{
    public sealed unsafe partial class Structure
    {
        /// <summary>Replaces what the list holds by the events of the last update.</summary>
        public void GetEvents(List<StructureEvent> events)
        {
            Call.Required(events, nameof(events)).Clear();
            using (var call = Call.Begin())
            {
                IntPtr self = call.Read(this);
                for (int i = 0, count = Info.EventCount; i < count; i++)
                    events.Add(*NativeMethods.sunder_structure_get_event(self, i));
            }
        }

        public IEnumerable<ulong> GetIslands()
        {
            for (ulong id = NextIsland(Constants.NoIsland); id != Constants.NoIsland; id = NextIsland(id))
                yield return id;
        }

        /// <summary>The chunks of an island; none if there is no such island.</summary>
        public IEnumerable<int> GetChunks(ulong island)
        {
            for (int chunk = FirstChunk(island); chunk != Constants.None; chunk = NextChunk(chunk))
                yield return chunk;
        }

        /// <summary>A view of what to draw and collide for a split, or null after a load or a trim.</summary>
        public Breakable GetPieces(int split) => LendIfFound(new Breakable(), self => FindPieces(self, split), true);

        private int FirstChunk(ulong island) => TryGetIsland(island, out var found) ? found.FirstChunk : Constants.None;

        private static IntPtr FindPieces(IntPtr self, int index)
        {
            var split = NativeMethods.sunder_structure_get_split(self, index);
            return split == null ? IntPtr.Zero : split->Pieces;
        }
    }
}
