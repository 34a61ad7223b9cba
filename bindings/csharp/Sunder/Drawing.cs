using System.Collections.Generic;

namespace Sunder
{
    public sealed unsafe partial class Drawable
    {
        /// <summary>Copies its vertices. The mesh's transform leads into the model's space.</summary>
        public SunderMesh GetMesh() => Inspect(() => Record.Read<SunderMesh>(Info.Mesh));

        /// <summary>The chunk of each vertex.</summary>
        public int[] GetVertexChunks() => Inspect(() => Arrays.Gather<int>(Info.Chunks, Info.VertexCount, 1));
    }

    public sealed unsafe partial class Cracks
    {
        /// <summary>Replaces what the list holds by the edges that show. Do so again when <c>Info.Version</c> changes.</summary>
        public void GetEdges(List<Crack> edges)
        {
            Call.Required(edges, nameof(edges)).Clear();
            using (Hold())
            {
                CracksInfo info = Info;
                for (long i = 0; i < info.EdgeCount; i++)
                    edges.Add(info.Edges[i]);
            }
        }
    }

    public sealed unsafe partial class Drawing
    {
        /// <summary>Copies the indices that its draws refer to. Do so again when <c>Info.Version</c> changes.</summary>
        public int[] GetIndices() => Inspect(() => Arrays.Copy<int>(Info.Indices, Info.IndexCount));

        /// <summary>Replaces what the list holds by its draw calls.</summary>
        public void GetDraws(List<Draw> draws)
        {
            Call.Required(draws, nameof(draws)).Clear();
            using (Hold())
            {
                DrawingInfo info = Info;
                for (long i = 0; i < info.DrawCount; i++)
                    draws.Add(info.Draws[i]);
            }
        }
    }
}
