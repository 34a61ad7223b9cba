using Sunder.Native;

namespace Sunder
{
    /// <summary>
    /// A view of an instance in a world, which lasts until it is removed. The children of a split chunk are an
    /// instance of their own, which the world removes when its last chunk is gone.
    /// </summary>
    public sealed unsafe class WorldInstance : SunderObject
    {
        internal WorldInstance()
        {
            Drawable = Lend(new Drawable(), self => ((RawInstanceInfo*)self)->Drawable);
            Drawing = Lend(new Drawing(), self => ((RawInstanceInfo*)self)->Drawing);
            Breakable = Lend(new Breakable(), self => ((RawInstanceInfo*)self)->Breakable);
            Structure = Lend(new Structure(), self => ((RawInstanceInfo*)self)->Structure);
        }

        public Drawable Drawable { get; }
        public Drawing Drawing { get; }
        public Breakable Breakable { get; }
        /// <summary>For reading stress and health. Its chunks begin at <see cref="FirstChunk"/> there.</summary>
        public Structure Structure { get; }

        public int FirstChunk => Raw.FirstChunk;
        public int ChunkCount => Raw.ChunkCount;
        /// <summary>For children, the instance of yours that they descend from. Otherwise 0.</summary>
        public ulong Origin => Raw.Origin;
        /// <summary>Rises when it is restored in place or made whole. Upload its drawing again then.</summary>
        public int Revision => Raw.Revision;

        private RawInstanceInfo Raw
        {
            get
            {
                using (var call = Call.Begin())
                    return *(RawInstanceInfo*)call.Read(this);
            }
        }

        /// <summary>
        /// Writes each chunk's way from the model's space to the world's, at the moment shown. One that is gone or
        /// split has a scale of 0.
        /// </summary>
        public void GetTransforms(SunderTransform[] transforms)
        {
            using (var call = Call.Begin())
            {
                var raw = (RawInstanceInfo*)call.Read(this);
                Arrays.AtLeast(transforms, raw->ChunkCount, nameof(transforms));
                Arrays.CopyInto(transforms, raw->Transforms, (long)raw->ChunkCount * sizeof(SunderTransform));
            }
        }
    }
}
