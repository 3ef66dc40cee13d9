#include "otf2-functions.h"

#include <glib.h>

#define COLLECTIVE(pattern, role, operation)                                                       \
  {                                                                                                \
    pattern,                                                                                       \
    {                                                                                              \
      OTF2_REGION_ROLE_##role, OTF2_COLLECTIVE_OP_##operation                                      \
    }                                                                                              \
  }
#define OTHER(pattern, role)                                                                       \
  {                                                                                                \
    pattern,                                                                                       \
    {                                                                                              \
      OTF2_REGION_ROLE_##role, CALOR_OTF2_NO_OPERATION                                             \
    }                                                                                              \
  }

/* A pattern is for the name between MPI_ and _c, in any letter case and with or without an I. */
static const struct {
  const char *pattern;
  CalorOtf2Function function;
} functions[] = {
  COLLECTIVE("barrier", BARRIER, BARRIER),
  COLLECTIVE("bcast", COLL_ONE2ALL, BCAST),
  COLLECTIVE("scatter", COLL_ONE2ALL, SCATTER),
  COLLECTIVE("scatterv", COLL_ONE2ALL, SCATTERV),
  COLLECTIVE("gather", COLL_ALL2ONE, GATHER),
  COLLECTIVE("gatherv", COLL_ALL2ONE, GATHERV),
  COLLECTIVE("reduce", COLL_ALL2ONE, REDUCE),
  COLLECTIVE("allreduce", COLL_ALL2ALL, ALLREDUCE),
  COLLECTIVE("allgather", COLL_ALL2ALL, ALLGATHER),
  COLLECTIVE("allgatherv", COLL_ALL2ALL, ALLGATHERV),
  COLLECTIVE("alltoall", COLL_ALL2ALL, ALLTOALL),
  COLLECTIVE("alltoallv", COLL_ALL2ALL, ALLTOALLV),
  COLLECTIVE("alltoallw", COLL_ALL2ALL, ALLTOALLW),
  COLLECTIVE("reduce_scatter", COLL_ALL2ALL, REDUCE_SCATTER),
  COLLECTIVE("reduce_scatter_block", COLL_ALL2ALL, REDUCE_SCATTER_BLOCK),
  COLLECTIVE("scan", COLL_OTHER, SCAN),
  COLLECTIVE("exscan", COLL_OTHER, EXSCAN),
  COLLECTIVE("neighbor_allgather", COLL_OTHER, ALLGATHER),
  COLLECTIVE("neighbor_allgatherv", COLL_OTHER, ALLGATHERV),
  COLLECTIVE("neighbor_alltoall", COLL_OTHER, ALLTOALL),
  COLLECTIVE("neighbor_alltoallv", COLL_OTHER, ALLTOALLV),
  COLLECTIVE("neighbor_alltoallw", COLL_OTHER, ALLTOALLW),
  COLLECTIVE("finalize|comm_free|comm_disconnect", COLL_OTHER, DESTROY_HANDLE),
  COLLECTIVE("(inter)?comm_.*|cart_.*|(dist_)?graph_.*", COLL_OTHER, CREATE_HANDLE),
  OTHER("[bsr]?send.*|m?recv.*|m?probe", POINT2POINT),
  OTHER("file_.*", FILE_IO),
  OTHER("win_.*|r?(put|get|accumulate|get_accumulate)|fetch_and_op|compare_and_swap", RMA),
};

CalorOtf2Function calor_otf2_function(const char *name)
{
  for (guint i = 0; i < G_N_ELEMENTS(functions); i++) {
    g_autofree char *pattern = g_strdup_printf("^MPI_i?(%s)(_c)?$", functions[i].pattern);
    if (g_regex_match_simple(pattern, name, G_REGEX_CASELESS, G_REGEX_MATCH_DEFAULT))
      return functions[i].function;
  }
  return (CalorOtf2Function){ OTF2_REGION_ROLE_FUNCTION, CALOR_OTF2_NO_OPERATION };
}
