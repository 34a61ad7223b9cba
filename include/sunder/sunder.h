/// Sunder makes game worlds breakable. This header includes the whole core.
///
/// Each header is listed under Files. The manual, in the folder docs, begins with tutorial.md.
///
/// Units are metres, kilograms, seconds and radians. Axes are right-handed with Y up, as in glTF.
#ifndef SUNDER_SUNDER_H
#define SUNDER_SUNDER_H

#include "axes.h"
#include "blade.h"
#include "bond_graph.h"
#include "breakable.h"
#include "carving.h"
#include "character.h"
#include "character_asset.h"
#include "cloth.h"
#include "context.h"
#include "cracks.h"
#include "drawing.h"
#include "fracture.h"
#include "interior.h"
#include "job.h"
#include "material.h"
#include "mesh.h"
#include "omission.h"
#include "part.h"
#include "physics.h"
#include "physics_asset.h"
#include "replay.h"
#include "rig.h"
#include "snow.h"
#include "solid.h"
#include "split.h"
#include "stream.h"
#include "structure.h"
#include "types.h"
#include "weapons.h"
#include "world.h"

#endif
