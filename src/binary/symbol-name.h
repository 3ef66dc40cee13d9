/* Turns a linker's symbol into the name of the function that the programmer wrote. */
#pragma once

#include <glib.h>

typedef struct {
  char *name;      /* qualified, with no parameters, return type, hash or clone suffix */
  char *full_name; /* with parameters, where the symbol has them */
} CalorName;

/* Returns whether the symbol was mangled as C++, Rust or a Fortran module's; it sets `name` either
 * way. In a Fortran program, the underscore that follows an external name is dropped. */
gboolean calor_name_from_symbol(CalorName *name, const char *symbol, gboolean is_fortran);
void calor_name_append(CalorName *name, const char *suffix);
void calor_name_clear(CalorName *name);

/* The symbol without its version and what a compiler adds for clones, parts and OpenMP bodies. */
char *calor_symbol_strip(const char *symbol);

typedef enum {
  CALOR_OUTLINE_NONE,
  CALOR_OUTLINE_NAMED,     /* the symbol holds its parent's */
  CALOR_OUTLINE_ANONYMOUS, /* it does not, as with clang 14 */
} CalorOutline;

/* Whether the compiler made this function of an OpenMP construct in another. */
CalorOutline calor_symbol_outline(const char *symbol);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CalorName, calor_name_clear)
