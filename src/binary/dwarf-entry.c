#include "dwarf-entry.h"

#include "line-program.h"
#include "range-map.h"

#include <dwarf.h>

enum {
  MAX_LINKS = 16,
  /* Skipping an entry may read its whole subtree, so a walk costs its size times its depth. */
  MAX_TREE_DEPTH = 2048,
};

typedef struct {
  Dwarf_Die die;
  gpointer parent_state;
} Level;

guint64 calor_die_number(Dwarf_Die *die, guint attribute)
{
  Dwarf_Attribute found;
  Dwarf_Word number = 0;

  return dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &number) == 0 ? number : 0;
}

const char *calor_die_string(Dwarf_Die *die, guint attribute)
{
  Dwarf_Attribute found;

  return dwarf_formstring(dwarf_attr_integrate(die, attribute, &found));
}

gboolean calor_die_has_flag(Dwarf_Die *die, guint attribute)
{
  Dwarf_Attribute found;
  bool flag = false;

  return dwarf_formflag(dwarf_attr_integrate(die, attribute, &found), &flag) == 0 && flag;
}

const char *calor_die_linkage_name(Dwarf_Die *die)
{
  const char *name = calor_die_string(die, DW_AT_linkage_name);

  return name ? name : calor_die_string(die, DW_AT_MIPS_linkage_name);
}

Dwarf_Die calor_die_declaration(Dwarf_Die *die)
{
  Dwarf_Die current = *die, next;
  Dwarf_Attribute link;

  for (guint i = 0; i < MAX_LINKS; i++) {
    if (!dwarf_attr(&current, DW_AT_abstract_origin, &link)
        && !dwarf_attr(&current, DW_AT_specification, &link))
      break;
    if (!dwarf_formref_die(&link, &next))
      break;
    current = next;
  }
  return current;
}

void calor_die_add_ranges(Dwarf_Die *die, GArray *map, guint64 value)
{
  Dwarf_Addr base = 0, start = 0, end = 0;

  for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;)
    if (calor_dwarf_address_is_live(start))
      calor_range_map_add(map, start, end, value);
}

void calor_die_walk(Dwarf_Die *root, gpointer root_state, CalorDieVisitor visit, gpointer data)
{
  g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(Level));
  Level level = { .parent_state = root_state };

  if (dwarf_child(root, &level.die) != 0)
    return;
  for (const void *last = NULL;;) {
    Level child = { .parent_state = level.parent_state };

    /* A damaged sibling link could lead back to what was already visited. */
    gboolean is_new = level.die.addr > last;
    last = MAX(last, level.die.addr);
    if (is_new && visit(&level.die, &child.parent_state, data) && pending->len < MAX_TREE_DEPTH
        && dwarf_child(&level.die, &child.die) == 0) {
      g_array_append_val(pending, level);
      level = child;
      continue;
    }
    while (dwarf_siblingof(&level.die, &level.die) != 0) {
      if (pending->len == 0)
        return;
      level = g_array_index(pending, Level, pending->len - 1);
      g_array_set_size(pending, pending->len - 1);
    }
  }
}
