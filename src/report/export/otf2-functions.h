/* What each MPI function is in OTF2's terms. */
#pragma once

#include <otf2/otf2.h>

enum {
  CALOR_OTF2_NO_OPERATION = -1,
};

typedef struct {
  OTF2_RegionRole role;
  int operation; /* OTF2_CollectiveOp */
} CalorOtf2Function;

/* `name` is that of any form of it, such as MPI_Ibcast_c. */
CalorOtf2Function calor_otf2_function(const char *name);
