using System;
using System.Collections.Generic;
using Sunder.Native;

namespace Sunder
{
    public sealed partial class WorldCharacterDesc
    {
        private int BoneCount => Math.Max(Character?.BoneCount ?? 0, Part?.BoneCount ?? 0);
    }

    /// <summary>A character of a world, at the moment shown.</summary>
    public struct CharacterView
    {
        /// <summary>A ragdoll's stays where it began to fall.</summary>
        public SunderTransform Transform;
        public bool IsRagdoll, IsAsleep;
    }

    /// <summary>A limb of a world, at the moment shown.</summary>
    public struct LimbView
    {
        /// <summary>Names it for <see cref="World.GetLimb"/>.</summary>
        public ulong Serial;
        public SunderTransform Transform;
        public ulong Character;
        /// <summary>0 once it has retired.</summary>
        public ulong Body;
        public bool IsAvoiding;
        /// <summary>0 unless it is jointed; see <see cref="World.GetLimbPose"/>.</summary>
        public int BoneCount;
    }

    public sealed unsafe partial class World
    {
        private readonly Dictionary<ulong, Guest> guests = new Dictionary<ulong, Guest>();

        /// <summary>The character stays until it is removed, even if its part or Character is disposed.</summary>
        public ulong AddCharacter(WorldCharacterDesc desc)
        {
            using (var call = Call.Begin(keepsObjects: true))
            {
                ulong id = 0;
                var raw = (RawWorldCharacterDesc*)call.Write(Call.Required(desc, nameof(desc)));
                Result status = NativeMethods.sunder_world_add_character(call.Context, call.Change(this), raw, &id);
                call.KeepIn(status, this, id);
                guests.Add(id, new Guest(desc.Character, raw));
                return id;
            }
        }

        /// <summary>
        /// Works out a character for the moment shown, and fills the arrays that are given: a matrix for each bone,
        /// and what <see cref="Part.Drape"/> needs.
        /// </summary>
        public CharacterView GetCharacter(
            ulong character,
            Floats matrices = default(Floats),
            Floats clothTargets = default(Floats),
            Floats clothPositions = default(Floats))
        {
            using (var call = Call.Begin())
            {
                RawCharacterView* view = NativeMethods.sunder_world_get_character(call.Change(this), character);
                if (view == null)
                    throw new ArgumentException($"the world has no character {character}", nameof(character));
                Guest guest = guests[character];
                matrices.Fill(view->Matrices, 16L * guest.BoneCount, nameof(matrices));
                clothTargets.Fill(view->ClothTargets, 3L * guest.ClothVertexCount, nameof(clothTargets));
                clothPositions.Fill(view->ClothPositions, 3L * guest.ClothVertexCount, nameof(clothPositions));
                return new CharacterView
                {
                    Transform = view->Transform,
                    IsRagdoll = view->IsRagdoll,
                    IsAsleep = view->IsAsleep,
                };
            }
        }

        /// <summary>Replaces what the list holds by the world's limbs, the oldest first.</summary>
        public void GetLimbs(List<LimbView> limbs)
        {
            Call.Required(limbs, nameof(limbs)).Clear();
            using (var call = Call.Begin())
            {
                IntPtr self = call.Change(this);
                RawLimbView* view;
                while ((view = NativeMethods.sunder_world_get_limb(self, limbs.Count)) != null)
                    limbs.Add(Translate(view));
            }
        }

        /// <summary>A view of a limb's mesh and shapes, or null if the world no longer has it.</summary>
        public Limb GetLimb(ulong serial) => LendIfFound(new Limb(), self => FindLimb(self, serial), true);

        /// <summary>
        /// Fills the arrays that are given for a jointed limb: a matrix for each of its bones, and what
        /// <see cref="Part.Drape"/> needs. Returns false if the world no longer has the limb.
        /// </summary>
        public bool GetLimbPose(
            ulong serial,
            Floats matrices,
            Floats clothTargets = default(Floats),
            Floats clothPositions = default(Floats))
        {
            using (var call = Call.Begin())
            {
                RawLimbView* view = FindLimbView(call.Change(this), serial);
                if (view == null)
                    return false;
                matrices.Fill(view->Matrices, 16L * view->Limb->BoneCount, nameof(matrices));
                clothTargets.Fill(view->ClothTargets, 3L * view->Limb->ClothVertexCount, nameof(clothTargets));
                clothPositions.Fill(view->ClothPositions, 3L * view->Limb->ClothVertexCount, nameof(clothPositions));
                return true;
            }
        }

        private static LimbView Translate(RawLimbView* view) => new LimbView
        {
            Serial = view->Limb->Serial,
            Transform = view->Transform,
            Character = view->Character,
            Body = view->Body,
            IsAvoiding = view->IsAvoiding,
            BoneCount = view->Limb->BoneCount,
        };

        private static IntPtr FindLimb(IntPtr self, ulong serial)
        {
            RawLimbView* view = FindLimbView(self, serial);
            return view == null ? IntPtr.Zero : (IntPtr)view->Limb;
        }

        private static RawLimbView* FindLimbView(IntPtr self, ulong serial)
        {
            RawLimbView* view;
            for (int i = 0; (view = NativeMethods.sunder_world_get_limb(self, i)) != null; i++)
            {
                if (view->Limb->Serial == serial)
                    return view;
            }
            return null;
        }

        // A wrong id is the library's to report, which it does before it reads any matrix.
        private int BoneCountOf(ulong character) => guests.TryGetValue(character, out var guest) ? guest.BoneCount : 0;

        /// <summary>What the world must know of a character, whose own objects may have been disposed.</summary>
        private sealed class Guest
        {
            private readonly Character character;

            public Guest(Character character, RawWorldCharacterDesc* desc)
            {
                this.character = character;
                IntPtr part =
                    character == null ? desc->Part : NativeMethods.sunder_character_get_info(desc->Character)->Part;
                BoneCount = Part.BoneCountOf(part);
                ClothVertexCount = NativeMethods.sunder_part_get_info(part)->ClothVertexCount;
                if (character != null)
                    character.IsInWorld = true;
            }

            public int BoneCount { get; }
            public int ClothVertexCount { get; }

            public void Leave()
            {
                if (character != null)
                    character.IsInWorld = false;
            }
        }
    }
}
