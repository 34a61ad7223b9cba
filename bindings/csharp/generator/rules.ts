// What the headers say only in prose. The generator throws on a pointer that nothing here explains.
const words = (text: string): Set<string> => new Set(text.trim().split(/\s+/));

/** These types keep their prefix, because UnityEngine, Godot or System has one of the same name. */
export const CLASHING = words(
  "cloth collider collision joint material matrix mesh motion range ray rect space stream task transform",
);

/** A C# type cannot have the name of one of its fields, and UnityEngine has a Physics. */
export const RENAMED: Record<string, string | undefined> = { mass: "MassProperties", physics: "PhysicsBackend" };

/** Results that stay structs in spite of a default or a pointer, so that reading one makes no garbage. */
export const RESULTS = words("island bond_state penetration world_event world_hit snow_sample snow_contact split");

/** Structs whose classes are written by hand. */
export const WRITTEN_RECORDS = words("mesh skinned_mesh morph_source");

/** Structs that have no class. */
export const RAW_STRUCTS = words(`
  body_desc body_info character_event character_view cloth_desc contact context_desc instance_info joint_desc limb limb_view
  physics ray_hit view`);

/** Functions that the safe layer calls by hand. */
export const WRITTEN_FUNCTIONS = words(`
  breakable_get_children character_gather character_get_ranges character_take_events clip_sample
  context_create deformer_set_depths deformer_set_positions deformer_create error_message
  interior_get_info limb_copy_part limb_get_wounds limb_release limb_slice_posed
  skeleton_follow snow_add_surface structure_get_event surface_destroy surface_read
  surface_take_changes transform_matrix transform_point world_add_character world_create world_get_character
  world_get_instance world_get_limb world_list_hits world_remove`);

/** Functions that the safe layer has no use for. */
export const RAW_FUNCTIONS = words(`
  breakable_describe context_destroy context_fail context_warn jolt_add_controller jolt_get_controller_filter
  jolt_remove_controller limb_slice limb_copy limb_copy_carved limb_copy_destroy name_distance stencil_find_regions
  world_find_owner tensor_principal track_sample triangulate_face triangulate_hull`);

/** Functions that hold on to none of the objects that they are given. All others are taken to. */
export const NON_RETAINING = words(`
  breakable_add_colliders breakable_copy part_copy character_asset_copy
  cracks_update breakable_create character_asset_create fracture_chunk fracture_solid merge part_create part_set_physics snow_lift
  snow_press snow_probe structure_fracture structure_slice`);

/** The class and name of each function whose own name does not tell them. */
export const METHOD_NAMES: Record<string, string> = {
  breakable_copy: "Breakable.Clone",
  bullet_create: "PhysicsBackend.CreateBullet",
  find_omissions: "SceneNode.FindOmissions",
  tissue_texture_kind: "CharacterAsset.GetTissueTextureKind",
  interior_make_textures: "SunderMaterial.MakeInteriorTextures",
  jolt_create: "PhysicsBackend.CreateJolt",
  material_preset: "SunderMaterial.Preset",
  material_preset_name: "SunderMaterial.PresetName",
  matrix_pose: "BonePose.FromMatrix",
  mesh_find_covered: "SunderMesh.FindCovered",
  mesh_find_inside: "SunderMesh.FindInside",
  part_copy: "Part.Clone",
  character_asset_copy: "CharacterAsset.Clone",
  pose_blend: "BonePose.Blend",
  shot_preset: "Shot.Preset",
  shot_preset_name: "Shot.PresetName",
  substance_preset: "Substance.Preset",
  surface_mesh: "Surface.BuildMesh",
  version: "SunderLibrary.GetVersion",
};

/** Pointers that may be null. Such a parameter moves to the end of its method, so adding an old one breaks callers. */
export const OPTIONAL = words(`
  albedo.pixels breakable_desc.children bullet_create.desc character_get_wounds.matrices character_initialise.asset
  character_set_pose.matrices character_set_pose.morph_weights character_sever.kick character_skin.morph_weights
  character_skin.normals character_skin.tangents clip_sample.morph_weights context_create.desc drawable_create.meshes
  fracture.desc fracture_chunk.desc fracture_solid.desc jolt_create.desc merge.desc merge_item.clipping_meshes merge_item.layers merge_item.name merge_item.removed
  part_drape.normals part_find_covered.see_through part_generate_cloth.recipe part_skin.morph_weights
  part_skin.normals part_skin.tangents snow_add_surface.surface solid_create.desc structure_create.desc
  stream_create.desc surface_mesh.desc world_add_bonded.instances world_character_desc.matrices world_get_prop.transform
  world_pose_character.matrices world_set_body.settings`);

