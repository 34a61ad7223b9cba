using System;
using System.Collections.Generic;
using Sunder.Native;

namespace Sunder
{
    public sealed unsafe partial class Snow
    {
        /// <summary>The surface stays until it or its snow is disposed, whether or not you keep it.</summary>
        public Surface AddSurface(SurfaceDesc desc)
        {
            using (var call = Call.Begin())
            {
                IntPtr made;
                var raw = (RawSurfaceDesc*)call.Write(Call.Required(desc, nameof(desc)));
                call.Check(NativeMethods.sunder_snow_add_surface(call.Context, call.Change(this), raw, &made));
                IntPtr surface = made;
                return Lend(new Surface(), _ => surface);
            }
        }
    }

    public sealed unsafe partial class Surface
    {
        internal override bool IsReadOnly => false;

        public Substance GetSubstance() => Inspect(() => Record.Read<Substance>(Info.Substance));

        /// <summary>Replaces what the list holds by what has changed in the maps since the last call.</summary>
        public void TakeChanges(List<SunderRect> changes)
        {
            Call.Required(changes, nameof(changes)).Clear();
            using (var call = Call.Begin())
            {
                int count = 0;
                SunderRect* found = NativeMethods.sunder_surface_take_changes(call.Change(this), &count);
                for (int i = 0; i < count; i++)
                    changes.Add(found[i]);
            }
        }

        /// <summary>
        /// Writes a rectangle of the maps, row after row. Either array may be null. Heights are in metres. Normals
        /// have four bytes each, in which 127 is 1: along X, outward, along Y, and the compaction.
        /// </summary>
        public void Read(SunderRect rect, float[] heights, sbyte[] normals = null)
        {
            long texels = Arrays.Area(rect.Width, rect.Height);
            Arrays.AtLeast(heights, heights == null ? 0 : texels, nameof(heights));
            Arrays.AtLeast(normals, normals == null ? 0 : checked(4 * texels), nameof(normals));
            using (var call = Call.Begin())
            {
                IntPtr self = call.Read(this);
                call.Check(NativeMethods.sunder_surface_read(
                    call.Context, self, rect, (float*)call.Pin(heights), (sbyte*)call.Pin(normals), UIntPtr.Zero));
            }
        }

        internal override void Detach(Call call)
        {
            if (!IsDisposed)
                NativeMethods.sunder_surface_destroy(call.Change(this));
        }
    }

    public sealed unsafe partial class Deformer
    {
        private readonly int[] vertexCounts;
        private readonly long depthCount;

        /// <summary>A deformer remembers where it was, so each object needs its own, for one snow.</summary>
        public Deformer(DeformerDesc desc)
        {
            using (var call = Call.Begin())
            {
                IntPtr made = IntPtr.Zero;
                var raw = (RawDeformerDesc*)call.Write(Call.Required(desc, nameof(desc)));
                Result status = NativeMethods.sunder_deformer_create(call.Context, raw, &made);
                call.Adopt(status, this, made);
            }
            vertexCounts = Array.ConvertAll(desc.Meshes ?? Array.Empty<SunderMesh>(), mesh => mesh.VertexCount);
            depthCount = Arrays.Area(desc.DepthColumns, desc.DepthRows);
        }

        /// <summary>Gives a deformer of meshes its shape for the next press: the positions of each mesh.</summary>
        public void SetPositions(params Floats[] positions)
        {
            Arrays.AtLeast(positions, vertexCounts.Length, nameof(positions));
            using (var call = Call.Begin())
            {
                var views = (RawView*)call.Allocate((long)vertexCounts.Length * sizeof(RawView));
                for (int i = 0; i < vertexCounts.Length; i++)
                    views[i] = positions[i].View(call, 3L * vertexCounts[i], nameof(positions));
                call.Check(NativeMethods.sunder_deformer_set_positions(call.Context, call.Change(this), views));
            }
        }

        /// <summary>Gives a deformer of a depth image a new one, of the same size.</summary>
        public void SetDepths(float[] depths)
        {
            using (var call = Call.Begin())
            {
                var pinned = (float*)call.Pin(Arrays.AtLeast(depths, depthCount, nameof(depths)));
                call.Check(NativeMethods.sunder_deformer_set_depths(call.Context, call.Change(this), pinned));
            }
        }
    }
}
