/* A library with its own copy of the ITT API's, and handles that it makes when it is loaded. */
#include <ittnotify.h>

static __itt_domain *domain;
static __itt_string_handle *name;

__attribute__((constructor)) static void make_handles(void)
{
  domain = __itt_domain_create("test");
  name = __itt_string_handle_create("in the library");
}

void run_task(void)
{
  __itt_task_begin(domain, __itt_null, __itt_null, name);
  __itt_task_end(domain);
}
