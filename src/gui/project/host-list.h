/* Lists what this host lets the user measure, and how to unlock the rest. */
#pragma once

#include <adwaita.h>

#define CALOR_TYPE_HOST_LIST (calor_host_list_get_type())
G_DECLARE_FINAL_TYPE(CalorHostList, calor_host_list, CALOR, HOST_LIST, AdwBin)
