#include "cpp-name.h"

#include <dwarf.h>

/* Damaged types may refer to themselves, so each name has a budget. */
enum {
  MAX_NESTING = 48,
  MAX_STEPS = 4096,
};

typedef struct {
  CalorDwarfUnits *units;
  GString *text;
  guint nesting, n_steps;
} Speller;

static const struct {
  int tag;
  const char *suffix;
} modifiers[] = {
  { DW_TAG_array_type, "[]" },           { DW_TAG_atomic_type, "" },
  { DW_TAG_const_type, " const" },       { DW_TAG_pointer_type, "*" },
  { DW_TAG_ptr_to_member_type, "::*" },  { DW_TAG_reference_type, "&" },
  { DW_TAG_restrict_type, "" },          { DW_TAG_rvalue_reference_type, "&&" },
  { DW_TAG_volatile_type, " volatile" },
};

static const char *const base_type_spellings[][2] = {
  { "long int", "long" },
  { "long long int", "long long" },
  { "long long unsigned int", "unsigned long long" },
  { "long unsigned int", "unsigned long" },
  { "short int", "short" },
  { "short unsigned int", "unsigned short" },
};

static void spell_type(Speller *speller, Dwarf_Die *type);
static void spell_qualified(Speller *speller, Dwarf_Die *die);

static gboolean enter(Speller *speller)
{
  if (speller->nesting >= MAX_NESTING || speller->n_steps >= MAX_STEPS)
    return FALSE;
  speller->nesting++;
  speller->n_steps++;
  return TRUE;
}

/* Returns NULL for void. */
static Dwarf_Die *type_of(Dwarf_Die *die, Dwarf_Die *type)
{
  Dwarf_Attribute found;

  return die ? dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &found), type) : NULL;
}

static Dwarf_Die *strip_qualifiers(Dwarf_Die *type)
{
  for (guint i = 0; i < 2 && type; i++)
    if (dwarf_tag(type) == DW_TAG_const_type || dwarf_tag(type) == DW_TAG_volatile_type)
      type = type_of(type, type);
  return type;
}

static gboolean points_to_const(Dwarf_Die *parameter)
{
  Dwarf_Die type;

  return type_of(strip_qualifiers(type_of(parameter, &type)), &type)
         && dwarf_tag(&type) == DW_TAG_const_type;
}

typedef struct {
  Speller *speller;
  const char *separator;
  gboolean is_const_method;
} ParameterList;

static gboolean spell_parameter(Dwarf_Die *die, gpointer *unused, gpointer data)
{
  ParameterList *list = data;
  int tag = dwarf_tag(die);
  Dwarf_Die type;

  if (tag == DW_TAG_formal_parameter && calor_die_has_flag(die, DW_AT_artificial)) {
    list->is_const_method |= points_to_const(die);
  } else if (tag == DW_TAG_formal_parameter || tag == DW_TAG_unspecified_parameters) {
    g_string_append(list->speller->text, list->separator);
    list->separator = ", ";
    if (tag == DW_TAG_formal_parameter)
      spell_type(list->speller, strip_qualifiers(type_of(die, &type)));
    else
      g_string_append(list->speller->text, "...");
  }
  return tag == DW_TAG_GNU_formal_parameter_pack;
}

/* Returns whether the function is a const method. */
static gboolean spell_parameters(Speller *speller, Dwarf_Die *function)
{
  ParameterList list = { speller, "" };

  g_string_append_c(speller->text, '(');
  calor_die_walk(function, NULL, spell_parameter, &list);
  g_string_append_c(speller->text, ')');
  return list.is_const_method;
}

