/* Reads and walks DWARF entries that may be damaged. */
#pragma once

#include <elfutils/libdw.h>
#include <glib.h>

/* These follow the entry's origin and specification. They return 0 or NULL for no value. */
guint64 calor_die_number(Dwarf_Die *die, guint attribute);
const char *calor_die_string(Dwarf_Die *die, guint attribute);
gboolean calor_die_has_flag(Dwarf_Die *die, guint attribute);
const char *calor_die_linkage_name(Dwarf_Die *die);
/* The end of that chain, which is the entry that stands in the function's or type's scope. */
Dwarf_Die calor_die_declaration(Dwarf_Die *die);

/* Adds the entry's code to a range map. */
void calor_die_add_ranges(Dwarf_Die *die, GArray *map, guint64 value);

/* Calls `visit` for each child of `root`, and for the children of each entry for which it returns
 * TRUE. `state` starts as a copy of the parent's, and is passed on to the children. */
typedef gboolean (*CalorDieVisitor)(Dwarf_Die *die, gpointer *state, gpointer data);
void calor_die_walk(Dwarf_Die *root, gpointer root_state, CalorDieVisitor visit, gpointer data);
