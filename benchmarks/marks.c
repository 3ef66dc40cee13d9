/* Times empty tasks, of the ITT API or of calor.h, and the two readings of the clock within each.
 */
#include "../include/calor.h"
#include "../tests/workloads/truth.h"

#include <ittnotify.h>

#define TIMED(key, statement)                                                                      \
  do {                                                                                             \
    double start_ = cpu_now();                                                                     \
    for (long i_ = 0; i_ < n_tasks; i_++) {                                                        \
      statement;                                                                                   \
    }                                                                                              \
    truth(key, (cpu_now() - start_) * 1e9 / (double)n_tasks);                                      \
  } while (0)

int main(int argc, char **argv)
{
  long n_tasks = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
  __itt_domain *domain = __itt_domain_create("benchmark");
  __itt_string_handle *name = __itt_string_handle_create("itt task");

  TIMED("clocks", wall_now(); wall_now());
  TIMED("itt", __itt_task_begin(domain, __itt_null, __itt_null, name); __itt_task_end(domain));
  calor_task_begin("outer");
  TIMED("nested", __itt_task_begin(domain, __itt_null, __itt_null, name); __itt_task_end(domain));
  calor_task_end();
  TIMED("header", calor_task_begin("header task"); calor_task_end());
  return 0;
}