const skinning = (part: string): Record<string, string> => ({
  palette: `${part}Info.JointCount`,
  morph_weights: `${part}Info.MorphCount`,
  positions: `${part}VertexCount`,
  normals: `${part}VertexCount`,
  tangents: `4L * ${part}VertexCount`,
});

/** How many elements C touches in each array that has no count beside it, as a C# expression. */
export const LENGTHS: Record<string, Record<string, string> | undefined> = {
  albedo: { pixels: "4 * Arrays.Area(Width, Height)" },
  breakable_tint_interiors: { colors: "Info.ChunkCount" },
  interior_make_textures: { colors: "4 * Arrays.Area(size, size)", normals: "4 * Arrays.Area(size, size)" },
  breakable_desc: { children: "Arrays.Length(Graph?.Chunks)" },
  character_collapse: { matrices: "BoneCount" },
  character_get_wounds: { matrices: "BoneCount" },
  character_set_pose: { matrices: "BoneCount", morph_weights: "MorphCount" },
  character_skin: skinning("Part."),
  deformer_desc: { depths: "Arrays.Area(DepthColumns, DepthRows)" },
  find_omissions: { omissions: "Arrays.Length(nodes)" },
  merge_item: {
    removed: "Part?.TriangleCount ?? 0",
    layers: "Part?.TriangleCount ?? 0",
    clipping_meshes: "Part?.TriangleCount ?? 0",
  },
  mesh_find_covered: { removed: "mesh.TriangleCount" },
  mesh_find_inside: { removed: "mesh.TriangleCount" },
  part_drape: {
    targets: "Info.ClothVertexCount",
    simulated: "Info.ClothVertexCount",
    positions: "VertexCount",
    normals: "VertexCount",
  },
  part_find_covered: { see_through: "Info.SectionCount", removed: "TriangleCount" },
  part_palette: { bone_matrices: "BoneCount", palette: "Info.JointCount" },
  part_skin: skinning(""),
  part_skin_cloth: { palette: "Info.JointCount", targets: "Info.ClothVertexCount" },
  pose_blend: { from: "boneCount", to: "boneCount", result: "boneCount" },
  skeleton_link: { links: "Info.BoneCount" },
  skeleton_pose: { pose: "Info.BoneCount", matrices: "Info.BoneCount" },
  skeleton_unpose: { pose: "Info.BoneCount", matrices: "Info.BoneCount" },
  stencil: { regions: "Arrays.Area(Width, Height)", corners: "2 * Arrays.Sum(CornerCounts)" },
  surface_desc: { heights: "Arrays.Area(HeightColumns, HeightRows)" },
  track: { values: "Arrays.Area(Arrays.Length(Times), Width) * (Interpolation == Interpolation.Cubic ? 3 : 1)" },
  world_add_bonded: { instances: "descs.Length" },
  world_character_desc: { matrices: "BoneCount" },
  world_pose_character: { matrices: "BoneCountOf(character)" },
};

/** The counts of arrays that are not called `<singular>_count`. */
export const COUNTS: Record<string, string | undefined> = {
  anchor_boxes: "anchor_box_count",
  bodies: "body_count",
  corner_counts: "outline_count",
  indices: "index_count",
  meshes: "mesh_count",
  notifies: "notify_count",
  times: "key_count",
  vertices: "vertex_count",
};

/** The names of const pointers that lead to one value. */
export const SINGLES = words(`
  blade bounds clip cloth cover damage desc graph hit impact kick material matrix mesh playback ray recipe settings shape shot
  stencil
  substance transform volume wound`);

/** The names of pointers through which C returns one value. */
export const OUTPUTS = words(`
  asset bone changed character contact direction done fired hit instance island level material mesh packet position prop
  sample shot state substance transform`);

/** The values of parameters that a caller may leave out. */
export const DEFAULTS: Record<string, string | undefined> = { jump: "false", tag: "0" };
