/* Objects, roots and links in words. None of these ends the line. */
#ifndef LULL_INSPECT_DESCRIBE_H
#define LULL_INSPECT_DESCRIBE_H

#include "walk.h"
#include <lull/sink.h>

/* "struct node 0x2000a0" */
void lull_describe_object(const struct lull_sink *sink, const struct object *object);

/* "stack 0x8000-0x9000" */
void lull_describe_root(const struct lull_sink *sink, const struct root_place *root);

/* Where a link lies: "struct node 0x2000a0 .children[2]", or "stack 0x8000-0x9000 at 0x8f10". */
void lull_describe_place(const struct lull_sink *sink, const struct link *link);

#endif
