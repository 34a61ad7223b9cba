using System;
using System.Collections.Generic;
using Sunder.Native;

namespace Sunder
{
    public sealed unsafe partial class CharacterAsset
    {
        /// <summary>A view of all levels, caps and limbs in one vertex buffer.</summary>
        public Part Part => Lend(new Part(), self => NativeMethods.sunder_character_asset_get_info(self)->Part);

        /// <summary>A view of the part that an <see cref="IndexRange"/> refers to.</summary>
        public Part GetLayer(int layer)
        {
            if (layer < 0 || layer >= Info.LayerCount)
                throw new ArgumentOutOfRangeException(nameof(layer), $"the asset has {Info.LayerCount} layers");
            return Lend(new Part(), self => NativeMethods.sunder_character_asset_get_info(self)->Layers[layer]);
        }
    }

    /// <summary>What has happened to a character.</summary>
    public struct CharacterEvent
    {
        public CharacterEventKind Kind;
        public int Bone, Level;
        /// <summary>In the world: of the stump, or of the middle of the bone's skin.</summary>
        public DVec3 Position;
        /// <summary>Out of the stump.</summary>
        public Vec3 Direction;
        /// <summary>Yours to dispose. It is null if none came off, and in a world, which keeps its limbs.</summary>
        public Limb Limb;
    }

    public sealed unsafe partial class Character
    {
        private Part part;

        /// <summary>A view of what it is drawn from now. Each cut replaces that, so read it again after one.</summary>
        public Part Part =>
            part ?? (part = Lend(new Part(), self => NativeMethods.sunder_character_get_info(self)->Part, true));

        /// <summary>0 until it is initialised.</summary>
        public int BoneCount => Info.Part == IntPtr.Zero ? 0 : Part.BoneCount;

        internal bool IsInWorld { get; set; }

        private int MorphCount => Info.Part == IntPtr.Zero ? 0 : Part.Info.MorphCount;

        /// <summary>Replaces what the list holds by the events that wait.</summary>
        public void TakeEvents(List<CharacterEvent> events)
        {
            Call.Required(events, nameof(events)).Clear();
            using (var call = Call.Begin())
            {
                IntPtr self = call.Change(this);
                var raw = RawCharacterEvent.Default;
                while (NativeMethods.sunder_character_take_events(self, &raw, 1) > 0)
                    events.Add(Translate(raw));
            }
        }

        /// <summary>Lists what it shows, with the ranges of one material side by side.</summary>
        public IndexRange[] GetRanges()
        {
            using (var call = Call.Begin())
            {
                IntPtr self = call.Read(this), asset = Info.Asset;
                if (asset == IntPtr.Zero)
                    return Array.Empty<IndexRange>();
                long room = NativeMethods.sunder_character_asset_get_info(asset)->MaxRanges;
                var ranges = (IndexRange*)call.Allocate((room + Part.Info.SectionCount) * sizeof(IndexRange));
                return Arrays.Copy<IndexRange>(ranges, NativeMethods.sunder_character_get_ranges(self, ranges));
            }
        }

        /// <summary>
        /// Copies what it shows into one section for each material. <c>indices</c> needs room for three times the
        /// triangles of <see cref="Part"/>, and refers to its vertices.
        /// </summary>
        public Section[] Gather(int[] indices)
        {
            using (var call = Call.Begin())
            {
                var target = (int*)call.Pin(Arrays.AtLeast(indices, 3L * Part.TriangleCount, nameof(indices)));
                var sections = (RawSection*)call.Allocate((long)Part.Info.SectionCount * sizeof(RawSection));
                int count = NativeMethods.sunder_character_gather(call.Read(this), target, sections);
                return Record.ReadAll<Section>(sections, count);
            }
        }

        private CharacterEvent Translate(RawCharacterEvent raw) => new CharacterEvent
        {
            Kind = raw.Kind,
            Bone = raw.Bone,
            Level = raw.Level,
            Position = raw.Position,
            Direction = raw.Direction,
            Limb = raw.Limb == null || IsInWorld ? null : new Limb(raw.Limb, FindKept<LimbPool>()),
        };
    }
}
