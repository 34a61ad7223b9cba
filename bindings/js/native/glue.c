#include "glue.h"

#include <stdio.h>
#include <string.h>

// The core formats no errno and no long double. These keep vsnprintf from linking its messages for those.
char *strerror(int code)
{
    (void)code;
    return "";
}

int fputs(const char *restrict text, FILE *restrict stream)
{
    (void)text;
    (void)stream;
    return EOF;
}

__attribute__((import_module("sunder"), import_name("warn"))) void warn_host(const char *message);

static void pass_warning(void *user, const char *message)
{
    (void)user;
    warn_host(message);
}

sunder_context *sunder_web_context(void)
{
    sunder_context_desc desc = sunder_context_desc_default();
    desc.log = pass_warning;
    sunder_context *context = NULL;
    return sunder_context_create(&desc, &context) == SUNDER_OK ? context : NULL;
}

sunder_result sunder_web_bond_graph(sunder_context *context, const sunder_breakable *breakable,
                                    const sunder_bond_graph_desc *desc, sunder_bond_graph **graph)
{
    sunder_bond_graph_desc described = desc ? *desc : sunder_bond_graph_desc_default();
    sunder_breakable_describe(breakable, &described);
    return sunder_bond_graph_create(context, &described, graph);
}
