#include "dwarf-function.h"

#include "cpp-name.h"

#include <dwarf.h>

typedef enum {
  LANGUAGE_OTHER,
  LANGUAGE_CPP,
  LANGUAGE_FORTRAN,
} Language;

static const struct {
  int code;
  Language language;
} languages[] = {
  { DW_LANG_C_plus_plus, LANGUAGE_CPP },    { DW_LANG_C_plus_plus_03, LANGUAGE_CPP },
  { DW_LANG_C_plus_plus_11, LANGUAGE_CPP }, { DW_LANG_C_plus_plus_14, LANGUAGE_CPP },
  { DW_LANG_Fortran77, LANGUAGE_FORTRAN },  { DW_LANG_Fortran90, LANGUAGE_FORTRAN },
  { DW_LANG_Fortran95, LANGUAGE_FORTRAN },  { DW_LANG_Fortran03, LANGUAGE_FORTRAN },
  { DW_LANG_Fortran08, LANGUAGE_FORTRAN },
};

static guint64 read_language_code(Dwarf_Die *die)
{
  Dwarf_Die unit;

  return dwarf_diecu(die, &unit, NULL, NULL) ? calor_die_number(&unit, DW_AT_language) : 0;
}

/* The partial units that dwz makes have no language. */
static Language find_language(Dwarf_Die *declaration, Dwarf_Die *use)
{
  guint64 code = read_language_code(declaration);

  if (code == 0)
    code = read_language_code(use);
  for (gsize i = 0; i < G_N_ELEMENTS(languages); i++)
    if ((guint64)languages[i].code == code)
      return languages[i].language;
  return LANGUAGE_OTHER;
}

static CalorScope *find_enclosing_scope(CalorDwarfUnits *units, Dwarf_Die *declaration)
{
  CalorScope *scope = calor_dwarf_units_find_scope(units, declaration);

  return scope ? scope->parent : NULL;
}

static gboolean is_outlined(Dwarf_Die *die)
{
  const char *name = calor_die_string(die, DW_AT_name);

  if (!name)
    name = calor_die_linkage_name(die);
  return name && calor_symbol_outline(name) != CALOR_OUTLINE_NONE;
}

/* GCC puts an outlined body inside its parent; clang does not. */
static CalorScope *find_outline_parent(CalorDwarfUnits *units, Dwarf_Die *declaration)
{
  CalorScope *scope = find_enclosing_scope(units, declaration);

  while (scope && is_outlined(&scope->die))
    scope = scope->parent;
  return scope && scope->tag == DW_TAG_subprogram ? scope : NULL;
}

/* Two hosts may each contain a procedure of one name. */
static void qualify_contained_procedure(CalorDwarfUnits *units, Dwarf_Die *declaration,
                                        CalorName *names)
{
  CalorScope *host = find_enclosing_scope(units, declaration);
  const char *host_name =
      host && host->tag == DW_TAG_subprogram ? calor_die_string(&host->die, DW_AT_name) : NULL;

  if (host_name) {
    g_free(names->full_name);
    names->full_name = g_strconcat(host_name, "::", names->name, NULL);
  }
}

/* Minimal debug information leaves out scopes and parameters, which must not pass for none. */
static gboolean is_declared_in_full(Dwarf_Die *declaration)
{
  Dwarf_Die unit;
  const char *producer =
      dwarf_diecu(declaration, &unit, NULL, NULL) ? calor_die_string(&unit, DW_AT_producer) : NULL;

  if (producer && strstr(producer, " -g1"))
    return FALSE;
  return dwarf_haschildren(declaration) > 0 || dwarf_hasattr(declaration, DW_AT_decl_file);
}

static CalorName name_function(CalorDwarfUnits *units, Dwarf_Die *die)
{
  const char *symbol = calor_die_linkage_name(die), *name = calor_die_string(die, DW_AT_name);
  Dwarf_Die declaration = calor_die_declaration(die);
  CalorName names = { 0 };

  if (symbol && (calor_name_from_symbol(&names, symbol, FALSE) || !name))
    return names;
  calor_name_clear(&names);
  if (!name || !*name)
    return names;

  Language language = find_language(&declaration, die);
  if (language == LANGUAGE_CPP && !is_outlined(die) && is_declared_in_full(&declaration))
    return calor_cpp_name_compose(units, &declaration);
  calor_name_from_symbol(&names, name, FALSE);
  if (language == LANGUAGE_FORTRAN)
    qualify_contained_procedure(units, &declaration, &names);
  return names;
}

static void read_position(CalorDwarfUnits *units, Dwarf_Die *die, CalorSourceFunction *function)
{
  function->file = calor_dwarf_units_file_of(units, die, DW_AT_decl_file);
  function->line = (guint32)calor_die_number(die, DW_AT_decl_line);
}

CalorSourceFunction calor_dwarf_function_describe(CalorDwarfUnits *units, Dwarf_Die *die)
{
  CalorSourceFunction function = { .is_outlined = is_outlined(die) };
  Dwarf_Die declaration = calor_die_declaration(die);
  CalorScope *parent = function.is_outlined ? find_outline_parent(units, &declaration) : NULL;

  if (parent) {
    die = &parent->die;
    declaration = calor_die_declaration(die);
  }
  function.is_orphan = function.is_outlined && !parent;
  function.names = name_function(units, die);

  /* GCC gives no position to the functions that it generates, a lambda's among them. */
  read_position(units, die, &function);
  for (CalorScope *scope = function.file ? NULL : find_enclosing_scope(units, &declaration);
       scope && scope->tag != DW_TAG_namespace && !function.file; scope = scope->parent)
    read_position(units, &scope->die, &function);
  return function;
}
