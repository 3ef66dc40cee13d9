/* Which rank of a parallel job a process is, by the variables that launchers set. */
#pragma once

#include <glib.h>

enum {
  CALOR_NO_RANK = -1,
  CALOR_MAX_RANKS = 1 << 24,
};

typedef struct {
  int rank;       /* or CALOR_NO_RANK */
  int world_size; /* 0 when it is not known */
} CalorRank;

CalorRank calor_rank_find(char **environment);
/* What all ranks of one launch share and other launches do not; NULL when no variable says. */
char *calor_rank_find_launch(char **environment);
