/* Divides a command line into options with their values, and the words that follow them. */
#pragma once

#include "option-table.h"

typedef struct {
  const CalorOption *option;
  const char *value; /* as for a CalorParser; it points into the arguments */
} CalorArgument;

/* Returns CalorArgument, and sets `rest` to the words after them. */
GArray *calor_arguments_split(char **arguments, char ***rest, GError **error);

/* By its short name, or its name in any abbreviation, with or without dashes. */
const CalorOption *calor_option_find(const char *word, GError **error);
