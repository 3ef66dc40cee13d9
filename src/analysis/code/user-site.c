#include "user-site.h"

/* Parts of the paths of the headers that come with compilers and system libraries, and of
 * Python's libraries. */
static const char *const system_headers[] = { "/usr/include/", "/include/c++/",   "/lib/gcc/",
                                              "/lib/clang/",   "/rustc/",         "/lib/python3.",
                                              "/lib/python3/", "/lib64/python3.", "<frozen " };

void calor_find_library_code(CalorProfile *profile)
{
  g_autofree guint8 *is_header = g_new0(guint8, profile->files->len);
  for (guint32 file = 1; file < profile->files->len; file++) {
    for (guint i = 0; i < G_N_ELEMENTS(system_headers); i++)
      is_header[file] |= strstr(calor_profile_file_path(profile, file), system_headers[i]) != NULL;
  }
  profile->is_library = calor_profile_alloc(profile, profile->functions->len, 1);
  for (guint32 id = 1; id < profile->functions->len; id++) {
    const CalorFunction *function = calor_profile_function(profile, id);
    profile->is_library[id] = function->is_system || is_header[function->file];
  }
}

guint32 calor_stack_user_site(const CalorProfile *profile, const CalorRunData *run, guint32 stack)
{
  guint32 leaf = 0, client = 0;
  const CalorImage *leaf_image = NULL;
  for (; stack != 0; stack = g_array_index(run->stream->stacks, CalorStack, stack).parent) {
    const CalorAddress *address = calor_address(profile, run->stacks[stack].address);
    /* The start of an outlined body stands for its directive, whatever is inlined there. */
    guint32 n_sites = address->is_return_address ? address->n_sites : 1;
    for (guint32 site = address->first_site + n_sites; site-- > address->first_site;) {
      if (!profile->is_library[calor_site(profile, site)->function]
          && !run->stacks[stack].is_in_mpi)
        return site;
      if (leaf == 0) {
        leaf = site;
        leaf_image = address->image;
      } else if (client == 0 && address->image != NULL && address->image != leaf_image) {
        client = site;
      }
    }
  }
  return client != 0 ? client : leaf;
}
