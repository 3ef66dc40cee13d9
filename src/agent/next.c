#include "next.h"

CalorNextFunctions calor_next;

void calor_next_resolve(void)
{
#define RESOLVE(name) calor_next.name = dlsym(RTLD_NEXT, #name);
  CALOR_NEXT_FUNCTIONS(RESOLVE)
  /* The program is not to find the message of a lookup that failed. */
  dlerror();
}
