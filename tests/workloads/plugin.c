/* Built twice with different -DNAME, so that two libraries take turns at one address. */
#include "truth.h"

void NAME(double seconds)
{
  BURN(seconds);
}
