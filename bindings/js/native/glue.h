/// What JavaScript cannot do by itself, or only by copying a whole asset out and back.
#ifndef SUNDER_WEB_GLUE_H
#define SUNDER_WEB_GLUE_H

#include <sunder/sunder.h>

/// A context whose warnings go to the imported function `sunder.warn`, or NULL without memory.
SUNDER_API sunder_context *sunder_web_context(void);

/// As sunder_bond_graph_create(), with the chunks, bonds and materials of `breakable`.
SUNDER_API sunder_result sunder_web_bond_graph(sunder_context *context, const sunder_breakable *breakable,
                                               const sunder_bond_graph_desc *desc, sunder_bond_graph **graph);

#endif
