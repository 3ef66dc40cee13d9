/* GCC records no mangled name for a C++ function with internal linkage, such as a static function,
 * a lambda or a template instantiated on one. This spells its name from the scopes and types around
 * it, as the demangler would. */
#pragma once

#include "dwarf-units.h"
#include "symbol-name.h"

CalorName calor_cpp_name_compose(CalorDwarfUnits *units, Dwarf_Die *declaration);
