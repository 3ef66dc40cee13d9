/* What a check has to know about the code at a frame. A module is read when it is first asked for.
 */
#pragma once

#include "recorder/module-cache.h"

typedef struct CalorCheckCode CalorCheckCode;

typedef enum {
  CALOR_CODE_PROGRAM,
  CALOR_CODE_ENGINE,
  CALOR_CODE_WRAPPER, /* the library of the check */
  CALOR_CODE_RUNTIME, /* it orders its own accesses by means that no engine sees */
  CALOR_CODE_SERVICE, /* likewise, but it works on the program's data too */
  CALOR_CODE_LIBC,
  CALOR_CODE_LIBRARY, /* of the C++ language */
} CalorCodeOwner;

typedef enum {
  CALOR_CODE_IS_ATOMIC = 1 << 0,
  CALOR_CODE_NEAR_ATOMICS = 1 << 1,
  CALOR_CODE_DROPS_REFERENCE = 1 << 2, /* of a std::shared_ptr, which the last owner destroys */
  CALOR_CODE_IN_FUTURE = 1 << 3,
  CALOR_CODE_IN_HEADER = 1 << 4, /* of the system, with all that it was inlined into */
} CalorCodeTraits;

/* The list must outlive it. */
CalorCheckCode *calor_check_code_new(const char *const *search_dirs);
void calor_check_code_free(CalorCheckCode *code);

CalorCodeOwner calor_check_code_module_owner(CalorCheckCode *code, CalorModule *module);
CalorCodeOwner calor_check_code_owner(CalorCheckCode *code, const CalorUnwoundFrame *frame);
/* As the linker has it; empty where there is none. */
const char *calor_check_code_symbol(CalorCheckCode *code, const CalorUnwoundFrame *frame);
gboolean calor_check_code_share_function(CalorCheckCode *code, const CalorUnwoundFrame *one,
                                         const CalorUnwoundFrame *other);
CalorCodeTraits calor_check_code_traits(CalorCheckCode *code, const CalorUnwoundFrame *frame);

/* Whether the file defines or needs a symbol. */
gboolean calor_file_has_symbol(CalorElfFile *file, const char *name);
