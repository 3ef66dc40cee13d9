#include "symbol-name.h"

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

/* The C++ demangler keeps its work on the stack, about 100 bytes for each byte of the symbol. Its
 * own limit of 1 KiB would leave ordinary template instances mangled. */
enum {
  MAX_MANGLED_LENGTH = 8192
};

static const char *const clone_words[] = {
  "__part", "__uniq",     "clone",    "cold", "constprop",   "isra",
  "llvm",   "localalias", "lto_priv", "part", "specialized", NULL,
};

/* What stands before and after the parent's symbol in that of an outlined body. */
static const struct {
  const char *prefix, *mark;
} outline_forms[] = {
  { "", "._omp_" },                                                        /* GCC */
  { "", ".omp_outlined" },                                                 /* clang */
  { "", ".omp_task_" },    { "", ".omp.reduction." }, { "", "..omp_par" }, /* flang */
  { "", ".DIR.OMP." },                                                     /* icx and ifx */
  { "L_", "__par_" }, /* icc and ifort: L_f_12__par_loop0 */
};

/* Returns FALSE for a symbol of no outlined body. */
static gboolean find_parent(const char *symbol, gsize *start, gsize *end)
{
  for (gsize i = 0; i < G_N_ELEMENTS(outline_forms); i++) {
    *start = strlen(outline_forms[i].prefix);
    const char *mark = g_str_has_prefix(symbol, outline_forms[i].prefix)
                           ? strstr(symbol + *start, outline_forms[i].mark)
                           : NULL;
    if (!mark)
      continue;
    *end = (gsize)(mark - symbol);
    while (*start > 0 && *end > *start && g_ascii_isdigit(symbol[--*end]))
      continue;
    return TRUE;
  }
  return FALSE;
}

CalorOutline calor_symbol_outline(const char *symbol)
{
  gsize start = 0, end = 0;

  if (!find_parent(symbol, &start, &end))
    return CALOR_OUTLINE_NONE;
  return end > start ? CALOR_OUTLINE_NAMED : CALOR_OUTLINE_ANONYMOUS;
}

static gboolean is_number(const char *word)
{
  return *word && word[strspn(word, "0123456789")] == '\0';
}

/* Works from the end, so that names with dots of their own, such as Go's, keep them. */
char *calor_symbol_strip(const char *symbol)
{
  gsize start = 0, end = 0;

  if (!find_parent(symbol, &start, &end)) {
    start = 0;
    end = *symbol ? 1 + strcspn(symbol + 1, "@") : 0;
  } else if (end == start) {
    return g_strdup(symbol);
  }

  char *stripped = g_strndup(symbol + start, end - start);
  for (char *dot; (dot = strrchr(stripped, '.')) && dot > stripped; *dot = '\0')
    if (!is_number(dot + 1) && !g_strv_contains(clone_words, dot + 1))
      break;
  return stripped;
}

static const char *skip_parentheses(const char *text)
{
  guint depth = 0;

  do
    depth += (*text == '(') - (*text == ')');
  while (*++text && depth > 0);
  return text;
}

/* The length of what a short name leaves out here: an ABI tag, or the parameters and qualifiers of
 * a function that encloses a lambda or a local class. */
static gsize measure_detail(const char *text, gboolean may_be_parameters)
{
  static const char *const qualifiers[] = { " const", " volatile", " &&", " &" };

  if (g_str_has_prefix(text, "[abi:") && strchr(text, ']'))
    return (gsize)(strchr(text, ']') + 1 - text);
  if (*text != '(' || !may_be_parameters)
    return 0;

  const char *end = skip_parentheses(text);
  for (gsize i = 0; i < G_N_ELEMENTS(qualifiers); i++)
    if (g_str_has_prefix(end, qualifiers[i]))
      end += strlen(qualifiers[i]);
  return g_str_has_prefix(end, "::") ? (gsize)(end - text) : 0;
}

static void drop_details(char *name)
{
  char *kept = name;

  for (const char *next = name; *next;) {
    gsize length = measure_detail(next, !g_str_has_prefix(next, "(anonymous namespace)"));

    if (length > 0)
      next += length;
    else
      *kept++ = *next++;
  }
  *kept = '\0';
}

/* DMGL_RET_DROP would also drop the return type from std::function<void(int)>. */
static char *demangle_without_return_type(const char *symbol, int options)
{
  g_autofree void *memory = NULL;
  struct demangle_component *tree = cplus_demangle_v3_components(symbol, options, &memory);
  size_t size = 0;

  if (!tree)
    return NULL;
  if (tree->type == DEMANGLE_COMPONENT_TYPED_NAME
      && tree->u.s_binary.right->type == DEMANGLE_COMPONENT_FUNCTION_TYPE)
    tree->u.s_binary.right->u.s_binary.left = NULL;
  return cplus_demangle_print(options, tree, (int)strlen(symbol), &size);
}

static gboolean demangle_cpp(CalorName *name, const char *symbol)
{
  const int options = DMGL_ANSI | DMGL_NO_RECURSE_LIMIT;

  if (!g_str_has_prefix(symbol, "_Z") || strlen(symbol) > MAX_MANGLED_LENGTH)
    return FALSE;
  name->name = cplus_demangle_v3(symbol, options);
  if (!name->name)
    return FALSE;
  drop_details(name->name);
  name->full_name = demangle_without_return_type(symbol, options | DMGL_PARAMS);
  return TRUE;
}

static char *demangle_fortran_module(const char *symbol)
{
  const char *mark = g_str_has_prefix(symbol, "__") ? strstr(symbol + 2, "_MOD_") : NULL;

  if (!mark || !g_ascii_islower(symbol[2]))
    return NULL;
  return g_strdup_printf("%.*s::%s", (int)(mark - symbol - 2), symbol + 2, mark + strlen("_MOD_"));
}

static gboolean demangle(CalorName *name, const char *symbol)
{
  /* Rust comes first, since its older scheme is also valid as C++. */
  name->name = rust_demangle(symbol, DMGL_NO_OPTS);
  if (!name->name)
    name->name = demangle_fortran_module(symbol);
  return name->name || demangle_cpp(name, symbol);
}

static gsize measure_plain_name(const char *symbol, gboolean is_fortran)
{
  gsize length = strlen(symbol);

  if (is_fortran && g_ascii_islower(*symbol) && symbol[length - 1] == '_')
    return length - 1;
  return length;
}

gboolean calor_name_from_symbol(CalorName *name, const char *symbol, gboolean is_fortran)
{
  g_autofree char *stripped = calor_symbol_strip(symbol);

  *name = (CalorName){ 0 };
  gboolean was_mangled = demangle(name, stripped);
  if (!was_mangled)
    name->name = g_strndup(stripped, measure_plain_name(stripped, is_fortran));
  if (!name->full_name)
    name->full_name = g_strdup(name->name);
  return was_mangled;
}

void calor_name_append(CalorName *name, const char *suffix)
{
  g_auto(CalorName) old = *name;

  name->name = g_strconcat(old.name, suffix, NULL);
  name->full_name = g_strconcat(old.full_name, suffix, NULL);
}

void calor_name_clear(CalorName *name)
{
  g_clear_pointer(&name->name, g_free);
  g_clear_pointer(&name->full_name, g_free);
}
