/* What this machine's kernel lets the user measure. It asks the kernel, so call it in a worker. */
#pragma once

#include <glib.h>

typedef enum {
  CALOR_ABILITY_SW,
  CALOR_ABILITY_HW,
  CALOR_ABILITY_KERNEL,
  CALOR_ABILITY_SYSTEM,
  CALOR_N_ABILITIES
} CalorAbility;

/* Translated. */
const char *calor_ability_title(CalorAbility ability);
/* A sentence on how to unlock it, or NULL when it is allowed. */
char *calor_ability_find_remedy(CalorAbility ability);
