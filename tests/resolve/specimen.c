#include "specimen.h"

#include <stdlib.h>

static inline int parse(const char *text)
{
  return (int)strtol(text, NULL, 10) + 1;
}

int specimen_work(const char *text)
{
  return parse(text) * parse(text + 1);
}