static gboolean is_class(int tag)
{
  return tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

static const char *find_modifier(int tag)
{
  for (gsize i = 0; i < G_N_ELEMENTS(modifiers); i++)
    if (modifiers[i].tag == tag)
      return modifiers[i].suffix;
  return NULL;
}

static const char *name_base_type(Dwarf_Die *type)
{
  const char *name = calor_die_string(type, DW_AT_name);

  for (gsize i = 0; i < G_N_ELEMENTS(base_type_spellings); i++)
    if (g_strcmp0(base_type_spellings[i][0], name) == 0)
      return base_type_spellings[i][1];
  return name ? name : "?";
}

static void spell_type(Speller *speller, Dwarf_Die *type)
{
  if (!type) {
    g_string_append(speller->text, "void");
    return;
  }
  if (!enter(speller))
    return;

  Dwarf_Die storage, *inner = type_of(type, &storage);
  int tag = dwarf_tag(type);
  if (tag == DW_TAG_pointer_type && inner && dwarf_tag(inner) == DW_TAG_subroutine_type) {
    spell_type(speller, type_of(inner, &(Dwarf_Die){ 0 }));
    g_string_append(speller->text, " (*)");
    spell_parameters(speller, inner);
  } else if (find_modifier(tag)) {
    spell_type(speller, inner);
    g_string_append(speller->text, find_modifier(tag));
  } else if (tag == DW_TAG_subroutine_type) {
    spell_type(speller, inner);
    spell_parameters(speller, type);
  } else if (tag == DW_TAG_typedef
             && (!inner || !is_class(dwarf_tag(inner)) || calor_die_string(inner, DW_AT_name))) {
    spell_type(speller, inner);
  } else if (is_class(tag) || tag == DW_TAG_enumeration_type) {
    spell_qualified(speller, type);
  } else {
    g_string_append(speller->text, name_base_type(type));
  }
  speller->nesting--;
}

/* Returns the call operator, or NULL for a scope that is no lambda. */
static CalorScope *find_lambda_body(CalorScope *scope)
{
  if (!is_class(scope->tag) || calor_die_string(&scope->die, DW_AT_name))
    return NULL;
  for (CalorScope *member = scope->first_child; member; member = member->next_sibling) {
    const char *name = calor_die_string(&member->die, DW_AT_name);
    if (name && g_str_has_prefix(name, "operator()"))
      return member;
  }
  return NULL;
}

static guint64 read_position(CalorScope *scope)
{
  return calor_die_number(&scope->die, DW_AT_decl_line) << 32
         | calor_die_number(&scope->die, DW_AT_decl_column);
}

/* Lambdas are numbered in the order of the source, which the entries do not keep. */
static guint number_lambda(CalorScope *lambda)
{
  guint64 position = read_position(lambda);
  guint number = 1;

  for (CalorScope *other = lambda->parent->first_child; other; other = other->next_sibling)
    number += find_lambda_body(other) && read_position(other) < position;
  return number;
}

static void spell_unnamed(Speller *speller, CalorScope *scope)
{
  CalorScope *body = scope && scope->parent ? find_lambda_body(scope) : NULL;

  if (!body) {
    g_string_append(speller->text, scope && scope->tag == DW_TAG_namespace ? "(anonymous namespace)"
                                                                           : "{unnamed type}");
    return;
  }
  g_string_append(speller->text, "{lambda");
  /* A generic lambda has other parameters in each instance. */
  if (g_str_equal(calor_die_string(&body->die, DW_AT_name), "operator()"))
    spell_parameters(speller, &body->die);
  else
    g_string_append(speller->text, "(auto)");
  g_string_append_printf(speller->text, "#%u}", number_lambda(scope));
}

static gboolean spell_mangled(Speller *speller, Dwarf_Die *die)
{
  const char *symbol = dwarf_tag(die) == DW_TAG_subprogram ? calor_die_linkage_name(die) : NULL;
  g_auto(CalorName) names = { 0 };

  if (!symbol || !calor_name_from_symbol(&names, symbol, FALSE))
    return FALSE;
  g_string_append(speller->text, names.name);
  return TRUE;
}

static void spell_qualified(Speller *speller, Dwarf_Die *die)
{
  if (spell_mangled(speller, die) || !enter(speller))
    return;

  Dwarf_Die declaration = calor_die_declaration(die);
  CalorScope *scope = calor_dwarf_units_find_scope(speller->units, &declaration);
  if (scope && scope->parent && scope->parent->parent) {
    spell_qualified(speller, &scope->parent->die);
    g_string_append(speller->text, "::");
  }

  const char *name = calor_die_string(die, DW_AT_name);
  if (name)
    g_string_append(speller->text, name);
  else
    spell_unnamed(speller, scope);
  speller->nesting--;
}

static gboolean has_c_linkage(CalorDwarfUnits *units, Dwarf_Die *declaration)
{
  if (!calor_die_has_flag(declaration, DW_AT_external)
      || strchr(calor_die_string(declaration, DW_AT_name), '<'))
    return FALSE;

  CalorScope *scope = calor_dwarf_units_find_scope(units, declaration);
  return !scope || !scope->parent || !is_class(scope->parent->tag);
}

CalorName calor_cpp_name_compose(CalorDwarfUnits *units, Dwarf_Die *declaration)
{
  const char *own_name = calor_die_string(declaration, DW_AT_name);

  if (!own_name || has_c_linkage(units, declaration))
    return (CalorName){ g_strdup(own_name), g_strdup(own_name) };

  Speller speller = { units, g_string_new(NULL) };
  spell_qualified(&speller, declaration);
  char *name = g_strdup(speller.text->str);
  if (spell_parameters(&speller, declaration))
    g_string_append(speller.text, " const");
  return (CalorName){ name, g_string_free(speller.text, FALSE) };
}
